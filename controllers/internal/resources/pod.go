package resources

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// shutdownSeconds is the time a pod gets, after draining, to answer what is in flight.
const shutdownSeconds = 25

// podTemplate does not depend on the replica count, so that scaling restarts nothing.
func (b Builder) podTemplate() (corev1.PodTemplateSpec, error) {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: b.labels(), Annotations: maps.Clone(b.server.Spec.Annotations)},
		Spec:       b.podSpec(),
	}
	template, err := b.overridden(template)
	if err != nil {
		return template, err
	}
	setGoMemoryLimit(serverContainer(&template))
	return template, nil
}

func (b Builder) podSpec() corev1.PodSpec {
	volumes := b.volumes()
	container := b.container(containerName, volumes)
	container.Args, container.Env = b.args(), b.environment()
	container.Ports, container.Resources = b.containerPorts(), computeResources(b.server.Spec.Resources)
	pod := b.pod(container, volumes, b.accountName(), b.drainSeconds()+b.goAwaySeconds())
	pod.Affinity, pod.TopologySpreadConstraints = b.affinity(), b.spreadConstraints()
	return pod
}

// pod has what the pods of name servers and of gateways share, as container does.
func (b Builder) pod(container corev1.Container, volumes []corev1.Volume, account string, drainSeconds int) corev1.PodSpec {
	scheduling := b.server.Spec.Scheduling
	return corev1.PodSpec{
		Containers:                    []corev1.Container{container},
		Volumes:                       volumes,
		ImagePullSecrets:              b.pullSecrets(),
		ServiceAccountName:            account,
		AutomountServiceAccountToken:  new(true),
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(int64(drainSeconds + shutdownSeconds)),
		// The image names the user and the group, so that OpenShift can assign others.
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		NodeSelector:      scheduling.NodeSelector,
		Tolerations:       scheduling.Tolerations,
		PriorityClassName: scheduling.PriorityClassName,
	}
}

func (b Builder) container(name string, volumes []corev1.Volume) corev1.Container {
	return corev1.Container{
		Name:            name,
		Image:           cmp.Or(b.server.Spec.Image, b.settings.Image),
		ImagePullPolicy: cmp.Or(b.server.Spec.ImagePullPolicy, b.settings.PullPolicy),
		Command:         []string{"/nameserver"},
		VolumeMounts:    mountsOf(volumes),
		ReadinessProbe:  &corev1.Probe{ProbeHandler: httpGet("/readyz"), PeriodSeconds: 2, TimeoutSeconds: 2, FailureThreshold: 3},
		LivenessProbe:   &corev1.Probe{ProbeHandler: httpGet("/healthz"), PeriodSeconds: 10, TimeoutSeconds: 5, FailureThreshold: 6},
		// This is how the reason for a failed start reaches status.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func basicPorts() []corev1.ContainerPort {
	return []corev1.ContainerPort{{Name: remotingPortName, ContainerPort: remotingPort}, {Name: HTTPPortName, ContainerPort: httpPort}}
}

func (b Builder) containerPorts() []corev1.ContainerPort {
	ports := basicPorts()
	if b.hasController() {
		ports = append(ports, corev1.ContainerPort{Name: controllerPortName, ContainerPort: controllerPort})
	}
	return ports
}

func httpGet(path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(HTTPPortName)}}
}

func (b Builder) pullSecrets() []corev1.LocalObjectReference {
	if secrets := b.server.Spec.ImagePullSecrets; len(secrets) > 0 {
		return secrets
	}
	var secrets []corev1.LocalObjectReference
	for _, name := range b.settings.PullSecrets {
		secrets = append(secrets, corev1.LocalObjectReference{Name: name})
	}
	return secrets
}

// computeResources sets no CPU limit by default: throttling would show in every client's latency.
func computeResources(given *corev1.ResourceRequirements) corev1.ResourceRequirements {
	if given != nil {
		return *given
	}
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("100m"),
			corev1.ResourceMemory: resource.MustParse("128Mi"),
		},
		Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")},
	}
}
