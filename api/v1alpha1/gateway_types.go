package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Gateway describes the way in for clients that cannot reach the brokers' pods. Whoever reaches it can send the brokers
// any call, an admin's too. It follows `tls`, and the `nodeSelector`, `tolerations` and `priorityClassName` of `scheduling`.
//
// +kubebuilder:validation:XValidation:rule="self.firstPort + 2 * self.maxBrokers <= 65536",message="lower firstPort or maxBrokers: the last port would be above 65535"
// +kubebuilder:validation:XValidation:rule="(has(self.port) ? self.port : self.type == 'NodePort' ? 30000 : 9876) < self.firstPort || (has(self.port) ? self.port : 30000) >= self.firstPort + 2 * self.maxBrokers",message="set port outside the relayed ports, which are the 2 × maxBrokers from firstPort"
// +kubebuilder:validation:XValidation:rule="self.type != 'NodePort' || !has(self.allowedNetworks) || self.externalTrafficPolicy == 'Local'",message="set externalTrafficPolicy to Local: a node port hides the caller's address from allowedNetworks otherwise"
// +kubebuilder:validation:XValidation:rule="self.type != 'NodePort' || self.externalTrafficPolicy != 'Local' || has(self.host)",message="set host to an address that leads to the gateway's nodes: under the policy Local no other node answers"
type Gateway struct {
	// Type of the Service.
	// +kubebuilder:validation:Enum=LoadBalancer;NodePort
	// +kubebuilder:default=LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// Host is the name or IP by which outside clients reach the Service. The default is the load balancer's address, or
	// for a NodePort the IP of a node that has a name server.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)$`
	// +optional
	Host string `json:"host,omitempty"`

	// Port is the one that clients take for their name server's. The default is 9876, or 30000 for a NodePort.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// FirstPort begins the ports that lead to brokers. For a NodePort they are node ports, and must all be free.
	// +kubebuilder:default=30004
	// +kubebuilder:validation:Minimum=10000
	// +kubebuilder:validation:Maximum=65532
	// +kubebuilder:validation:MultipleOf=4
	// +optional
	FirstPort int32 `json:"firstPort,omitempty"`

	// MaxBrokers is the number of broker ids that get ports, two each. It is even. A master and a slave under a controller take three ids.
	// +kubebuilder:default=16
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=500
	// +kubebuilder:validation:MultipleOf=2
	// +optional
	MaxBrokers int32 `json:"maxBrokers,omitempty"`

	// Replicas is the number of gateway pods.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// AllowedNetworks are those that may connect. The default is all.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=43
	// +kubebuilder:validation:XValidation:rule="self.all(r, r.matches('^[0-9a-fA-F:.]+/[0-9]{1,3}$'))",message="write each network as a CIDR, such as 10.0.0.0/8"
	// +optional
	AllowedNetworks []string `json:"allowedNetworks,omitempty"`

	// ExternalTrafficPolicy `Local` keeps the callers' addresses, for `nameserver callers`. Only nodes with a gateway pod then answer.
	// +kubebuilder:validation:Enum=Cluster;Local
	// +kubebuilder:default=Cluster
	// +optional
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// Annotations of the Service alone, such as those that ask a cloud for an internal load balancer.
	// +optional
	Annotations Annotations `json:"annotations,omitempty"`

	// AccountSecretName names a Secret with the `accessKey` and `secretKey` of a reader, with which the gateway lists the
	// brokers. Only `credentials.signLookups` needs it. After an edit of the Secret, restart the Deployment.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +optional
	AccountSecretName string `json:"accountSecretName,omitempty"`

	// Resources of a gateway pod. The default is that of a name server.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
