package children

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These list the keys that the operator set. A key that leaves the spec is removed; one that others added stays.
const (
	labelKeysAnnotation      = "namesrv.dev/label-keys"
	annotationKeysAnnotation = "namesrv.dev/annotation-keys"
)

func mergeMetadata(stored, want client.Object) {
	recorded := stored.GetAnnotations()
	stored.SetLabels(mergeKeys(stored.GetLabels(), want.GetLabels(), recorded[labelKeysAnnotation]))
	stored.SetAnnotations(mergeKeys(stored.GetAnnotations(), want.GetAnnotations(), recorded[annotationKeysAnnotation]))
	recordKeys(stored, want)

	others := slices.DeleteFunc(stored.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Controller != nil && *owner.Controller
	})
	stored.SetOwnerReferences(slices.Concat(want.GetOwnerReferences(), others))
}

func mergeKeys(stored, want map[string]string, setBefore string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, stored)
	for key := range strings.SplitSeq(setBefore, ",") {
		delete(merged, key)
	}
	maps.Copy(merged, want)
	return merged
}

func recordKeys(stored, want client.Object) {
	annotations := stored.GetAnnotations()
	annotations[labelKeysAnnotation] = strings.Join(slices.Sorted(maps.Keys(want.GetLabels())), ",")
	annotations[annotationKeysAnnotation] = strings.Join(slices.Sorted(maps.Keys(want.GetAnnotations())), ",")
}
