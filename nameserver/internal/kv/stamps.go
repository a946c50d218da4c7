package kv

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/internal/store"
)

const stampsVersion = 1

// stampsFile lies beside the table, and says when each entry was written. The table has the last word on what they are.
type stampsFile struct {
	Version int           `json:"version"`
	Writes  []storedWrite `json:"writes"`
	Pending []storedWrite `json:"pending,omitempty"` // about to be written to the table
}

// storedWrite has a hash in place of the value, which is enough to notice an edit.
type storedWrite struct {
	Namespace   string      `json:"namespace"`
	Key         string      `json:"key,omitempty"`
	Hash        string      `json:"hash,omitempty"`
	OfNamespace bool        `json:"ofNamespace,omitempty"`
	Deleted     bool        `json:"deleted,omitempty"`
	At          stamp.Stamp `json:"at"`
}

func hashOf(value string) string {
	if value == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:8])
}

func encodeStamps(h history, pending []Write) string {
	convert := func(writes []Write) []storedWrite {
		stored := make([]storedWrite, len(writes))
		for i, w := range writes {
			stored[i] = storedWrite{w.Namespace, w.Key, hashOf(w.Value), w.OfNamespace, w.Deleted, w.At}
		}
		return stored
	}
	text, _ := json.Marshal(stampsFile{stampsVersion, convert(h.sorted()), convert(pending)}) // Plain structs always encode.
	return string(text) + "\n"
}

func decodeStamps(text string) (stampsFile, error) {
	var file stampsFile
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return file, err
	}
	if file.Version != stampsVersion {
		return file, fmt.Errorf("it has version %d, and this release reads %d", file.Version, stampsVersion)
	}
	for _, w := range slices.Concat(file.Writes, file.Pending) {
		if !w.At.Valid() {
			return file, fmt.Errorf("it has the invalid stamp %d", w.At)
		}
	}
	return file, nil
}

func (t *Table) storeStamps(ctx context.Context, h history, pending []Write) error {
	if _, err := t.place.stamps.Swap(ctx, store.Content{}, encodeStamps(h, pending)); err != nil {
		return fmt.Errorf("storing the key-value stamps: %w", err)
	}
	return nil
}
