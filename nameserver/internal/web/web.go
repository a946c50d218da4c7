// Package web is the name server's HTTP side: probes, metrics, the address list and the status page.
package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"namesrv.dev/operator/nameserver/internal/controller"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/metrics"
)

// Inputs are what the handlers read. All but Controller are required.
type Inputs struct {
	*insight.Desk
	ListenPort int
	Metrics    prometheus.Gatherer
	// Unready returns why the replica should get no clients, such as "starting", or "" if it is ready.
	Unready func() string
	// Controller is nil while the controller is off.
	Controller func(context.Context) controller.Status
}

// NewHandlers returns the handler of every HTTP route but the peer exchange, and that of PeerPath.
func NewHandlers(in Inputs) (site, forPeers http.Handler) {
	page := &statusPage{in: in}
	settings := in.Settings.Get()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", in.serveReadiness)
	mux.HandleFunc("GET /v1/summary", in.serveSummary)
	mux.Handle("GET /metrics", metrics.Handler(in.Metrics))
	mux.Handle("GET /rocketmq/{list}", addressList(settings.AddressFile))
	mux.Handle("GET /{$}", page)
	if settings.Pprof {
		// Not pprof.Cmdline: a flag may hold the key password.
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	return mux, http.HandlerFunc(page.servePeer)
}

func (in Inputs) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	state := in.Unready()
	if state == "" {
		fmt.Fprintln(w, "ok")
		return
	}
	if cold := in.Replica.Coldness(); cold != nil && state == "cold" {
		state += fmt.Sprintf("\nwithholding routes %s, because %s", cold.Duration(time.Now()), cold.Reason())
	}
	http.Error(w, state, http.StatusServiceUnavailable)
}
