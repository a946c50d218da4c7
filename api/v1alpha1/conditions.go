package v1alpha1

// The conditions of a NameServer. The first three mean what kstatus takes them to mean.
const (
	// ReadyCondition is True when every replica serves the current spec.
	ReadyCondition = "Ready"

	// ReconcilingCondition is present, and True, while the NameServer is on its way to being ready.
	ReconcilingCondition = "Reconciling"

	// StalledCondition is present, and True, when the NameServer is unlikely to get ready without help.
	StalledCondition = "Stalled"

	// RoutesAgreeCondition is False when, for longer than a registration period, replicas have held different routes
	// or only some of them have heard a broker first-hand.
	RoutesAgreeCondition = "RoutesAgree"

	// AddressesCopiedCondition is present when the spec asks for copies of the address list, and True when all exist.
	AddressesCopiedCondition = "AddressesCopied"

	// FailOverReadyCondition is present when the spec asks for the controller, and True when a replica can elect and
	// every group of brokers has a master and a second copy.
	FailOverReadyCondition = "FailOverReady"

	// BrokersDrainedCondition is present when the spec lists drained brokers, and True when all are safe to stop.
	BrokersDrainedCondition = "BrokersDrained"

	// GatewayReadyCondition is present when the spec asks for a gateway, and True when outside clients can reach every broker.
	GatewayReadyCondition = "GatewayReady"
)

// Reasons of the Ready, Reconciling and Stalled conditions.
const (
	ServingReason       = "Serving"
	SuspendedReason     = "Suspended"
	ProgressingReason   = "Progressing"
	RetryingReason      = "Retrying"
	ReplicaFailedReason = "ReplicaFailed"
	InvalidSpecReason   = "InvalidSpec"
	NameTakenReason     = "NameTaken"
)

// Reasons of the RoutesAgree condition.
const (
	AgreedReason            = "Agreed"
	RoutesDifferReason      = "RoutesDiffer"
	BrokerPartlyHeardReason = "BrokerPartlyHeard"
	NoAnswerReason          = "NoAnswer"
)

// Reasons of the FailOverReady condition, beside NoAnswerReason.
const (
	AvailableReason        = "Available"
	UnavailableReason      = "Unavailable"
	StartingReason         = "Starting"
	GroupInDoubtReason     = "GroupInDoubt"
	GroupHasNoMasterReason = "GroupHasNoMaster"
	GroupHasOneCopyReason  = "GroupHasOneCopy"
)

// Reasons of the AddressesCopied condition.
const (
	CopiedReason      = "Copied"
	CopyRefusedReason = "CopyRefused"
)

// Reasons of the BrokersDrained condition, and the states of a drain.
const (
	DrainedReason       = "Drained"
	DrainingReason      = "Draining"
	NotRegisteredReason = "NotRegistered"
	PendingReason       = "Pending"
)

// OutOfPortsReason is a reason of the GatewayReady condition, beside Available, Pending and Progressing.
const OutOfPortsReason = "OutOfPorts"
