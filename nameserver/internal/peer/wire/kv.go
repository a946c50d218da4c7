package wire

import (
	"encoding/json"
	"errors"
	"fmt"

	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

type writes struct {
	Format Format  `json:"format"`
	Writes []write `json:"writes"`
}

type write struct {
	Namespace   string      `json:"namespace"`
	Key         string      `json:"key,omitempty"`
	Value       string      `json:"value,omitempty"`
	OfNamespace bool        `json:"ofNamespace,omitempty"`
	Deleted     bool        `json:"deleted,omitempty"`
	At          stamp.Stamp `json:"at"`
}

// EncodeWrites writes a key-value config. The first format has none.
func EncodeWrites(all []kv.Write) ([]byte, error) {
	sent := writes{Format: Latest}
	for _, w := range all {
		sent.Writes = append(sent.Writes, write(w))
	}
	return json.Marshal(sent)
}

// DecodeWrites reads a key-value config.
func DecodeWrites(body []byte) (all []kv.Write, err error) {
	var read writes
	if err := json.Unmarshal(body, &read); err != nil {
		return nil, fmt.Errorf("bad key-value config: %w", err)
	}
	if read.Format < Latest {
		return nil, errors.New("bad key-value config: it is not from a name server")
	}
	for _, w := range read.Writes {
		all = append(all, kv.Write(w))
	}
	return all, nil
}
