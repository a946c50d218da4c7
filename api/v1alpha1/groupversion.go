// Package v1alpha1 defines the NameServer resource.
//
// +kubebuilder:object:generate=true
// +groupName=namesrv.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of the types in this package.
var GroupVersion = schema.GroupVersion{Group: "namesrv.dev", Version: "v1alpha1"}

// AddToScheme registers the types in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &NameServer{}, &NameServerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
