package membership

import (
	"cmp"

	"namesrv.dev/operator/nameserver/protocol"
)

// Listing is a broker on the roster: what it takes to find it, and what it does not tell when asked.
type Listing struct {
	Cluster       string
	Name          string
	ID            int64
	Addr          string
	Zone          string
	FilterServers []string
	// StateVersion is a master's own, or for one that was Deposed that of its successor.
	StateVersion int64
	Deposed      bool
	// Refuses is set if the address refused a connection while the broker lived. A refusal then proves nothing.
	Refuses bool
}

func (l *Listing) key() key { return key{l.Cluster, l.Addr} }

// Compare orders listings by name, id and address.
func (l Listing) Compare(other Listing) int {
	return cmp.Or(cmp.Compare(l.Name, other.Name), cmp.Compare(l.ID, other.ID), cmp.Compare(l.Addr, other.Addr), cmp.Compare(l.Cluster, other.Cluster))
}

func (c *claim) listing() Listing {
	l := Listing{Cluster: c.Cluster, Name: c.Name, ID: c.ID, Addr: c.Addr, Zone: c.Zone, FilterServers: c.FilterServers}
	if l.Deposed = c.deposes(&c.Broker); l.Deposed {
		l.StateVersion = c.Deposed.StateVersion
	} else if c.ID == protocol.MasterID {
		l.StateVersion = c.Version.StateVersion
	}
	return l
}

// Roster returns what a later start should look for. Unless it is complete, there may be more.
func (r *Replica) Roster() (listings []Listing, complete bool) {
	r.lock()
	defer r.unlock()
	for _, c := range r.claims {
		if c.routed || c.deposes(&c.Broker) {
			listings = append(listings, c.listing())
		}
	}
	return listings, !r.Epoch().IsCold() && r.touch.unprovenSince.IsZero()
}
