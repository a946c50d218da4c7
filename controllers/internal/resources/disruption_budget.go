package resources

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// DisruptionBudget lets one replica be evicted at a time. One that does not serve never holds up a drain.
func (b Builder) DisruptionBudget() *policyv1.PodDisruptionBudget {
	return b.disruptionBudget(b.server.Name, b.labelSelector())
}

func (b Builder) disruptionBudget(name string, pods *metav1.LabelSelector) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: b.meta(name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   pods,
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}
