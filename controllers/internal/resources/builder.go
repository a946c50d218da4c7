// Package resources builds the objects that make up a NameServer. It does no I/O: the same input gives the same object.
package resources

import (
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
)

const (
	operatorName  = "namesrv-operator"
	appNameLabel  = "app.kubernetes.io/name"
	instanceLabel = "app.kubernetes.io/instance"
)

// Settings are what the operator, and not a NameServer, decides.
type Settings struct {
	// Image, PullPolicy and PullSecrets apply where the spec names none.
	Image       string
	PullPolicy  corev1.PullPolicy
	PullSecrets []string

	// ClusterDomain, if set, makes published names fully qualified.
	ClusterDomain string

	// OperatorNamespace is where a network policy expects the operator's pods.
	OperatorNamespace string
}

// Builder builds the objects of one NameServer.
type Builder struct {
	server   *v1alpha1.NameServer
	settings Settings
}

// For returns the builder of a NameServer that the API server has defaulted and validated.
func For(server *v1alpha1.NameServer, settings Settings) Builder {
	return Builder{server: server, settings: settings}
}

// Selector selects the pods. It is one label, so that every other may change.
func (b Builder) Selector() map[string]string {
	return map[string]string{v1alpha1.NameLabel: b.server.Name}
}

// SettlingTime is how long it takes for every broker to have registered again: one period and a margin.
func (b Builder) SettlingTime() time.Duration {
	return time.Duration(b.configSeconds("registrationPeriodSeconds", 30)+5) * time.Second
}

// configSeconds reads a key of spec.config that admission has checked to be a number.
func (b Builder) configSeconds(key string, whenAbsent int) int {
	seconds, err := strconv.Atoi(b.server.Spec.Config[key])
	if err != nil {
		return whenAbsent
	}
	return seconds
}

func (b Builder) labelSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: b.Selector()}
}

func (b Builder) labels() map[string]string {
	labels := b.Selector()
	labels[appNameLabel] = "nameserver"
	labels[instanceLabel] = b.server.Name
	labels["app.kubernetes.io/managed-by"] = operatorName
	for key, value := range b.server.Spec.Labels {
		labels[key] = string(value)
	}
	return labels
}

// meta is the metadata of an object that goes when the NameServer goes.
func (b Builder) meta(name string) metav1.ObjectMeta {
	meta := b.detachedMeta(name)
	meta.Labels = b.labels()
	meta.OwnerReferences = []metav1.OwnerReference{
		*metav1.NewControllerRef(b.server, v1alpha1.GroupVersion.WithKind("NameServer")),
	}
	return meta
}

// detachedMeta is the metadata of an object that the garbage collector must leave alone.
func (b Builder) detachedMeta(name string) metav1.ObjectMeta {
	annotations := map[string]string{v1alpha1.OwnerAnnotation: client.ObjectKeyFromObject(b.server).String()}
	maps.Copy(annotations, b.server.Spec.Annotations)
	// Argo CD can take an object with this label and no owner for one that has left Git, and prune it.
	labels := b.labels()
	delete(labels, instanceLabel)
	return metav1.ObjectMeta{Namespace: b.server.Namespace, Name: name, Labels: labels, Annotations: annotations}
}
