package controllers

import (
	"context"
	"crypto/rand"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/controllers/internal/children"
	"namesrv.dev/operator/controllers/internal/resources"
	"namesrv.dev/operator/controllers/internal/rollout"
)

func (p *pass) readRollout(ctx context.Context) error {
	set := &appsv1.StatefulSet{}
	if found, err := p.keeper.Find(ctx, p.server.Name, set); !found {
		return err
	}
	var pods corev1.PodList
	if err := p.list(ctx, &pods); err != nil {
		return err
	}
	p.rollout = rollout.Read(set, pods.Items, time.Now())
	return nil
}

// applyFoundations applies what every NameServer has and its pods rely on.
func (p *pass) applyFoundations(ctx context.Context) error {
	if err := p.applyKV(ctx); err != nil {
		return err
	}
	return p.apply(ctx,
		p.build.ServiceAccount(),
		p.build.Role(),
		p.build.RoleBinding(),
		p.build.PeerSecret(rand.Text()+rand.Text()),
		p.build.PeersService(),
		p.build.ClientService(),
		p.build.DisruptionBudget(),
	)
}

func (p *pass) applyNetworkPolicy(ctx context.Context) error {
	if p.server.Spec.NetworkPolicy == nil {
		return p.keeper.Remove(ctx, p.server.Name, &networkingv1.NetworkPolicy{})
	}
	return p.apply(ctx, p.build.NetworkPolicy())
}

func (p *pass) applyStatefulSet(ctx context.Context) error {
	want, err := p.build.StatefulSet(p.rollout.Partition())
	if err != nil {
		return err
	}
	set, err := children.Apply(ctx, p.keeper, want)
	if err != nil {
		return err
	}
	p.rollout = p.rollout.After(set)
	return nil
}

func (p *pass) replaceStuckPods(ctx context.Context) error {
	for _, pod := range p.rollout.Stuck() {
		if err := p.keeper.Delete(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) applyExternalService(ctx context.Context) error {
	if p.server.Spec.ExternalService == nil {
		return p.keeper.Remove(ctx, resources.ExternalName(p.server.Name), &corev1.Service{})
	}
	return p.apply(ctx, p.build.ExternalService())
}

func (p *pass) apply(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if _, err := children.Apply(ctx, p.keeper, object); err != nil {
			return err
		}
	}
	return nil
}

// list reads the objects in the NameServer's namespace that carry its label.
func (p *pass) list(ctx context.Context, into client.ObjectList) error {
	return p.client.List(ctx, into, client.InNamespace(p.server.Namespace), client.MatchingLabels(p.build.Selector()))
}
