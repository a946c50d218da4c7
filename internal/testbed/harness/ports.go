package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

// Ports come in blocks from below the ephemeral range, so that no outgoing connection takes one
// while its server restarts. Listening on a block's first port claims it against other labs.
const (
	firstPort  = 12000
	blockSize  = 8
	blockCount = 2000
)

// Port returns a port that is the lab's until Close, as are the two on either side of it.
func (l *Lab) Port() (int, error) {
	for _, block := range rand.Perm(blockCount) {
		first := firstPort + block*blockSize
		claim, err := net.Listen("tcp", Loopback(first))
		if err != nil {
			continue
		}
		if !allFree(first+1, first+blockSize) {
			claim.Close()
			continue
		}
		l.mu.Lock()
		l.claims = append(l.claims, claim)
		l.mu.Unlock()
		return first + blockSize/2, nil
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
