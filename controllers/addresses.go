package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"

	"namesrv.dev/operator/controllers/internal/children"
	"namesrv.dev/operator/controllers/internal/resources"
)

// publishAddresses gives each replica a Service, and lists those in the ConfigMap, in its copies and in status.
func (p *pass) publishAddresses(ctx context.Context) error {
	formerIPs, err := p.listedIPs(ctx)
	if err != nil {
		return err
	}
	ips, err := p.applyReplicaServices(ctx, formerIPs)
	if err != nil {
		return err
	}
	// Either record of the list may be lost or behind, so take the longer.
	length := p.listLength(max(len(formerIPs), len(p.server.Status.Addresses)))
	addresses := p.build.Addresses(ips[:length])
	if err := p.apply(ctx, addresses); err != nil {
		return err
	}
	p.server.Status.Address = p.build.Address()
	p.server.Status.Addresses = p.build.ReplicaAddresses(length)
	if err := p.copyAddresses(ctx, addresses); err != nil {
		return err
	}
	return p.repairRetiredServices(ctx)
}

// listLength follows the spec and not the pods: the first list is whole, a replica that is added enters once it
// serves, and none leaves but by scaling down.
func (p *pass) listLength(former int) int {
	wanted := int(p.server.Spec.Replicas)
	if former == 0 {
		return wanted
	}
	length := min(former, wanted)
	for length < wanted && p.rollout.Serves(length) {
		length++
	}
	return length
}

func (p *pass) listedIPs(ctx context.Context) ([]string, error) {
	addresses := &corev1.ConfigMap{}
	if found, err := p.keeper.Find(ctx, resources.AddressesName(p.server.Name), addresses); !found {
		return nil, err
	}
	return resources.ListedIPs(addresses), nil
}

func (p *pass) applyReplicaServices(ctx context.Context, formerIPs []string) ([]string, error) {
	ips := make([]string, p.server.Spec.Replicas)
	copy(ips, formerIPs)
	for ordinal, formerIP := range ips {
		service, err := p.applyReplicaService(ctx, ordinal, formerIP)
		if err != nil {
			return nil, err
		}
		ips[ordinal] = service.Spec.ClusterIP
	}
	return ips, nil
}

// applyReplicaService brings a deleted Service back at its former IP if it can, since running clients dial that.
func (p *pass) applyReplicaService(ctx context.Context, ordinal int, formerIP string) (*corev1.Service, error) {
	var service *corev1.Service
	applyAt := func(ip string) (err error) {
		want := p.build.ReplicaService(ordinal)
		want.Spec.ClusterIP = ip
		service, err = children.Apply(ctx, p.keeper, want)
		return err
	}
	// The API server releases the IP a moment after it tells of the deletion.
	err := retry.OnError(retry.DefaultBackoff, apierrors.IsInvalid, func() error { return applyAt(formerIP) })
	if apierrors.IsInvalid(err) {
		err = applyAt("")
	}
	return service, err
}

// repairRetiredServices keeps the Services that a scale-down left: running clients still dial them, and get a fast
// refusal. One that is deleted stays deleted.
func (p *pass) repairRetiredServices(ctx context.Context) error {
	var services corev1.ServiceList
	if err := p.list(ctx, &services); err != nil {
		return err
	}
	for _, service := range services.Items {
		ordinal, isReplica := resources.Ordinal(p.server.Name, service.Name)
		if isReplica && ordinal >= int(p.server.Spec.Replicas) && p.keeper.Owns(&service) {
			if err := p.apply(ctx, p.build.ReplicaService(ordinal)); err != nil {
				return err
			}
		}
	}
	return nil
}
