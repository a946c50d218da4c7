package children

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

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

// mergeContent sets the fields that are the operator's to decide. Both objects are of one kind.
func mergeContent(stored, want client.Object) error {
	switch stored := stored.(type) {
	case *appsv1.StatefulSet:
		return mergeStatefulSet(stored, want.(*appsv1.StatefulSet))
	case *corev1.Service:
		mergeService(stored, want.(*corev1.Service))
	case *corev1.ConfigMap:
		mergeConfigMap(stored, want.(*corev1.ConfigMap))
	case *corev1.Secret:
		mergeSecret(stored, want.(*corev1.Secret))
	case *policyv1.PodDisruptionBudget:
		stored.Spec = want.(*policyv1.PodDisruptionBudget).Spec
	case *networkingv1.NetworkPolicy:
		stored.Spec = want.(*networkingv1.NetworkPolicy).Spec
	case *rbacv1.Role:
		stored.Rules = want.(*rbacv1.Role).Rules
	case *rbacv1.RoleBinding:
		stored.Subjects = want.(*rbacv1.RoleBinding).Subjects
	}
	return nil
}

// mergeStatefulSet cannot compare specs, since the API server fills in many defaults. It keeps a digest of the wanted
// and the stored spec together, and writes when either has moved. The pass after a write records its result.
func mergeStatefulSet(stored, want *appsv1.StatefulSet) error {
	if at, restarted := stored.Spec.Template.Annotations[restartedAtAnnotation]; restarted {
		metav1.SetMetaDataAnnotation(&want.Spec.Template.ObjectMeta, restartedAtAnnotation, at)
	}
	both, err := json.Marshal([]appsv1.StatefulSetSpec{want.Spec, stored.Spec})
	if err != nil {
		return err
	}
	if digest := fmt.Sprintf("%x", sha256.Sum256(both)); digest != stored.Annotations[specDigestAnnotation] {
		stored.Spec = want.Spec
		stored.Annotations[specDigestAnnotation] = digest
	}
	return nil
}

// mergeService leaves alone what the cluster assigns: IPs, their families, node ports and a load balancer's class.
func mergeService(stored, want *corev1.Service) {
	// Only the external Service has a node port, and it has one port.
	if want.Spec.Type != corev1.ServiceTypeClusterIP && len(stored.Spec.Ports) > 0 {
		want.Spec.Ports[0].NodePort = stored.Spec.Ports[0].NodePort
	}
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
