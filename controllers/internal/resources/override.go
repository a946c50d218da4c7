package resources

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	kjson "sigs.k8s.io/json"

	"namesrv.dev/operator/api/v1alpha1"
)

// ErrPodTemplate marks a spec.podTemplate that does not fit.
var ErrPodTemplate = errors.New("spec.podTemplate")

// overridden applies spec.podTemplate.
func (b Builder) overridden(template corev1.PodTemplateSpec) (corev1.PodTemplateSpec, error) {
	if b.server.Spec.PodTemplate == nil {
		return template, nil
	}
	patched, err := patch(template, b.server.Spec.PodTemplate.Raw)
	switch {
	case err != nil:
		return template, fmt.Errorf("%w: %w", ErrPodTemplate, err)
	case patched.Labels[v1alpha1.NameLabel] != b.server.Name:
		return template, fmt.Errorf("%w: keep the label %s", ErrPodTemplate, v1alpha1.NameLabel)
	case serverContainer(&patched) == nil:
		return template, fmt.Errorf("%w: keep the container %s", ErrPodTemplate, containerName)
	}
	// The merge puts added containers first, where kubectl logs and exec would pick them.
	if patched.Spec.Containers[0].Name != containerName {
		metav1.SetMetaDataAnnotation(&patched.ObjectMeta, "kubectl.kubernetes.io/default-container", containerName)
	}
	return patched, nil
}

// patch refuses unknown fields, since the schema cannot and a misspelt one would be dropped in silence.
func patch(template corev1.PodTemplateSpec, changes []byte) (corev1.PodTemplateSpec, error) {
	var patched corev1.PodTemplateSpec
	original, err := json.Marshal(template)
	if err != nil {
		return patched, err
	}
	merged, err := strategicpatch.StrategicMergePatch(original, changes, template)
	if err != nil {
		return patched, err
	}
	unknownFields, err := kjson.UnmarshalStrict(merged, &patched)
	return patched, errors.Join(append(unknownFields, err)...)
}

func serverContainer(template *corev1.PodTemplateSpec) *corev1.Container {
	i := slices.IndexFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Name == containerName })
	if i < 0 {
		return nil
	}
	return &template.Spec.Containers[i]
}
