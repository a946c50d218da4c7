package controllers

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/children"
	"namesrv.dev/operator/controllers/internal/preflight"
	"namesrv.dev/operator/controllers/internal/resources"
	"namesrv.dev/operator/controllers/internal/rollout"
	"namesrv.dev/operator/controllers/internal/survey"
)

const (
	retrySoon = 100 * time.Millisecond

	// askAgainSoon is for a replica that is starting. Nothing that can be watched changes when it turns cold, or hears a broker.
	askAgainSoon = 2 * time.Second
)

type reconciler struct {
	options  Options
	client   client.Client
	live     client.Reader
	events   events.EventRecorder
	surveyor *survey.Surveyor
}

// pass is one reconciliation of one NameServer. Its steps fill in server.Status, which is written once, at the end.
type pass struct {
	*reconciler

	server  *v1alpha1.NameServer
	build   resources.Builder
	keeper  children.Keeper
	rollout rollout.State
	excuses survey.Excuses
	news    []news
}

// Reconcile brings one NameServer closer to its spec, and settles its status whether or not that worked.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	server := &v1alpha1.NameServer{}
	err := r.client.Get(ctx, request.NamespacedName, server)
	if apierrors.IsNotFound(err) || !server.DeletionTimestamp.IsZero() {
		return reconcile.Result{}, r.cleanUp(ctx, request.NamespacedName)
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	before := server.Status.DeepCopy()
	p := r.newPass(server)
	err = p.run(ctx)
	if !lostRace(err) {
		err = p.report(ctx, before, err)
	}
	switch {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return reconcile.Result{}, nil // the NameServer is about to go with it
	case lostRace(err):
		return reconcile.Result{RequeueAfter: retrySoon}, nil
	case err != nil:
		return reconcile.Result{}, err
	case p.excuses.Pending, p.rollout.Settling(), p.isDraining():
		return reconcile.Result{RequeueAfter: min(askAgainSoon, r.options.PollInterval)}, nil
	default:
		return reconcile.Result{RequeueAfter: r.options.PollInterval}, nil
	}
}

func (r *reconciler) newPass(server *v1alpha1.NameServer) *pass {
	return &pass{
		reconciler: r,
		server:     server,
		build:      resources.For(server, r.options.Settings),
		keeper:     children.Keeper{Owner: server, Client: r.client, Live: r.live, Events: r.events},
	}
}

// run stops at the first step that fails, so that no pod ever mounts an object that is someone else's.
func (p *pass) run(ctx context.Context) error {
	if err := p.readRollout(ctx); err != nil || p.server.Spec.Suspend {
		return err
	}
	for _, step := range []func(context.Context) error{
		p.applyFoundations,
		p.declareDrains,
		p.applyNetworkPolicy,
		p.publishAddresses, // before the StatefulSet: a replica leaves the list before it stops
		p.applyStatefulSet,
		p.replaceStuckPods,
		p.applyExternalService, // after it: an edit that both exposes and locks down must not only expose
		p.applyGateway,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// cleanUp removes what the garbage collector cannot. It needs no finalizer: a copy that outlived its NameServer while
// the operator was down brings that name here at the next start.
func (r *reconciler) cleanUp(ctx context.Context, key client.ObjectKey) error {
	r.surveyor.Forget(key)
	gone := &v1alpha1.NameServer{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	return r.newPass(gone).removeCopiesBut(ctx, nil)
}

// lostRace reports whether a write failed only because the cache was behind. That is not worth a word in status.
func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// stallReason tells the failures that trying again will not cure from the others, for which it is empty.
func stallReason(err error) string {
	switch {
	case errors.Is(err, children.ErrNameTaken):
		return v1alpha1.NameTakenReason
	case errors.Is(err, resources.ErrPodTemplate), errors.Is(err, preflight.ErrCannotStart), apierrors.IsInvalid(err):
		return v1alpha1.InvalidSpecReason
	default:
		return ""
	}
}
