package kv

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/stamp"
)

// These are not settings, because replicas must forget alike.
const (
	deletionLifetime = 30 * 24 * time.Hour
	maxDeletionBytes = 4 << 20
	deletionOverhead = 100 // bytes that each counts for, besides its names
)

// Write is the latest put or deletion of one key.
type Write struct {
	Namespace, Key, Value string
	// OfNamespace marks a write with no key, about the namespace itself, which outlives its last key.
	OfNamespace bool
	Deleted     bool
	At          stamp.Stamp // zero for what was stored before there were stamps
}

// subject is what writes compete for.
type subject struct {
	namespace, key string
	ofNamespace    bool
}

func (w Write) subject() subject { return subject{w.Namespace, w.Key, w.OfNamespace} }

// normal returns w as it would be after a trip through the store.
func (w Write) normal() Write {
	if w.OfNamespace {
		w.Key = ""
	}
	if w.OfNamespace || w.Deleted {
		w.Value = ""
	}
	w.Namespace, w.Key, w.Value = asText(w.Namespace), asText(w.Key), asText(w.Value)
	return w
}

// beats orders the writes to one subject: the later, then a put over a deletion, then the greater value.
func (w Write) beats(other Write) bool {
	return cmp.Or(cmp.Compare(w.At, other.At), compareBools(other.Deleted, w.Deleted), cmp.Compare(w.Value, other.Value)) > 0
}

// withNamespace adds that w's namespace exists, unless w deletes from one that table lacks.
func (w Write) withNamespace(table namespaces) []Write {
	if _, exists := table[w.Namespace]; w.Deleted && !exists {
		return []Write{w}
	}
	return []Write{w, {Namespace: w.Namespace, OfNamespace: true, At: w.At}}
}

// history has the winning write to each subject. It is never changed once published.
type history map[subject]Write

// unstamped returns the history of a table about which nothing more is known.
func unstamped(table namespaces) history {
	h := history{}
	for namespace, entries := range table {
		h.add(Write{Namespace: namespace, OfNamespace: true})
		for key, value := range entries {
			h.add(Write{Namespace: namespace, Key: key, Value: value})
		}
	}
	return h
}

// add keeps each write that beats the one held, and returns those.
func (h history) add(writes ...Write) (won []Write) {
	for _, w := range writes {
		if held, ok := h[w.subject()]; !ok || w.beats(held) {
			h[w.subject()] = w
			won = append(won, w)
		}
	}
	return won
}

// forgetOldDeletions counts age from the newest write, not from now, so that equal histories stay equal.
func (h history) forgetOldDeletions() {
	var newest stamp.Stamp
	var deletions []Write
	for _, w := range h {
		newest = max(newest, w.At)
		if w.Deleted {
			deletions = append(deletions, w)
		}
	}
	slices.SortFunc(deletions, func(a, b Write) int { return cmp.Or(cmp.Compare(b.At, a.At), compareSubjects(a, b)) })
	room := maxDeletionBytes
	for _, w := range deletions {
		size := len(w.Namespace) + len(w.Key) + deletionOverhead
		if size > room || w.At.Add(deletionLifetime) < newest {
			delete(h, w.subject())
		} else {
			room -= size
		}
	}
}

// table returns what is served.
func (h history) table() namespaces {
	table := namespaces{}
	for _, w := range h {
		if w.Deleted {
			continue
		}
		if table[w.Namespace] == nil {
			table[w.Namespace] = map[string]string{}
		}
		if !w.OfNamespace {
			table[w.Namespace][w.Key] = w.Value
		}
	}
	return table
}

func (h history) sorted() []Write {
	return slices.SortedFunc(maps.Values(h), compareSubjects)
}

// digest is compared between releases, so its input must not change.
func (h history) digest() uint64 {
	hash := sha256.New()
	for _, w := range h.sorted() {
		fmt.Fprintf(hash, "%d:%s%d:%s%d:%s %t %t %d\n",
			len(w.Namespace), w.Namespace, len(w.Key), w.Key, len(w.Value), w.Value, w.OfNamespace, w.Deleted, int64(w.At))
	}
	return max(1, binary.BigEndian.Uint64(hash.Sum(nil)))
}

func compareSubjects(a, b Write) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), compareBools(b.OfNamespace, a.OfNamespace), cmp.Compare(a.Key, b.Key))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
