package resources

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// affinity keeps replicas on different nodes where it can. A spread constraint would not do: the scheduler ignores all
// of a pod's constraints on a node that lacks the label of one, and many clusters have no zones.
func (b Builder) affinity() *corev1.Affinity {
	affinity := cmp.Or(b.server.Spec.Scheduling.Affinity.DeepCopy(), &corev1.Affinity{})
	affinity.PodAntiAffinity = cmp.Or(affinity.PodAntiAffinity, apartFrom(b.labelSelector()))
	return affinity
}

func apartFrom(pods *metav1.LabelSelector) *corev1.PodAntiAffinity {
	return &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight:          100,
			PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: pods},
		}},
	}
}

func overZones(pods *metav1.LabelSelector) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: pods}
}

func (b Builder) spreadConstraints() []corev1.TopologySpreadConstraint {
	constraints := slices.Clone(b.server.Spec.Scheduling.TopologySpreadConstraints)
	if len(constraints) == 0 {
		constraints = []corev1.TopologySpreadConstraint{overZones(b.labelSelector())}
	}
	for i := range constraints {
		constraints[i].LabelSelector = cmp.Or(constraints[i].LabelSelector, b.labelSelector())
	}
	return constraints
}
