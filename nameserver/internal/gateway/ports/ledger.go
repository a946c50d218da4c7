package ports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Seat is what a port stands for: an id in a group, whichever broker has it now.
type Seat struct {
	Name string `json:"name"`
	ID   int64  `json:"id"`
}

func (s Seat) String() string { return fmt.Sprintf("%s/%d", s.Name, s.ID) }

// Compare orders seats by name and id.
func (s Seat) Compare(other Seat) int {
	return cmp.Or(cmp.Compare(s.Name, other.Name), cmp.Compare(s.ID, other.ID))
}

// grant gives a port to a seat.
type grant struct {
	Seat
	Port int `json:"port"`
	// UsedAt is about the last time that the seat had a broker, or a client called its port.
	UsedAt time.Time `json:"usedAt"`
}

// renewalsPerHold trades writes against the precision of UsedAt.
const renewalsPerHold = 6

// ledger is what is stored. Replicas with different ranges share one during a rollout, so a seat may have several grants.
type ledger struct {
	Version int     `json:"version"`
	Grants  []grant `json:"ports"`
	// Waiting are the seats that have no port.
	Waiting []Seat `json:"waiting,omitempty"`
}

// demand is all that one replica knows of what the ledger should hold.
type demand struct {
	Range
	seats []Seat
	// called are the ports that clients have called since the ledger last met a demand.
	called map[int]bool
	hold   time.Duration
	now    time.Time
	// watchingSince is when the replica started. It cannot tell who called a port before that.
	watchingSince time.Time
}

func (d *demand) hasLapsed(g grant) bool { return d.now.Sub(g.UsedAt) > d.hold }

// isFree allows for a last use that came just before a renewal was due.
func (d *demand) isFree(g grant) bool {
	return min(d.now.Sub(g.UsedAt)-d.hold/renewalsPerHold, d.now.Sub(d.watchingSince)) > d.hold
}

// meeting returns the ledger with a port for each seat, as far as there are any.
func (l ledger) meeting(d *demand) ledger {
	next := ledger{Version: version, Grants: slices.Clone(l.Grants)}
	served := map[Seat]bool{}
	for i, g := range next.Grants {
		_, isSeated := slices.BinarySearchFunc(d.seats, g.Seat, Seat.Compare)
		if !d.offers(g.Port) {
			continue
		}
		if served[g.Seat] = true; (isSeated || d.called[g.Port]) && d.now.Sub(g.UsedAt) > d.hold/renewalsPerHold {
			next.Grants[i].UsedAt = d.now
		}
	}
	next.Grants = slices.DeleteFunc(next.Grants, func(g grant) bool { return !d.offers(g.Port) && d.isFree(g) })

	// Masters first: without its master's port a group takes no message.
	for _, seat := range slices.SortedStableFunc(slices.Values(d.seats), func(a, b Seat) int { return cmp.Compare(a.ID, b.ID) }) {
		if !served[seat] && !next.add(seat, d) && !slices.ContainsFunc(next.Grants, func(g grant) bool { return g.Seat == seat }) {
			next.Waiting = append(next.Waiting, seat)
		}
	}
	slices.SortFunc(next.Grants, func(a, b grant) int { return cmp.Compare(a.Port, b.Port) })
	return next
}

// add prefers a port that never had a seat. Its search starts at a hash, so that even a lost ledger mostly comes back the same.
func (l *ledger) add(seat Seat, d *demand) bool {
	taken := map[int]bool{}
	for _, g := range l.Grants {
		taken[g.Port] = true
	}
	ports := d.BrokerPorts()
	start := xxhash.Sum64String(seat.String()) % uint64(len(ports))
	for _, port := range slices.Concat(ports[start:], ports[:start]) {
		if !taken[port] {
			l.Grants = append(l.Grants, grant{seat, port, d.now})
			return true
		}
	}
	oldest := &l.Grants[0]
	for i, g := range l.Grants {
		if g.UsedAt.Before(oldest.UsedAt) && d.offers(g.Port) || !d.offers(oldest.Port) {
			oldest = &l.Grants[i]
		}
	}
	if !d.isFree(*oldest) {
		return false
	}
	*oldest = grant{seat, oldest.Port, d.now}
	return true
}

// restoring adds the grants of an earlier ledger that this one has lost, unless it has given their port or seat anew.
func (l ledger) restoring(earlier ledger, within Range) ledger {
	ports, seats := map[int]bool{}, map[Seat]bool{}
	for _, g := range l.Grants {
		ports[g.Port], seats[g.Seat] = true, seats[g.Seat] || within.offers(g.Port)
	}
	l.Grants = slices.Clone(l.Grants)
	for _, g := range earlier.Grants {
		if within.offers(g.Port) && !ports[g.Port] && !seats[g.Seat] {
			l.Grants = append(l.Grants, g)
		}
	}
	return l
}
