package children

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
)

// ErrNameTaken marks a name that someone else's object has.
var ErrNameTaken = errors.New("exists and is not this NameServer's")

// OwnerOf names the NameServer that an object belongs to. It goes by name and not by UID, so that a resource that is
// created again, or restored from a backup, finds what its predecessor left.
func OwnerOf(object client.Object) (client.ObjectKey, bool) {
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
		isNameServer := controller.Kind == "NameServer" && strings.HasPrefix(controller.APIVersion, v1alpha1.GroupVersion.Group+"/")
		return client.ObjectKey{Namespace: object.GetNamespace(), Name: controller.Name}, isNameServer
	}
	namespace, name, found := strings.Cut(object.GetAnnotations()[v1alpha1.OwnerAnnotation], "/")
	return client.ObjectKey{Namespace: namespace, Name: name}, found
}

// Owns reports whether an object belongs to the keeper's NameServer.
func (k Keeper) Owns(object client.Object) bool {
	owner, found := OwnerOf(object)
	return found && owner == client.ObjectKeyFromObject(k.Owner)
}

// nameTakenBy says what to do about someone else's object. One that has a keeper would only come back if deleted.
func (k Keeper) nameTakenBy(object client.Object) error {
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
		return fmt.Errorf("%w: it belongs to %s %s, so choose another name", ErrNameTaken, controller.Kind, controller.Name)
	}
	if owner, found := OwnerOf(object); found {
		return fmt.Errorf("%w: it belongs to NameServer %s, so choose another name", ErrNameTaken, owner)
	}
	return fmt.Errorf("%w: delete it, or hand it over with the annotation %s=%s",
		ErrNameTaken, v1alpha1.OwnerAnnotation, client.ObjectKeyFromObject(k.Owner))
}
