package ports

import (
	"encoding/json"
	"fmt"

	"namesrv.dev/operator/nameserver/internal/store"
)

// Key is the ledger's key in a ConfigMap.
const Key = "ports.json"

const version = 1

func decode(content store.Content) (ledger, error) {
	what := "the list of ports in " + content.Source
	stored, err := store.Decode[ledger](what, content.Text, version)
	if stored == nil {
		return ledger{}, err
	}
	taken := map[int]bool{}
	for _, g := range stored.Grants {
		if g.Name == "" || g.Port <= 0 || taken[g.Port] {
			return ledger{}, fmt.Errorf("%s is damaged: an entry lacks its name or its port, or repeats a port", what)
		}
		taken[g.Port] = true
	}
	return *stored, nil
}

func (l ledger) encode() string {
	l.Version, l.Grants = version, append([]grant{}, l.Grants...)
	text, _ := json.Marshal(l) // these types always encode
	return string(text) + "\n"
}
