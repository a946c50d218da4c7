package history

import (
	"encoding/json"

	"namesrv.dev/operator/nameserver/internal/store"
)

const version = 1

// document is what is stored, and what peers are given.
type document struct {
	Version    int         `json:"version"`
	Departures []Departure `json:"departures"`
}

func decode(text string) ([]Departure, error) {
	stored, err := store.Decode[document]("the list of departures", text, version)
	if stored == nil {
		return nil, err
	}
	return stored.Departures, nil
}

func encode(departures []Departure) string {
	text, _ := json.Marshal(document{version, departures}) // these types always encode
	return string(text) + "\n"
}
