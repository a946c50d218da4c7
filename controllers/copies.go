package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/resources"
)

var errNotAccepted = errors.New("takes no copy")

// copyAddresses keeps the copies of the address list. One that fails has a condition of its own, and holds up neither
// the other copies nor the replicas.
func (p *pass) copyAddresses(ctx context.Context, addresses *corev1.ConfigMap) error {
	var keep, failures []string
	for _, namespace := range p.server.Spec.CopyAddressesTo {
		err := p.copyTo(ctx, addresses, namespace)
		if lostRace(err) {
			return err
		}
		if err != nil {
			failures = append(failures, err.Error())
		}
		// Pods depend on a copy, so only a definite no removes it.
		if !errors.Is(err, errNotAccepted) {
			keep = append(keep, namespace)
		}
	}
	p.setCopiedCondition(failures)
	return p.removeCopiesBut(ctx, keep)
}

func (p *pass) copyTo(ctx context.Context, addresses *corev1.ConfigMap, namespace string) error {
	if namespace == p.server.Namespace {
		return nil
	}
	if err := p.checkOptIn(ctx, namespace); err != nil {
		return fmt.Errorf("namespace %s %w", namespace, err)
	}
	return p.apply(ctx, p.build.AddressesCopy(addresses, namespace))
}

// checkOptIn reads past the cache, since watching namespaces would need rights over the whole cluster.
func (p *pass) checkOptIn(ctx context.Context, name string) error {
	if !p.options.watches(name) {
		return fmt.Errorf("%w: the operator does not watch it", errNotAccepted)
	}
	var namespace corev1.Namespace
	err := p.live.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%w: it does not exist", errNotAccepted)
	case err != nil:
		return fmt.Errorf("cannot be read: %w", err)
	case namespace.Labels[v1alpha1.AcceptAddressesLabel] != "true":
		return fmt.Errorf("%w: label it %s=true", errNotAccepted, v1alpha1.AcceptAddressesLabel)
	default:
		return nil
	}
}

func (p *pass) removeCopiesBut(ctx context.Context, keep []string) error {
	var configMaps corev1.ConfigMapList
	if err := p.client.List(ctx, &configMaps, client.MatchingLabels(p.build.Selector())); err != nil {
		return err
	}
	for _, configMap := range configMaps.Items {
		isCopy := configMap.Name == resources.AddressesName(p.server.Name) && configMap.Namespace != p.server.Namespace
		if isCopy && p.keeper.Owns(&configMap) && !slices.Contains(keep, configMap.Namespace) {
			if err := p.keeper.Delete(ctx, &configMap); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) setCopiedCondition(failures []string) {
	switch {
	case len(p.server.Spec.CopyAddressesTo) == 0:
		meta.RemoveStatusCondition(&p.server.Status.Conditions, v1alpha1.AddressesCopiedCondition)
	case len(failures) > 0:
		p.setCondition(v1alpha1.AddressesCopiedCondition, metav1.ConditionFalse, v1alpha1.CopyRefusedReason, strings.Join(failures, "; "))
	default:
		p.setCondition(v1alpha1.AddressesCopiedCondition, metav1.ConditionTrue, v1alpha1.CopiedReason, "every namespace has its copy")
	}
}
