package nameserver

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"

	"namesrv.dev/operator/nameserver/internal/peer"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/internal/web"
)

func (s *Server) serveHTTP(ctx context.Context) {
	if s.httpPort == nil {
		return
	}
	inputs := web.Inputs{Desk: &s.onCall.desk, ListenPort: s.listenPort(), Metrics: s.metrics.Registry, Unready: s.unready}
	if s.failOver.controller != nil {
		inputs.Controller = s.failOver.controller.Status
	}
	mux := http.NewServeMux()
	site, forPeers := web.NewHandlers(inputs)
	mux.Handle("/", site)
	if s.hasPeers() {
		s.exchange.Handle(web.PeerPath, forPeers)
		mux.Handle(peer.PathPrefix, s.exchange)
	}
	transport.ServeHTTP(ctx, transport.WithOptionalTLS(s.remoting.LimitHTTP(s.httpPort), &tls.Config{GetConfigForClient: s.httpTLSConfig}), mux, s.log)
}

func (s *Server) httpTLSConfig(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	if forPeer := s.exchange.TLSConfigFor(hello); forPeer != nil {
		return forPeer, nil
	}
	if forPeople := s.certs.TLSConfig(); forPeople != nil {
		return forPeople.GetConfigForClient(hello)
	}
	return nil, errors.New("TLS is disabled")
}
