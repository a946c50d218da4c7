package membership

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

// Coldness says why a replica withholds routes, and for how long. It names no address.
type Coldness struct {
	Doubt Doubt
	// Awaited names the brokers of the roster that are not accounted for, as "broker-a/0".
	Awaited []string
	// Until is when the wait ends at the latest. It is zero while no broker or peer is in reach: that time does not count.
	Until time.Time
}

// Coldness returns nil unless IsCold.
func (r *Replica) Coldness() *Coldness {
	if !r.IsCold() {
		return nil
	}
	now := r.lock()
	defer r.unlock()
	return r.coldness(now)
}

func (r *Replica) coldness(now time.Time) *Coldness {
	epoch := r.Epoch()
	if !epoch.IsCold() {
		return nil
	}
	cold := &Coldness{Doubt: epoch.doubt}
	for _, l := range r.awaited(now) {
		cold.Awaited = append(cold.Awaited, fmt.Sprintf("%s/%d", l.Name, l.ID))
	}
	cold.Awaited = slices.Compact(cold.Awaited) // a broker that has just moved is listed twice
	if r.isReachable(now) {
		cold.Until = times.Later(epoch.since, r.touch.reachableSince).Add(r.options.Grace)
	}
	return cold
}

// namesShown keeps the reason to one line.
const namesShown = 3

// Reason completes "it withholds routes because".
func (c *Coldness) Reason() string {
	if len(c.Awaited) == 0 {
		return string(c.Doubt)
	}
	names := fmt.Sprintf("%q", c.Awaited[:min(len(c.Awaited), namesShown)])
	if names = strings.Trim(names, "[]"); len(c.Awaited) > namesShown {
		names += fmt.Sprintf(" and %d more", len(c.Awaited)-namesShown)
	}
	return fmt.Sprintf("%s; it waits for %s", c.Doubt, names)
}

// Duration says how long the wait may last from now.
func (c *Coldness) Duration(now time.Time) string {
	if c.Until.IsZero() {
		return "until a broker or a peer is in reach"
	}
	return fmt.Sprintf("for at most %.0f s", math.Ceil(max(c.Until.Sub(now), time.Second).Seconds()))
}

// Withholding says why a replica gives no routes. Limit completes "withholding routes", and Reason "because".
type Withholding struct{ Limit, Reason string }

// Withholding returns nil if the replica gives routes.
func (r *Replica) Withholding(now time.Time) *Withholding {
	// Read first: a replica that stops starting between the two reads is then not taken for warm.
	mayLackRoutes := r.CheckedEpoch().IsCold()
	if cold := r.Coldness(); cold != nil {
		return &Withholding{cold.Duration(now), cold.Reason()}
	}
	if mayLackRoutes {
		return &Withholding{"for now", "it is starting, and has yet to learn them"}
	}
	return nil
}
