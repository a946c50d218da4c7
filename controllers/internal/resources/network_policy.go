package resources

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// NetworkPolicy limits who can reach the pods. The spec must ask for it.
func (b Builder) NetworkPolicy() *networkingv1.NetworkPolicy {
	replicas := networkingv1.NetworkPolicyPeer{PodSelector: b.labelSelector()}
	clients := slices.Concat([]networkingv1.NetworkPolicyPeer{replicas}, b.clientPeers())
	observers := slices.Concat([]networkingv1.NetworkPolicyPeer{b.operatorPeer()}, b.server.Spec.NetworkPolicy.Monitoring)
	clientPorts := []networkingv1.NetworkPolicyPort{policyPort(remotingPort), policyPort(httpPort)}
	if b.hasController() {
		clientPorts = append(clientPorts, policyPort(controllerPort))
	}
	rules := []networkingv1.NetworkPolicyIngressRule{
		{From: clients, Ports: clientPorts},
		{From: observers, Ports: []networkingv1.NetworkPolicyPort{policyPort(httpPort)}},
	}
	if b.server.Spec.Gateway != nil {
		gateway := []networkingv1.NetworkPolicyPeer{{PodSelector: b.Gateway().selector()}}
		rules = append(rules, networkingv1.NetworkPolicyIngressRule{From: gateway, Ports: []networkingv1.NetworkPolicyPort{policyPort(remotingPort)}})
	}
	return &networkingv1.NetworkPolicy{
		ObjectMeta: b.meta(b.server.Name),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *b.labelSelector(),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     rules,
		},
	}
}

func (b Builder) clientPeers() []networkingv1.NetworkPolicyPeer {
	if clients := b.server.Spec.NetworkPolicy.Clients; len(clients) > 0 {
		return clients
	}
	namespaces := slices.Concat([]string{b.server.Namespace}, b.server.Spec.CopyAddressesTo)
	return []networkingv1.NetworkPolicyPeer{{NamespaceSelector: namespaceSelector(namespaces...)}}
}

func (b Builder) operatorPeer() networkingv1.NetworkPolicyPeer {
	peer := networkingv1.NetworkPolicyPeer{
		PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{appNameLabel: operatorName}},
	}
	if b.settings.OperatorNamespace != "" {
		peer.NamespaceSelector = namespaceSelector(b.settings.OperatorNamespace)
	}
	return peer
}

func namespaceSelector(names ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names},
	}}
}

func policyPort(port int32) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}
}
