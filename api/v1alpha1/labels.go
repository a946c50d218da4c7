package v1alpha1

const (
	// NameLabel holds the NameServer's name, on its pods and on every object made for it.
	NameLabel = "namesrv.dev/name"

	// GatewayLabel holds it on the pods of its gateway, which lack NameLabel.
	GatewayLabel = "namesrv.dev/gateway"

	// OwnerAnnotation holds NAMESPACE/NAME of the NameServer that an object belongs to. Unlike an owner reference it
	// crosses namespaces and outlives the resource. Setting it by hand gives the object to that NameServer.
	OwnerAnnotation = "namesrv.dev/owner"

	// AcceptAddressesLabel lets NameServers copy their address lists into a namespace that has it set to "true".
	AcceptAddressesLabel = "namesrv.dev/accept-addresses"
)
