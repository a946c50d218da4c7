package roster

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/store"
)

const version = 1

type document struct {
	Version int     `json:"version"`
	Brokers []entry `json:"brokers"`
}

type entry struct {
	Cluster       string   `json:"cluster"`
	Name          string   `json:"name"`
	ID            int64    `json:"id"`
	Addr          string   `json:"address"`
	Zone          string   `json:"zone,omitempty"`
	FilterServers []string `json:"filterServers,omitempty"`
	StateVersion  int64    `json:"stateVersion,omitempty"`
	Deposed       bool     `json:"deposed,omitempty"`
	Refuses       bool     `json:"refuses,omitempty"`
}

type key struct{ cluster, addr string }

// brokers is a roster, with one listing for each address.
type brokers map[key]membership.Listing

func byAddress(listings []membership.Listing) brokers {
	b := make(brokers, len(listings))
	for _, l := range listings {
		b[key{l.Cluster, l.Addr}] = l
	}
	return b
}

// union prefers the second where both list an address.
func union(first, second brokers) brokers {
	both := brokers{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

func (b brokers) sorted() []membership.Listing {
	return slices.SortedFunc(maps.Values(b), membership.Listing.Compare)
}

var errMissing = errors.New("there is no roster")

func decode(text string) (brokers, error) {
	stored, err := store.Decode[document]("the roster", text, version)
	if stored == nil {
		return nil, cmp.Or(err, errMissing)
	}
	isIncomplete := func(e entry) bool { return e.Name == "" || e.Addr == "" || e.ID < 0 }
	if stored.Version != version || stored.Brokers == nil || slices.ContainsFunc(stored.Brokers, isIncomplete) {
		return nil, errors.New("the roster is damaged: it lacks its version, its brokers, or a broker's name or address")
	}
	b := brokers{}
	for _, e := range stored.Brokers {
		b[key{e.Cluster, e.Addr}] = membership.Listing(e)
	}
	return b, nil
}

// encode gives the same text for the same brokers.
func (b brokers) encode() string {
	stored := document{Version: version, Brokers: []entry{}}
	for _, l := range b.sorted() {
		stored.Brokers = append(stored.Brokers, entry(l))
	}
	text, _ := json.Marshal(stored) // these types always encode
	return string(text) + "\n"
}
