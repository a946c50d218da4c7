package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

// Ports come in blocks from below the ephemeral range, so that no outgoing connection takes one
// while its server restarts. Listening on a block's first port claims it against other labs.
type blocks struct{ first, size, count int }

var (
	serverBlocks = blocks{first: 12000, size: 8, count: 2000}
	rangeBlocks  = blocks{first: 2000, size: 4 + RangeSize, count: 100}
)

// RangeSize is the length of a PortRange.
const RangeSize = 64

// Port returns a port that is the lab's until Close, as are the two on either side of it.
func (l *Lab) Port() (int, error) { return l.claim(serverBlocks) }

// PortRange returns the first of RangeSize ports that are the lab's until Close. It is a multiple of 4.
func (l *Lab) PortRange() (int, error) { return l.claim(rangeBlocks) }

func (l *Lab) claim(from blocks) (int, error) {
	for _, block := range rand.Perm(from.count) {
		first := from.first + block*from.size
		claim, err := net.Listen("tcp", Loopback(first))
		if err != nil {
			continue
		}
		if !allFree(first+1, first+from.size) {
			claim.Close()
			continue
		}
		l.mu.Lock()
		l.claims = append(l.claims, claim)
		l.mu.Unlock()
		return first + 4, nil
	}
	return 0, errors.New("no free ports on loopback")
}

// Loopback returns the address of a port.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func allFree(from, to int) bool {
	for port := from; port < to; port++ {
		listener, err := net.Listen("tcp", Loopback(port))
		if err != nil {
			return false
		}
		listener.Close()
	}
	return true
}
