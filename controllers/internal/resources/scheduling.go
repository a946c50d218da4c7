package resources

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// affinity keeps replicas on different nodes where it can. A spread constraint would not do: the scheduler ignores all
// of a pod's constraints on a node that lacks the label of one, and many clusters have no zones.
func (b Builder) affinity() *corev1.Affinity {
	affinity := cmp.Or(b.server.Spec.Scheduling.Affinity.DeepCopy(), &corev1.Affinity{})
	if affinity.PodAntiAffinity == nil {
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
				Weight:          100,
				PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: b.labelSelector()},
			}},
		}
	}
	return affinity
}

func (b Builder) spreadConstraints() []corev1.TopologySpreadConstraint {
	constraints := slices.Clone(b.server.Spec.Scheduling.TopologySpreadConstraints)
	if len(constraints) == 0 {
		constraints = []corev1.TopologySpreadConstraint{
			{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway},
		}
	}
	for i := range constraints {
		constraints[i].LabelSelector = cmp.Or(constraints[i].LabelSelector, b.labelSelector())
	}
	return constraints
}
