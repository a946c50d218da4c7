package resources

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	addressesVolume   = "addresses"
	kvVolume          = "kv"
	peersVolume       = "peers"
	tlsVolume         = "tls"
	credentialsVolume = "credentials"
)

// Keys of the Secrets that the spec names, beside those of a TLS Secret.
const (
	AuthoritiesKey = "ca.crt"
	AccountsKey    = "credentials.yaml"
)

// Config is every key that the first replica is given. The others differ only in their own name.
func (b Builder) Config() map[string]string {
	config := b.commonConfig()
	maps.Copy(config, b.controllerConfig(ReplicaName(b.server.Name, 0)))
	return config
}

func (b Builder) commonConfig() map[string]string {
	config := map[string]string{"drainSeconds": strconv.Itoa(b.drainSeconds())}
	for _, keys := range []map[string]string{b.server.Spec.Config, b.wiringConfig(), b.tlsConfig(), b.credentialsConfig()} {
		maps.Copy(config, keys)
	}
	return config
}

// args carries the whole config, so that it is part of the pod's revision: an edit rolls the pods, and one that
// restarts in the middle of a rollout keeps the config that it had.
func (b Builder) args() []string {
	config := b.commonConfig()
	for key, value := range config {
		config[key] = strings.ReplaceAll(value, "$", "$$") // the kubelet would expand $(NAME)
	}
	maps.Copy(config, b.controllerConfig("$("+podNameVariable+")"))
	return flagsOf(config)
}

func flagsOf(config map[string]string) []string {
	args := make([]string, 0, len(config))
	for _, key := range slices.Sorted(maps.Keys(config)) {
		args = append(args, "--"+key+"="+config[key])
	}
	return args
}

// drainSeconds by default covers the time that Services take to stop sending to a pod.
func (b Builder) drainSeconds() int {
	return b.configSeconds("drainSeconds", 5)
}

// goAwaySeconds is how long a replica serves on after draining, if the config asks for Java's graceful shutdown.
func (b Builder) goAwaySeconds() int {
	if !strings.EqualFold(b.server.Spec.Config["enableShutdownGracefully"], "true") {
		return 0
	}
	return b.configSeconds("shutdownWaitTimeSeconds", 30)
}

func (b Builder) wiringConfig() map[string]string {
	return map[string]string{
		"peers":              b.serviceAddress(b.peersName(), httpPort),
		"peerSecretFile":     mountedFile(peersVolume, peerSecretKey),
		"addressFile":        mountedFile(addressesVolume, ipsKey),
		"kvConfigMap":        b.server.Namespace + "/" + KVName(b.server.Name),
		"kvConfigPath":       mountedFile(kvVolume, "kvConfig.json"),
		"remoteConfigUpdate": "false",
	}
}

func (b Builder) tlsConfig() map[string]string {
	tls := b.server.Spec.TLS
	if tls == nil {
		return nil
	}
	config := map[string]string{
		"tls.server.mode":      strings.ToLower(tls.Mode),
		"tls.test.mode.enable": "false",
		"tls.server.certPath":  mountedFile(tlsVolume, corev1.TLSCertKey),
		"tls.server.keyPath":   mountedFile(tlsVolume, corev1.TLSPrivateKeyKey),
	}
	if tls.ClientAuth != "None" {
		config["tls.server.need.client.auth"] = strings.ToLower(tls.ClientAuth)
		config["tls.server.authClient"] = "true"
		config["tls.server.trustCertPath"] = mountedFile(tlsVolume, AuthoritiesKey)
	}
	return config
}

func (b Builder) credentialsConfig() map[string]string {
	credentials := b.server.Spec.Credentials
	if credentials == nil {
		return nil
	}
	return map[string]string{
		"credentialsFile": mountedFile(credentialsVolume, AccountsKey),
		"signatureMode":   strings.ToLower(credentials.Mode),
		"signLookups":     strconv.FormatBool(credentials.SignLookups),
	}
}

func (b Builder) volumes() []corev1.Volume {
	volumes := []corev1.Volume{
		configMapVolume(addressesVolume, AddressesName(b.server.Name)),
		configMapVolume(kvVolume, KVName(b.server.Name)),
		secretVolume(peersVolume, b.peersName()),
	}
	if tls := b.server.Spec.TLS; tls != nil {
		volumes = append(volumes, secretVolume(tlsVolume, tls.SecretName))
	}
	if credentials := b.server.Spec.Credentials; credentials != nil {
		volumes = append(volumes, secretVolume(credentialsVolume, credentials.SecretName))
	}
	return volumes
}

// mountsOf mounts volumes whole, never by subPath, so that the kubelet keeps their files up to date.
func mountsOf(volumes []corev1.Volume) []corev1.VolumeMount {
	mounts := make([]corev1.VolumeMount, len(volumes))
	for i, volume := range volumes {
		mounts[i] = corev1.VolumeMount{Name: volume.Name, MountPath: mountPath(volume.Name), ReadOnly: true}
	}
	return mounts
}

func configMapVolume(name, configMap string) corev1.Volume {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: source}}
}

func secretVolume(name, secret string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}}
}

func mountPath(volume string) string        { return "/etc/nameserver/" + volume }
func mountedFile(volume, key string) string { return mountPath(volume) + "/" + key }
