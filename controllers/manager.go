// Package controllers is the operator: it makes each NameServer's objects match its spec, and reports in its status.
package controllers

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/children"
	"namesrv.dev/operator/controllers/internal/resources"
	"namesrv.dev/operator/controllers/internal/survey"
)

const (
	operatorName = "namesrv-operator"

	// workers is more than one so that replicas that are slow to answer do not hold up other NameServers.
	workers = 8
)

// Options configure the operator.
type Options struct {
	resources.Settings

	// WatchNamespaces limits the operator to those namespaces. Empty means all.
	WatchNamespaces []string

	// LeaderElection makes operators take turns through a Lease in OperatorNamespace.
	LeaderElection bool

	// MetricsAddress and ProbeAddress are where to listen. "0" means nowhere.
	MetricsAddress string
	ProbeAddress   string

	// PollInterval is how often to look at what cannot be watched: the replicas' routes, the labels of namespaces,
	// and other people's objects that are in the way.
	PollInterval time.Duration
}

// Run runs the operator until ctx ends or the lead is lost. The process must then exit.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	mgr, err := newManager(config, options)
	if err != nil {
		return err
	}
	err = errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), addController(mgr, options))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(config *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	cache, err := cacheOptions(options.WatchNamespaces)
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme:                        scheme,
		Cache:                         cache,
		Client:                        client.Options{FieldOwner: operatorName},
		Metrics:                       metricsserver.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress:        options.ProbeAddress,
		LeaderElection:                options.LeaderElection,
		LeaderElectionID:              operatorName,
		LeaderElectionNamespace:       options.OperatorNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
}

func addController(mgr manager.Manager, options Options) error {
	watches := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.NameServer{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(serverOfPod)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			// A NameServer whose passes fail must still be polled.
			RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](retrySoon, options.PollInterval),
			SkipNameValidation: new(true), // Run may be called again in one process
		})
	for _, kind := range []client.Object{
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.Secret{}, &corev1.ServiceAccount{},
		&rbacv1.Role{}, &rbacv1.RoleBinding{}, &policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{},
	} {
		watches.Watches(kind, handler.EnqueueRequestsFromMapFunc(options.serverOfChild))
	}
	return watches.Complete(&reconciler{
		options:  options,
		client:   mgr.GetClient(),
		live:     mgr.GetAPIReader(),
		events:   mgr.GetEventRecorder(operatorName),
		surveyor: survey.New(clock.RealClock{}, options.PollInterval/2),
	})
}

func serverOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	server := client.ObjectKey{Namespace: pod.GetNamespace(), Name: pod.GetLabels()[v1alpha1.NameLabel]}
	return []reconcile.Request{{NamespacedName: server}}
}

// serverOfChild ignores the copies that another operator makes from namespaces that this one does not watch.
func (o Options) serverOfChild(_ context.Context, child client.Object) []reconcile.Request {
	server, found := children.OwnerOf(child)
	if !found || !o.watches(server.Namespace) {
		return nil
	}
	return []reconcile.Request{{NamespacedName: server}}
}

func (o Options) watches(namespace string) bool {
	return len(o.WatchNamespaces) == 0 || slices.Contains(o.WatchNamespaces, namespace)
}
