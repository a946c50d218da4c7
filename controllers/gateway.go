package controllers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/children"
	"namesrv.dev/operator/controllers/internal/resources"
)

// applyGateway makes the pods last, since their routes must name the address that the Service is given.
func (p *pass) applyGateway(ctx context.Context) error {
	if p.server.Spec.Gateway == nil {
		return p.removeGateway(ctx)
	}
	build := p.build.Gateway()
	if err := p.apply(ctx, build.Ports(), build.ServiceAccount(), build.Role(), build.RoleBinding(), build.NetworkPolicy(), build.DisruptionBudget()); err != nil {
		return err
	}
	service, err := children.Apply(ctx, p.keeper, build.Service())
	if err != nil {
		return err
	}
	host := p.gatewayHost(service)
	if p.server.Status.GatewayAddress = ""; host == "" {
		return nil
	}
	p.server.Status.GatewayAddress = build.Address(host)
	return p.apply(ctx, build.Deployment(host))
}

// removeGateway leaves the ConfigMap, so that a gateway that returns gives each broker its port again.
func (p *pass) removeGateway(ctx context.Context) error {
	p.server.Status.GatewayAddress = ""
	for _, kind := range []client.Object{
		&corev1.Service{}, &appsv1.Deployment{}, &policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{},
		&rbacv1.RoleBinding{}, &rbacv1.Role{}, &corev1.ServiceAccount{},
	} {
		if err := p.keeper.Remove(ctx, resources.GatewayName(p.server.Name), kind); err != nil {
			return err
		}
	}
	return nil
}

// gatewayHost keeps to its last choice while that holds, since a change rolls the gateway.
func (p *pass) gatewayHost(service *corev1.Service) string {
	if host := p.server.Spec.Gateway.Host; host != "" {
		return host
	}
	var hosts []string
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		hosts = append(hosts, cmp.Or(ingress.Hostname, ingress.IP))
	}
	last, _, _ := net.SplitHostPort(p.server.Status.GatewayAddress) // there may be none
	if service.Spec.Type == corev1.ServiceTypeNodePort {
		hosts = nil
		for _, pod := range p.rollout.Serving() {
			hosts = append(hosts, pod.Status.HostIP)
		}
		if last != "" && (len(hosts) == 0 || p.rollout.Underway()) {
			return last
		}
	}
	switch {
	case slices.Contains(hosts, last):
		return last
	case len(hosts) > 0:
		return slices.Min(hosts)
	}
	return ""
}

func (p *pass) reportGateway(ctx context.Context) {
	if p.server.Spec.Gateway == nil {
		meta.RemoveStatusCondition(&p.server.Status.Conditions, v1alpha1.GatewayReadyCondition)
		return
	}
	name, address := resources.GatewayName(p.server.Name), p.server.Status.GatewayAddress
	var deployment appsv1.Deployment
	found, _ := p.keeper.Find(ctx, name, &deployment) // the cache does not fail
	pods, waiting := deployment.Status, p.brokersWithoutPorts(ctx)
	status, reason, message := metav1.ConditionFalse, "", ""
	switch {
	case address == "":
		reason, message = v1alpha1.PendingReason, fmt.Sprintf("Service %s has no outside address yet; if the cluster has no load balancers, set gateway.type to NodePort", name)
	case !found || pods.AvailableReplicas == 0:
		reason, message = v1alpha1.ProgressingReason, fmt.Sprintf("no pod of Deployment %s is ready; each waits for a name server's answer", name)
	case len(waiting) > 0:
		reason, message = v1alpha1.OutOfPortsReason, "raise gateway.maxBrokers: outside clients cannot reach "+strings.Join(waiting, ", ")
	case pods.ObservedGeneration < deployment.Generation || pods.UpdatedReplicas < pods.Replicas:
		reason, message = v1alpha1.ProgressingReason, fmt.Sprintf("Deployment %s is rolling out; its old pods serve meanwhile", name)
	default:
		status, reason, message = metav1.ConditionTrue, v1alpha1.AvailableReason, "give outside clients NAMESRV_ADDR="+address
	}
	p.setCondition(v1alpha1.GatewayReadyCondition, status, reason, message)
}

func (p *pass) brokersWithoutPorts(ctx context.Context) (brokers []string) {
	var stored corev1.ConfigMap
	_, _ = p.keeper.Find(ctx, resources.GatewayName(p.server.Name), &stored) // without it nobody waits
	var ports struct {
		Waiting []struct {
			Name string
			ID   int64
		}
	}
	_ = json.Unmarshal([]byte(stored.Data[resources.GatewayPortsKey]), &ports) // the gateway itself reports damage
	for _, seat := range ports.Waiting {
		brokers = append(brokers, fmt.Sprintf("%q id %d", seat.Name, seat.ID))
	}
	return brokers
}
