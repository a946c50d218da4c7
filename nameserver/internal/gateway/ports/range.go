// Package ports decides which port of a gateway stands for which broker, and stores that.
package ports

import (
	"fmt"
	"net/netip"
	"strings"
)

// VIPOffset is how far below a broker's port a client with the VIP channel dials.
const VIPOffset = 2

// Range is the ports from From to To. The zero Range has none.
type Range struct{ From, To int }

// ParseRange reads FROM-TO.
func ParseRange(text string) (Range, error) {
	from, to, _ := strings.Cut(text, "-")
	r := Range{parsePort(from), parsePort(to)}
	switch {
	case r.From == 0 || r.To < r.From:
		return Range{}, fmt.Errorf("%q is no range of ports, such as 10900-10999", text)
	case len(r.BrokerPorts()) == 0:
		return Range{}, fmt.Errorf("%s has no room for a broker: give at least four ports, from a multiple of 4", text)
	}
	return r, nil
}

func parsePort(text string) int {
	address, _ := netip.ParseAddrPort("0.0.0.0:" + strings.TrimSpace(text)) // what is no port gives 0
	return int(address.Port())
}

func (r Range) String() string { return fmt.Sprintf("%d-%d", r.From, r.To) }

// Contains reports whether the range has a port, of either kind.
func (r Range) Contains(port int) bool { return r.From <= port && port <= r.To }

// BrokerPorts returns those that routes may name. The VIP port of each is in the range too.
func (r Range) BrokerPorts() (ports []int) {
	for port := r.From; port <= r.To; port++ {
		if r.offers(port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// offers goes by the port's own number and not by its place in the range, so that no change of
// the range turns one broker's port into another's VIP port.
func (r Range) offers(port int) bool {
	return port%(2*VIPOffset) >= VIPOffset && r.Contains(port) && r.Contains(port-VIPOffset)
}
