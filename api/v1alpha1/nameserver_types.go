package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// NameServer is a set of RocketMQ name servers. Brokers and clients find it through the ConfigMap `NAME-addresses`.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=namesrv
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Brokers",type=integer,JSONPath=`.status.brokers`
// +kubebuilder:printcolumn:name="Topics",type=integer,JSONPath=`.status.topics`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.address`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="External",type=string,priority=1,JSONPath=`.status.externalAddress`
// +kubebuilder:printcolumn:name="Gateway",type=string,priority=1,JSONPath=`.status.gatewayAddress`
// +kubebuilder:printcolumn:name="Routes",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="RoutesAgree")].reason`
// +kubebuilder:printcolumn:name="Fail-over",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="FailOverReady")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 52",message="shorten the name to 52 characters: the labels of its pods are made from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z][-a-z0-9]*$')",message="start the name with a letter and use no dots: it names a Service"
// +kubebuilder:validation:XValidation:rule="!self.metadata.name.matches('-([0-9]+|peers|external)$')",message="choose a name that does not end in -NUMBER, -peers or -external: those name the Services of another NameServer"
type NameServer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec may be empty: the defaults are fit for production.
	// +kubebuilder:default={}
	// +optional
	Spec NameServerSpec `json:"spec,omitzero"`

	// Status is what the operator last saw.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status NameServerStatus `json:"status,omitzero"`
}

// NameServerList is a list of NameServers.
//
// +kubebuilder:object:root=true
type NameServerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NameServer `json:"items"`
}

// NameServerSpec is the set-up that is wanted. An edit that changes the pods rolls out one replica at a time.
//
// +kubebuilder:validation:XValidation:rule="!has(self.externalService) || !has(self.networkPolicy) || (has(self.networkPolicy.clients) && self.networkPolicy.clients.size() > 0)",message="list the brokers and clients in networkPolicy.clients, those outside as an ipBlock with externalService.externalTrafficPolicy set to Local: the default would shut out the users of externalService"
// +kubebuilder:validation:XValidation:rule="!has(self.controller) || !has(self.config) || !['enableControllerInNamesrv', 'controllerConfigMap', 'controllerAddress', 'controllerType', 'controllerStorePath', 'controllerDLegerGroup', 'controllerDLegerPeers', 'controllerDLegerSelfId', 'jRaftGroupId', 'jRaftInitConf', 'jRaftControllerRPCAddr', 'jRaftServerId'].exists(k, k in self.config)",message="remove enableControllerInNamesrv, controllerConfigMap, controllerAddress, controllerType, controllerStorePath and the keys of DLedger and jRaft from config: with spec.controller the operator places the controller"
// +kubebuilder:validation:XValidation:rule="!has(self.gateway) || has(self.gateway.accountSecretName) || !has(self.credentials) || !has(self.credentials.signLookups) || !self.credentials.signLookups",message="set gateway.accountSecretName: under credentials.signLookups the gateway must sign its own lookups"
type NameServerSpec struct {
	// Replicas is the number of name servers. Any one of them can serve alone. Changing it restarts none.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// Image of the name server. Defaults to the operator's own, so that upgrading the operator upgrades the replicas.
	// +kubebuilder:validation:Pattern=`^\S*$`
	// +optional
	Image string `json:"image,omitempty"`

	// ImagePullPolicy defaults to the operator's own.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// ImagePullSecrets default to the names that the operator uses. They are looked up in this namespace.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// Resources replace the default as a whole: requests of 100m CPU and 128Mi, and a memory limit of 512Mi.
	// Go's memory limit is set to 85% of the container's.
	// +kubebuilder:validation:XValidation:rule="!has(self.requests) || !has(self.limits) || ['cpu', 'memory'].all(r, !(r in self.requests) || !(r in self.limits) || !quantity(string(self.requests[r])).isGreaterThan(quantity(string(self.limits[r]))))",message="lower the request or raise the limit: a request cannot be above its limit"
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Scheduling says where the pods may run.
	// +optional
	Scheduling Scheduling `json:"scheduling,omitzero"`

	// Labels are added to the pods and to every object made for this NameServer.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))",message="write each key as NAME or DOMAIN/NAME, where NAME is up to 63 letters, digits, '-', '_' or '.'"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('namesrv.dev/') && !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/managed-by']))",message="remove namesrv.dev/* and app.kubernetes.io/name, instance and managed-by: the operator sets them"
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Annotations are added to the pods and to every object made for this NameServer.
	// +optional
	Annotations Annotations `json:"annotations,omitempty"`

	// Config holds keys of the name server's configuration, such as `supportActingMaster: "true"`. Quote every value.
	// It is the only way to change them: remote updates are off. Ports, paths, peers, certificates and credentials
	// are the operator's to set. A key or value that the operator's own release would refuse changes no pod.
	// +kubebuilder:validation:MaxProperties=128
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[A-Za-z][A-Za-z0-9.]*$'))",message="write each key as in namesrv.properties, such as supportActingMaster"
	// +kubebuilder:validation:XValidation:rule="!self.exists(k, k in ['listenPort', 'httpPort', 'bindAddress', 'peers', 'peerSecretFile', 'addressFile', 'kvConfigMap', 'kvConfigPath', 'configStorePath', 'configFile', 'remoteConfigUpdate'])",message="remove listenPort, httpPort, bindAddress, peers, peerSecretFile, addressFile, kvConfigMap, kvConfigPath, configStorePath, configFile and remoteConfigUpdate: the operator sets them"
	// +kubebuilder:validation:XValidation:rule="!self.exists(k, k.startsWith('tls.') && !(k in ['tls.protocols', 'tls.ciphers']))",message="use spec.tls instead of the tls.* keys, other than tls.protocols and tls.ciphers"
	// +kubebuilder:validation:XValidation:rule="!self.exists(k, k in ['credentialsFile', 'signatureMode', 'signLookups'])",message="use spec.credentials instead of credentialsFile, signatureMode and signLookups"
	// +kubebuilder:validation:XValidation:rule="!('enableControllerInNamesrv' in self) || self['enableControllerInNamesrv'] == 'false'",message="use spec.controller instead of enableControllerInNamesrv"
	// +kubebuilder:validation:XValidation:rule="!('registrationPeriodSeconds' in self) || self['registrationPeriodSeconds'].matches('^[1-9][0-9]{0,2}$')",message="set registrationPeriodSeconds to a whole number from 1 to 999"
	// +kubebuilder:validation:XValidation:rule="['drainSeconds', 'shutdownWaitTimeSeconds'].all(k, !(k in self) || self[k].matches('^(0|[1-9][0-9]{0,2})$'))",message="set drainSeconds and shutdownWaitTimeSeconds to a whole number from 0 to 999"
	// +optional
	Config map[string]string `json:"config,omitempty"`

	// Controller, as `{}`, runs RocketMQ's controller in every replica, on port 9878, to fail brokers' masters over.
	// Brokers find it by `CONTROLLER_ADDR` in `NAME-addresses`. Its state is in the ConfigMap `NAME-controller`, which
	// outlives this field and the resource. An `image` must be of a release that has the controller.
	// +optional
	Controller *Controller `json:"controller,omitempty"`

	// Suspend stops the operator from creating, changing or repairing anything for this NameServer, so that an upgrade
	// of the operator does not roll it. The replicas keep serving and status is still reported.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// ExternalService asks for the Service `NAME-external`, which exposes the remoting port, and no other, outside the
	// cluster. Clients out there must also be able to reach the brokers; if they cannot, use `gateway`.
	// +optional
	ExternalService *ExternalService `json:"externalService,omitempty"`

	// Gateway, as `{}`, lets clients outside the cluster reach the name servers and every broker through one address,
	// which `status.gatewayAddress` shows. It restarts no name server. An `image` must be of a release that has the gateway.
	// +optional
	Gateway *Gateway `json:"gateway,omitempty"`

	// CopyAddressesTo names namespaces that get a copy of the ConfigMap `NAME-addresses`. Each must opt in with the
	// label `namesrv.dev/accept-addresses=true`.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +listType=set
	// +optional
	CopyAddressesTo []string `json:"copyAddressesTo,omitempty"`

	// TLS serves the remoting port with a certificate of your own.
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// Credentials make brokers and admins sign their calls.
	// +optional
	Credentials *Credentials `json:"credentials,omitempty"`

	// NetworkPolicy asks for a policy that limits who can reach the pods.
	// +optional
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`

	// DrainedBrokers are the `brokerName`s that producers are steered away from, for as long as they are listed. Changing
	// it restarts nothing. The condition `BrokersDrained` says when they are safe to stop.
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=255
	// +optional
	DrainedBrokers []string `json:"drainedBrokers,omitempty"`

	// PodTemplate is a strategic merge patch, applied last to the pod template, for whatever has no field of its own.
	// The container is named `nameserver`. A patch that does not fit is reported in status and changes no pod.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`
}

// LabelValue is the value of a Kubernetes label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// Annotations are Kubernetes annotations, but for the operator's own.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))",message="write each key as NAME or DOMAIN/NAME, where NAME is up to 63 letters, digits, '-', '_' or '.'"
// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('namesrv.dev/'))",message="remove namesrv.dev/*: the operator sets them"
type Annotations map[string]string

// Scheduling holds the pod fields that choose a node.
type Scheduling struct {
	// NodeSelector holds the labels that a node must have.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations are the taints that the pods put up with.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Affinity draws the pods to, or keeps them from, nodes and other pods. Unless it has a `podAntiAffinity`, replicas
	// prefer different nodes.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints replace the default, which spreads the pods over zones as far as it can.
	// A constraint with no `labelSelector` selects this NameServer's pods.
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName is the pods' priority class.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// NameServerStatus is what the operator last saw.
type NameServerStatus struct {
	// ObservedGeneration is the generation of the spec that this status is about.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are `Ready`, `Reconciling`, `Stalled`, `RoutesAgree`, `AddressesCopied`, `FailOverReady`, `BrokersDrained` and `GatewayReady`.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Replicas is the number of pods that exist.
	// +optional
	Replicas int32 `json:"replicas"`

	// ReadyReplicas is the number of pods that serve.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Selector selects the pods.
	// +optional
	Selector string `json:"selector,omitempty"`

	// Brokers is the number of brokers, masters and slaves, on the replica that knows the most.
	// +optional
	Brokers int32 `json:"brokers"`

	// Topics is the number of topics on the replica that knows the most.
	// +optional
	Topics int32 `json:"topics"`

	// Address is one balanced address, for clients.
	// +optional
	Address string `json:"address,omitempty"`

	// ExternalAddress is what to give clients outside the cluster, as `host:port;host:port`: the load balancer of
	// `externalService` once it has an address, or the node port on each node where a replica serves.
	// +optional
	ExternalAddress string `json:"externalAddress,omitempty"`

	// GatewayAddress is what to give clients outside the cluster as their name server, once `gateway` has an address.
	// +optional
	GatewayAddress string `json:"gatewayAddress,omitempty"`

	// Addresses are the entries of the address list, one for each replica.
	// +listType=atomic
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// Drains has the state of each of `drainedBrokers`.
	// +listType=map
	// +listMapKey=broker
	// +optional
	Drains []DrainStatus `json:"drains,omitempty"`

	// LastBrokerLossTime is when a broker last left without unregistering. Each such loss gets one `BrokerLost` event.
	// +optional
	LastBrokerLossTime *metav1.MicroTime `json:"lastBrokerLossTime,omitempty"`

	// Controller has the latest election, and the groups that could not fail over.
	// +optional
	Controller ControllerStatus `json:"controller,omitzero"`
}
