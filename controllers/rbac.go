package controllers

// What the operator may do. The same rules serve as a Role in each watched namespace.

// +kubebuilder:rbac:groups=namesrv.dev,resources=nameservers,verbs=get;list;watch
// +kubebuilder:rbac:groups=namesrv.dev,resources=nameservers/status,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// The children. Clusters that check owner references ask for delete on each kind, and for update on finalizers.
// +kubebuilder:rbac:groups=apps,resources=statefulsets;deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps;secrets;serviceaccounts;services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=namesrv.dev,resources=nameservers/finalizers,verbs=update

// Held only to be granted to the pods, for their key-value config, the controller's state and the gateway's ports.
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=update

// To say why a pod does not start, and to replace it once the spec is corrected.
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;delete
// +kubebuilder:rbac:groups="",resources=events,verbs=list

// To see whether a namespace accepts a copy of the address list.
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
