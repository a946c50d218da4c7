package gateway

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"namesrv.dev/operator/nameserver/internal/transport"
)

const notAllowed transport.Reason = "not_allowed"

var errNotAllowed = errors.New("its address is in no allowed network")

// guardedListener accepts only from the gateway's allowed networks.
type guardedListener struct {
	net.Listener
	gateway *Gateway
}

func (g *Gateway) listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil || len(g.Allow) == 0 {
		return listener, err
	}
	return guardedListener{listener, g}, nil
}

func (l guardedListener) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		from := socket.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap().WithZone("")
		if slices.ContainsFunc(l.gateway.Allow, func(network netip.Prefix) bool { return network.Contains(from) }) {
			return socket, nil
		}
		l.gateway.lookups.Refuse(socket.RemoteAddr().String(), notAllowed, errNotAllowed)
		socket.Close()
	}
}
