package web

import "time"

// withholding says why a replica gives no routes. Limit completes "withholding routes", and Reason "because".
type withholding struct{ Limit, Reason string }

// withholding returns nil if the replica gives routes.
func (in Inputs) withholding(now time.Time) *withholding {
	// Read first: a replica that stops starting between the two reads is then not taken for warm.
	mayLackRoutes := in.Replica.CheckedEpoch().IsCold()
	if cold := in.Replica.Coldness(); cold != nil {
		return &withholding{cold.Duration(now), cold.Reason()}
	}
	if mayLackRoutes {
		return &withholding{"for now", "it is starting, and has yet to learn them"}
	}
	return nil
}

type coldSummary struct {
	Reason string `json:"reason"`
	// Until is absent while no broker or peer is in reach.
	Until time.Time `json:"until,omitzero"`
}

func (in Inputs) coldSummary() *coldSummary {
	cold := in.Replica.Coldness()
	if cold == nil {
		return nil
	}
	return &coldSummary{cold.Reason(), cold.Until.UTC()}
}
