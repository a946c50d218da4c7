package resources

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"namesrv.dev/operator/api/v1alpha1"
)

const (
	// GatewayPortsKey is where the gateway's replicas keep their ports.
	GatewayPortsKey = "ports.json"

	gatewayNodePort = 30000
)

// GatewayName is the name of the objects of a NameServer's gateway.
func GatewayName(server string) string { return server + "-gateway" }

// Gateway builds the objects of a gateway. The spec must ask for one.
type Gateway struct {
	server Builder
	spec   *v1alpha1.Gateway
	name   string
}

// Gateway returns the builder of the NameServer's gateway.
func (b Builder) Gateway() Gateway {
	return Gateway{server: b, spec: b.server.Spec.Gateway, name: GatewayName(b.server.Name)}
}

// selector lacks the NameServer's own label, by which the name servers' Services would select these pods too.
func (g Gateway) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.GatewayLabel: g.server.server.Name}}
}

func (g Gateway) isNodePort() bool { return g.spec.Type == corev1.ServiceTypeNodePort }

func (g Gateway) lookupPort() int32 {
	if g.isNodePort() {
		return cmp.Or(g.spec.Port, gatewayNodePort)
	}
	return cmp.Or(g.spec.Port, remotingPort)
}

func (g Gateway) lastPort() int32 { return g.spec.FirstPort + 2*g.spec.MaxBrokers - 1 }

// Address is what clients are given, if they reach the Service by host.
func (g Gateway) Address(host string) string {
	return net.JoinHostPort(host, strconv.Itoa(int(g.lookupPort())))
}

// Ports is the ConfigMap that says which port is whose. Running clients go by that, so it has no owner reference.
func (g Gateway) Ports() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: g.server.detachedMeta(g.name)}
}

// ServiceAccount is the identity of the gateway's pods. They face outside, so it is not that of the name servers.
func (g Gateway) ServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: g.server.meta(g.name)}
}

// Role lets them read and write their ports.
func (g Gateway) Role() *rbacv1.Role {
	return g.server.configMapRole(g.name, []string{g.name}, "get", "update")
}

// RoleBinding gives the Role to the ServiceAccount.
func (g Gateway) RoleBinding() *rbacv1.RoleBinding { return g.server.roleBinding(g.name) }

// DisruptionBudget lets one pod be evicted at a time.
func (g Gateway) DisruptionBudget() *policyv1.PodDisruptionBudget {
	return g.server.disruptionBudget(g.name, g.selector())
}

// Service has each relayed port under one number from end to end, since routes name it.
func (g Gateway) Service() *corev1.Service {
	ports := []corev1.ServicePort{servicePort(remotingPortName, g.lookupPort())}
	for port := g.spec.FirstPort; port <= g.lastPort(); port++ {
		ports = append(ports, corev1.ServicePort{Name: fmt.Sprint("tcp-", port), Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)})
	}
	service := g.server.service(g.name, ports...)
	maps.Copy(service.Annotations, g.spec.Annotations)
	service.Spec.Type, service.Spec.Selector, service.Spec.ExternalTrafficPolicy = g.spec.Type, g.selector().MatchLabels, g.spec.ExternalTrafficPolicy
	if !g.isNodePort() {
		service.Spec.LoadBalancerSourceRanges = g.spec.AllowedNetworks
		return service
	}
	for i := range ports {
		ports[i].NodePort = ports[i].Port
	}
	return service
}

// NetworkPolicy opens the clients' ports to all, since a load balancer or a node may stand in for the caller.
// The HTTP port is limited as the name servers' is.
func (g Gateway) NetworkPolicy() *networkingv1.NetworkPolicy {
	relayed := policyPort(g.spec.FirstPort)
	relayed.EndPort = new(g.lastPort())
	observers := networkingv1.NetworkPolicyIngressRule{Ports: []networkingv1.NetworkPolicyPort{policyPort(httpPort)}}
	if policy := g.server.server.Spec.NetworkPolicy; policy != nil {
		observers.From = slices.Concat(g.server.clientPeers(), policy.Monitoring)
	}
	return &networkingv1.NetworkPolicy{
		ObjectMeta: g.server.meta(g.name),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *g.selector(),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     []networkingv1.NetworkPolicyIngressRule{{Ports: []networkingv1.NetworkPolicyPort{policyPort(remotingPort), relayed}}, observers},
		},
	}
}
