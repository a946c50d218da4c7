package resources

import (
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"namesrv.dev/operator/api/v1alpha1"
)

const (
	portsVolume = "ports"
	// gatewayDrainSeconds is longer than a name server's, since a cloud's load balancer is slower than a Service.
	gatewayDrainSeconds = 15
)

// Deployment runs the gateway, whose routes name host. A rollout adds a pod before it takes one away.
func (g Gateway) Deployment(host string) *appsv1.Deployment {
	labels := g.server.labels()
	delete(labels, v1alpha1.NameLabel)
	labels[appNameLabel] = "nameserver-gateway"
	maps.Copy(labels, g.selector().MatchLabels)
	return &appsv1.Deployment{
		ObjectMeta: g.server.meta(g.name),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(g.spec.Replicas),
			Selector: g.selector(),
			Strategy: appsv1.DeploymentStrategy{
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromInt32(1))},
			},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: maps.Clone(g.server.server.Spec.Annotations)},
				Spec:       g.podSpec(host),
			},
		},
	}
}

func (g Gateway) podSpec(host string) corev1.PodSpec {
	volumes := []corev1.Volume{configMapVolume(addressesVolume, AddressesName(g.server.server.Name)), configMapVolume(portsVolume, g.name)}
	if tls := g.server.server.Spec.TLS; tls != nil {
		volumes = append(volumes, secretVolume(tlsVolume, tls.SecretName))
	}
	container := g.server.container("gateway", volumes)
	container.Args, container.Env = g.args(host), g.environment()
	container.Ports, container.Resources = basicPorts(), computeResources(g.spec.Resources)
	setGoMemoryLimit(&container)

	pod := g.server.pod(container, volumes, g.name, gatewayDrainSeconds)
	pod.Affinity = &corev1.Affinity{PodAntiAffinity: apartFrom(g.selector())}
	pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{overZones(g.selector())}
	return pod
}

// args has no list of name servers: the command finds that as it does in their own pods.
func (g Gateway) args(host string) []string {
	config := map[string]string{
		"listen": fmt.Sprint(":", remotingPort), "httpListen": fmt.Sprint(":", httpPort), "drainTime": fmt.Sprint(gatewayDrainSeconds, "s"),
		"advertise": host, "ports": fmt.Sprintf("%d-%d", g.spec.FirstPort, g.lastPort()),
		"portsConfigMap": g.server.server.Namespace + "/" + g.name, "portsFile": mountedFile(portsVolume, GatewayPortsKey),
	}
	for key, value := range g.server.commonConfig() {
		if strings.HasPrefix(key, "tls.") || key == "logFormat" || key == "logLevel" {
			config[key] = value
		}
	}
	if g.isNodePort() && len(g.spec.AllowedNetworks) > 0 {
		config["allow"] = strings.Join(g.spec.AllowedNetworks, ",")
	}
	return append([]string{"gateway"}, flagsOf(config)...)
}

func (g Gateway) environment() []corev1.EnvVar {
	variables := append([]corev1.EnvVar{addressFileVariable()}, g.server.tlsEnvironment()...)
	if g.spec.AccountSecretName == "" {
		return variables
	}
	fromAccount := func(name, key string) corev1.EnvVar {
		secret := corev1.LocalObjectReference{Name: g.spec.AccountSecretName}
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: secret, Key: key}}}
	}
	return append(variables, fromAccount("NAMESRV_ACCESS_KEY", "accessKey"), fromAccount("NAMESRV_SECRET_KEY", "secretKey"))
}
