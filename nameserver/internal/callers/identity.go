package callers

import (
	"cmp"
	"fmt"
	"net/netip"

	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/protocol"
)

// Identity is all that tells one caller from another. It has no port, so a caller that reconnects stays one.
type Identity struct {
	Address string `json:"address"`
	// Via is the gateway that it calls through, if any.
	Via      string       `json:"via,omitempty"`
	Language string       `json:"language"`
	Version  string       `json:"version"`
	TLS      bool         `json:"tls"`
	Signing  auth.Signing `json:"signature"`
	// AccessKey is empty if it matches no account, since it may be a secret key in the wrong place.
	AccessKey string `json:"accessKey,omitempty"`
}

// Compare orders callers by address, as numbers.
func (id Identity) Compare(other Identity) int {
	ours, _ := netip.ParseAddr(id.Address) // what is no IP comes first
	theirs, _ := netip.ParseAddr(other.Address)
	if order := ours.Compare(theirs); order != 0 {
		return order
	}
	return cmp.Compare(id.String(), other.String())
}

// String describes the caller in a few words.
func (id Identity) String() string {
	text := fmt.Sprintf("%s (%s %s", id.Place(), id.Language, id.Version)
	if id.TLS {
		text += ", TLS"
	}
	if id.Signing != auth.Unsigned {
		text += ", key " + id.Key()
	}
	return text + ")"
}

// Place returns its address, and its gateway's.
func (id Identity) Place() string {
	if id.Via == "" {
		return id.Address
	}
	return id.Address + " via " + id.Via
}

// Key returns the access key with whatever is wrong with it, or "" for an unsigned caller.
func (id Identity) Key() string {
	switch {
	case id.Signing == auth.Unchecked:
		return id.AccessKey + " [unchecked]"
	case id.Signing == auth.Invalid && id.AccessKey == "":
		return "[unknown]"
	case id.Signing == auth.Invalid:
		return id.AccessKey + " [wrong secret]"
	}
	return id.AccessKey
}

// From 4.0.0 to 5.9.9, RocketMQ numbers every three digits in turn: first their snapshot, then their release.
const (
	firstOf4 protocol.Version = 212
	beyond5  protocol.Version = 612
)

// releaseName turns the number in a header into the release that people know.
func releaseName(v protocol.Version) string {
	switch {
	case v <= 1: // the sidecar turns 0, which is unset, into 1
		return "unknown"
	case v < firstOf4:
		return "3.x"
	case v >= beyond5:
		return "above 5.9.9"
	}
	digits := 400 + (v-firstOf4)/2
	name := fmt.Sprintf("%d.%d.%d", digits/100, digits/10%10, digits%10)
	if v%2 == 0 {
		name += "-SNAPSHOT"
	}
	return name
}
