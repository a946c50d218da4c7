package drain

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"namesrv.dev/operator/nameserver/internal/store"
)

const version = 1

// document is what is stored, what the operator declares, and what peers are given.
type document struct {
	Version int     `json:"version"`
	Drains  []Drain `json:"drains"`
}

func decode(text string) ([]Drain, error) {
	stored, err := store.Decode[document]("the list of drains", text, version)
	if stored == nil {
		return nil, err
	}
	if slices.ContainsFunc(stored.Drains, func(d Drain) bool { return d.Broker == "" || !d.Stamp.Valid() }) {
		return nil, errors.New("the list of drains is damaged: one lacks its broker, or has an impossible stamp")
	}
	return stored.Drains, nil
}

// encode gives the same text for the same drains, which it sorts.
func encode(drains []Drain) string {
	slices.SortFunc(drains, func(a, b Drain) int { return strings.Compare(a.Broker, b.Broker) })
	text, _ := json.Marshal(document{version, append([]Drain{}, drains...)}) // these types always encode
	return string(text) + "\n"
}
