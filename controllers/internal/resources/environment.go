package resources

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

const (
	// goMemoryPercent leaves the rest of the container's limit to socket buffers and the binary.
	goMemoryPercent = 85

	// cacheHome is where a server keeps its copy of the roster. Every pod has this tmpfs, which is writable and outlives
	// a container. An emptyDir would do the same, but kubectl drain refuses to evict a pod that has one.
	cacheHome = "/dev/shm"
)

// environment holds what cannot be a flag: spec.image may name a release that would refuse it, and the command line
// that kubectl exec runs sees none of the server's.
func (b Builder) environment() []corev1.EnvVar {
	own := []corev1.EnvVar{{Name: "XDG_CACHE_HOME", Value: cacheHome}, addressFileVariable()}
	return slices.Concat(own, b.controllerEnvironment(), b.tlsEnvironment())
}

func addressFileVariable() corev1.EnvVar {
	return corev1.EnvVar{Name: "NAMESRV_ADDR_FILE", Value: mountedFile(addressesVolume, namesKey)}
}

// tlsEnvironment lets a command reach replicas that take only TLS.
func (b Builder) tlsEnvironment() []corev1.EnvVar {
	tls := b.server.Spec.TLS
	if tls == nil || tls.Mode != "Enforcing" {
		return nil
	}
	certificate, key := mountedFile(tlsVolume, corev1.TLSCertKey), mountedFile(tlsVolume, corev1.TLSPrivateKeyKey)
	variables := []corev1.EnvVar{{Name: "NAMESRV_SERVER_CERT_FILE", Value: certificate}}
	if tls.ClientAuth == "Require" {
		variables = append(variables, corev1.EnvVar{Name: "NAMESRV_CERT_FILE", Value: certificate}, corev1.EnvVar{Name: "NAMESRV_KEY_FILE", Value: key})
	}
	return variables
}

func setGoMemoryLimit(container *corev1.Container) {
	const variable = "GOMEMLIMIT"
	limit := container.Resources.Limits.Memory().Value()
	if limit == 0 || slices.ContainsFunc(container.Env, func(env corev1.EnvVar) bool { return env.Name == variable }) {
		return
	}
	container.Env = append(container.Env, corev1.EnvVar{Name: variable, Value: strconv.FormatInt(limit*goMemoryPercent/100, 10)})
}
