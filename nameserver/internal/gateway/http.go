package gateway

import (
	"context"
	"fmt"
	"net/http"

	"namesrv.dev/operator/nameserver/internal/metrics"
	"namesrv.dev/operator/nameserver/internal/transport"
)

func (g *Gateway) serveHTTP(ctx context.Context) {
	if g.httpPort == nil {
		return
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", g.serveReadiness)
	mux.Handle("GET /metrics", metrics.Handler(g.metrics.Registry))
	transport.ServeHTTP(ctx, g.lookups.LimitHTTP(g.httpPort), mux, g.Log)
}

// serveReadiness stays ready without the name servers, since the relays do not need them.
func (g *Gateway) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	switch {
	case g.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case !g.directory.Load().assigned:
		http.Error(w, "no name server has answered yet", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}
