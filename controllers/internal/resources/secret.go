package resources

import corev1 "k8s.io/api/core/v1"

const peerSecretKey = "secret"

// PeerSecret holds the secret by which replicas know each other.
func (b Builder) PeerSecret(secret string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: b.meta(b.peersName()), Data: map[string][]byte{peerSecretKey: []byte(secret)}}
}
