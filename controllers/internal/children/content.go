package children

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	specDigestAnnotation  = "namesrv.dev/spec-digest"
	restartedAtAnnotation = "kubectl.kubernetes.io/restartedAt"
)

var errUnknownKind = errors.New("no rule says how to correct this kind")

// contentMerge sets the fields that are the operator's to decide. Both objects are of one kind.
type contentMerge func(stored, want client.Object) error

// contentMergeFor refuses a kind that it does not know, which would be created and then never corrected.
func contentMergeFor(object client.Object) (contentMerge, error) {
	switch object.(type) {
	case *appsv1.StatefulSet:
		return func(stored, want client.Object) error {
			s, w := stored.(*appsv1.StatefulSet), want.(*appsv1.StatefulSet)
			keepRestart(&s.Spec.Template, &w.Spec.Template)
			return mergeByDigest(s, &s.Spec, w.Spec)
		}, nil
	case *appsv1.Deployment:
		return func(stored, want client.Object) error {
			s, w := stored.(*appsv1.Deployment), want.(*appsv1.Deployment)
			keepRestart(&s.Spec.Template, &w.Spec.Template)
			return mergeByDigest(s, &s.Spec, w.Spec)
		}, nil
	case *corev1.Service:
		return mergeWith(mergeService), nil
	case *corev1.ConfigMap:
		return mergeWith(mergeConfigMap), nil
	case *corev1.Secret:
		return mergeWith(mergeSecret), nil
	case *corev1.ServiceAccount: // only its metadata is the operator's
		return mergeWith(func(_, _ *corev1.ServiceAccount) {}), nil
	case *policyv1.PodDisruptionBudget:
		return mergeWith(func(stored, want *policyv1.PodDisruptionBudget) { stored.Spec = want.Spec }), nil
	case *networkingv1.NetworkPolicy:
		return mergeWith(func(stored, want *networkingv1.NetworkPolicy) { stored.Spec = want.Spec }), nil
	case *rbacv1.Role:
		return mergeWith(func(stored, want *rbacv1.Role) { stored.Rules = want.Rules }), nil
	case *rbacv1.RoleBinding:
		return mergeWith(func(stored, want *rbacv1.RoleBinding) { stored.Subjects = want.Subjects }), nil
	}
	return nil, errUnknownKind
}

func mergeWith[T client.Object](merge func(stored, want T)) contentMerge {
	return func(stored, want client.Object) error {
		merge(stored.(T), want.(T))
		return nil
	}
}

// keepRestart keeps the mark of kubectl rollout restart, whose removal would restart the pods again.
func keepRestart(stored, want *corev1.PodTemplateSpec) {
	if at, restarted := stored.Annotations[restartedAtAnnotation]; restarted {
		metav1.SetMetaDataAnnotation(&want.ObjectMeta, restartedAtAnnotation, at)
	}
}

// mergeByDigest cannot compare specs, since the API server fills in many defaults. It keeps a digest of the wanted
// and the stored spec together, and writes when either has moved. The pass after a write records its result.
func mergeByDigest[Spec appsv1.StatefulSetSpec | appsv1.DeploymentSpec](object client.Object, stored *Spec, want Spec) error {
	both, err := json.Marshal([]Spec{want, *stored})
	if err != nil {
		return err
	}
	if digest := fmt.Sprintf("%x", sha256.Sum256(both)); digest != object.GetAnnotations()[specDigestAnnotation] {
		*stored = want
		object.GetAnnotations()[specDigestAnnotation] = digest
	}
	return nil
}

// mergeService leaves alone what the cluster assigns, unless it is asked for: IPs, their families, node ports, the
// external traffic policy and a load balancer's class. A port's protocol is the user's to change.
func mergeService(stored, want *corev1.Service) {
	for i := range want.Spec.Ports {
		port := &want.Spec.Ports[i]
		if at := slices.IndexFunc(stored.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name }); at >= 0 {
			port.AppProtocol = cmp.Or(stored.Spec.Ports[at].AppProtocol, port.AppProtocol)
			if want.Spec.Type != corev1.ServiceTypeClusterIP {
				port.NodePort = cmp.Or(port.NodePort, stored.Spec.Ports[at].NodePort)
			}
		}
	}
	stored.Spec.ExternalTrafficPolicy = cmp.Or(want.Spec.ExternalTrafficPolicy, stored.Spec.ExternalTrafficPolicy)
	// A Service that was turned into an ExternalName has lost its IP.
	stored.Spec.ClusterIP = cmp.Or(stored.Spec.ClusterIP, want.Spec.ClusterIP)
	stored.Spec.Type = want.Spec.Type
	stored.Spec.Ports = want.Spec.Ports
	stored.Spec.Selector = want.Spec.Selector
	stored.Spec.PublishNotReadyAddresses = want.Spec.PublishNotReadyAddresses
	stored.Spec.LoadBalancerSourceRanges = want.Spec.LoadBalancerSourceRanges
	stored.Spec.ExternalIPs = want.Spec.ExternalIPs
	stored.Spec.ExternalName = want.Spec.ExternalName
	stored.Spec.InternalTrafficPolicy = new(corev1.ServiceInternalTrafficPolicyCluster)
}

// mergeConfigMap leaves the data alone where none is wanted: then it is the replicas' to write.
func mergeConfigMap(stored, want *corev1.ConfigMap) {
	if want.Data != nil {
		stored.Data = want.Data
	}
}

// mergeSecret only fills gaps: the replicas already know each other by the stored value.
func mergeSecret(stored, want *corev1.Secret) {
	if stored.Data == nil {
		stored.Data = map[string][]byte{}
	}
	for key, value := range want.Data {
		if len(stored.Data[key]) == 0 {
			stored.Data[key] = value
		}
	}
}
