package controllers

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/controllers/internal/resources"
)

const (
	// recreatedAtAnnotation is on the ConfigMap from its re-creation until the outcome is told, so that a restart loses neither.
	recreatedAtAnnotation = "namesrv.dev/recreated-at"
	// putBackPatience is many times what a replica needs.
	putBackPatience = 30 * time.Second
)

// applyKV keeps the ConfigMap of the key-value config. Only the replicas can refill one that was deleted: this says
// that it was, and later whether they did.
func (p *pass) applyKV(ctx context.Context) error {
	want, stored := p.build.KV(), &corev1.ConfigMap{}
	found, err := p.keeper.Find(ctx, want.Name, stored)
	if err != nil {
		return err
	}
	if found && stored.Annotations[recreatedAtAnnotation] == "" {
		return p.apply(ctx, want)
	}
	stored = &corev1.ConfigMap{}
	err = p.live.Get(ctx, client.ObjectKeyFromObject(want), stored) // the cache drops the data
	switch {
	case apierrors.IsNotFound(err):
		return p.createKV(ctx, want)
	case err != nil:
		return err
	case stored.Annotations[recreatedAtAnnotation] != "":
		return p.awaitPutBack(ctx, want, stored)
	default:
		return p.apply(ctx, want)
	}
}

func (p *pass) createKV(ctx context.Context, want *corev1.ConfigMap) error {
	// The StatefulSet is made after the ConfigMap. If both were deleted, status still counts its pods.
	hasSet, err := p.keeper.Find(ctx, p.server.Name, &appsv1.StatefulSet{})
	if err != nil {
		return err
	}
	if !hasSet && p.server.Status.Replicas == 0 {
		return p.apply(ctx, want)
	}
	want.Annotations[recreatedAtAnnotation] = time.Now().UTC().Format(time.RFC3339)
	return p.applyAndTell(ctx, want, corev1.EventTypeWarning, "KVConfigDeleted",
		"was deleted, and has been created again, empty. A replica that still holds the key-value config will put it back")
}

func (p *pass) awaitPutBack(ctx context.Context, want, stored *corev1.ConfigMap) error {
	if _, hasTable := stored.Data[resources.KVTableKey]; hasTable {
		return p.applyAndTell(ctx, want, corev1.EventTypeNormal, "KVConfigRestored", "holds a key-value config again")
	}
	recreatedAt := stored.Annotations[recreatedAtAnnotation]
	if at, err := time.Parse(time.RFC3339, recreatedAt); err == nil && time.Since(at) < putBackPatience {
		want.Annotations[recreatedAtAnnotation] = recreatedAt
		return p.apply(ctx, want)
	}
	return p.applyAndTell(ctx, want, corev1.EventTypeWarning, "KVConfigNotRestored",
		"was deleted, and no replica has put a key-value config back. If it had entries, restore a backup")
}

func (p *pass) applyAndTell(ctx context.Context, want *corev1.ConfigMap, severity, reason, news string) error {
	if err := p.apply(ctx, want); err != nil {
		return err
	}
	p.events.Eventf(p.server, want, severity, reason, "Reconcile", "ConfigMap %s %s", client.ObjectKeyFromObject(want), news)
	return nil
}
