// Package children keeps the objects of a NameServer as they are wanted. It writes only what differs, and never
// touches an object that is someone else's.
package children

import (
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
)

// Keeper keeps the objects of one NameServer.
type Keeper struct {
	Owner *v1alpha1.NameServer

	// Client reads from a cache that holds only labelled objects; Live reads from the API server.
	Client client.Client
	Live   client.Reader
	Events events.EventRecorder
}

// Apply creates or corrects an object, and returns it as it is stored.
func Apply[T client.Object](ctx context.Context, k Keeper, want T) (T, error) {
	stored := blank(want)
	mergeContent, err := contentMergeFor(want)
	if err == nil {
		err = k.read(ctx, client.ObjectKeyFromObject(want), stored)
	}
	switch {
	case apierrors.IsNotFound(err):
		stored = clone(want)
		recordKeys(stored, want)
		err = k.create(ctx, stored)
	case err == nil:
		err = k.correct(ctx, stored, want, mergeContent)
	}
	if err != nil {
		return stored, fmt.Errorf("%s %s: %w", kind(want), client.ObjectKeyFromObject(want), err)
	}
	return stored, nil
}

// Find reads one of the owner's objects from the cache. It reports false if there is none of that name.
func (k Keeper) Find(ctx context.Context, name string, into client.Object) (bool, error) {
	err := k.Client.Get(ctx, client.ObjectKey{Namespace: k.Owner.Namespace, Name: name}, into)
	return err == nil && k.Owns(into), client.IgnoreNotFound(err)
}

// Remove deletes the owner's object of that name and kind, if there is one.
func (k Keeper) Remove(ctx context.Context, name string, object client.Object) error {
	if found, err := k.Find(ctx, name, object); !found {
		return err
	}
	return k.Delete(ctx, object)
}

// Delete deletes the very object that was read, and not a successor of the same name.
func (k Keeper) Delete(ctx context.Context, object client.Object) error {
	if !object.GetDeletionTimestamp().IsZero() {
		return nil
	}
	if err := k.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}); err != nil {
		return client.IgnoreNotFound(err)
	}
	k.announce("Deleted", object)
	return nil
}

// read goes past the cache for what is not in it: someone else's object, or one of ours that lost its label.
func (k Keeper) read(ctx context.Context, key client.ObjectKey, into client.Object) error {
	err := k.Client.Get(ctx, key, into)
	if apierrors.IsNotFound(err) {
		return k.Live.Get(ctx, key, into)
	}
	return err
}

func (k Keeper) create(ctx context.Context, object client.Object) error {
	if err := k.Client.Create(ctx, object); err != nil {
		return err
	}
	k.announce("Created", object)
	return nil
}

func (k Keeper) correct(ctx context.Context, stored, want client.Object, mergeContent contentMerge) error {
	if !k.Owns(stored) {
		return k.nameTakenBy(stored)
	}
	before := clone(stored)
	mergeMetadata(stored, want)
	if err := mergeContent(stored, clone(want)); err != nil {
		return err
	}
	if equality.Semantic.DeepEqual(before, stored) {
		return nil
	}
	if err := k.Client.Patch(ctx, stored, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	// Where a kind counts its generations, a write that makes none is only bookkeeping.
	if stored.GetGeneration() == 0 || stored.GetGeneration() != before.GetGeneration() {
		k.announce("Updated", stored)
	}
	return nil
}

func (k Keeper) announce(change string, object client.Object) {
	// An owner that is gone has no UID, and nobody to read its events.
	if k.Owner.UID != "" {
		k.Events.Eventf(k.Owner, object, corev1.EventTypeNormal, change, "Reconcile",
			"%s %s %s", change, kind(object), client.ObjectKeyFromObject(object))
	}
}

func kind(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name()
}

func blank[T client.Object](like T) T {
	return reflect.New(reflect.TypeOf(like).Elem()).Interface().(T)
}

func clone[T client.Object](object T) T {
	return object.DeepCopyObject().(T)
}
