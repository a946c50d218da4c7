package resources

import (
	appsv1 "k8s.io/api/apps/v1"
)

// StatefulSet runs the replicas. Those with an ordinal below partition keep the last revision that rolled out whole.
// It fails if spec.podTemplate does not fit.
func (b Builder) StatefulSet(partition int32) (*appsv1.StatefulSet, error) {
	template, err := b.podTemplate()
	if err != nil {
		return nil, err
	}
	return &appsv1.StatefulSet{
		ObjectMeta: b.meta(b.server.Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(b.server.Spec.Replicas),
			Selector:    b.labelSelector(),
			ServiceName: b.peersName(),
			Template:    template,
			// No replica needs another in order to start, and after a loss of all they should return together.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// A new pod hears every broker first-hand before the next one is replaced.
			MinReadySeconds: int32(b.SettlingTime().Seconds()),
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
				Type:          appsv1.RollingUpdateStatefulSetStrategyType,
				RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: &partition},
			},
		},
	}, nil
}
