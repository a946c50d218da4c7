package callers

import (
	"net/netip"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Relayed is the remark of a sidecar's lookups. Signatures do not cover it.
const Relayed = "relayed"

const (
	relayedFor = Relayed + " for "
	overTLS    = " over TLS"
)

// RelayedFor returns the remark of a request that a gateway passes on from the connection of ip:port.
func RelayedFor(peer string, tls bool) string {
	if tls {
		peer += overTLS
	}
	return relayedFor + peer
}

// sharedLine is the number of any line that a sidecar relays several clients on.
const sharedLine = 0

// origin is the connection on which a client sent a request.
type origin struct {
	number       uint64
	address, via string
	tls          bool
}

// behind returns the origin of a request that came on o with a remark. Anyone can write one, so o's address is kept beside it.
func (o origin) behind(remark string) origin {
	if remark == Relayed {
		o.number = sharedLine
	}
	rest, isRelayed := strings.CutPrefix(remark, relayedFor)
	if !isRelayed {
		return o
	}
	rest, tls := strings.CutSuffix(rest, overTLS)
	peer, err := netip.ParseAddrPort(rest)
	if err != nil {
		return o
	}
	return origin{number: o.number + xxhash.Sum64String(rest), address: peer.Addr().WithZone("").String(), via: o.address, tls: tls}
}
