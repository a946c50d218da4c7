// Package metrics exposes a server to Prometheus. Every label has a fixed set of values.
package metrics

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

var latencyBuckets = []float64{.00001, .00005, .00025, .001, .005, .025, .1, .5, 2.5}

// results groups reply codes. The last stands for all others.
var results = [...]struct {
	name  string
	codes []protocol.Code
}{
	{"success", []protocol.Code{protocol.Success}},
	{"not_found", []protocol.Code{protocol.TopicNotExist, protocol.QueryNotFound}},
	{"denied", []protocol.Code{protocol.NoPermission}},
	{"busy", []protocol.Code{protocol.SystemBusy, protocol.GoAway}},
	{"error", nil},
}

// Metrics counts one server's events.
type Metrics struct {
	Registry *prometheus.Registry

	kinds    map[protocol.Code]*kind
	unknown  *kind
	refusals *prometheus.CounterVec
	removals *prometheus.CounterVec
}

// kind has its labels resolved in advance, which a lookup has no time for.
type kind struct {
	results [len(results)]prometheus.Counter
	latency prometheus.Observer
}

// New starts every counter at zero, so that its first increase shows in a rate.
func New(kinds map[protocol.Code]string, refusals []transport.Reason) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	requests := counter("namesrv_requests_total", "Requests handled.", "kind", "result")
	latency := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "namesrv_request_duration_seconds", Help: "Time from a whole request to its reply.", Buckets: latencyBuckets,
	}, []string{"kind"})
	newKind := func(name string) *kind {
		k := &kind{latency: latency.WithLabelValues(name)}
		for i, result := range results {
			k.results[i] = requests.WithLabelValues(name, result.name)
		}
		return k
	}

	m := &Metrics{
		Registry: registry,
		kinds:    map[protocol.Code]*kind{},
		unknown:  newKind("unknown"),
		refusals: counter("namesrv_refusals_total", "Requests and connections refused.", "reason"),
		removals: counter("namesrv_broker_removals_total", "Brokers that left the routes.", "reason"),
	}
	for code, name := range kinds {
		m.kinds[code] = newKind(name)
	}
	for _, reason := range refusals {
		m.refusals.WithLabelValues(string(reason))
	}
	for _, reason := range membership.Reasons {
		m.removals.WithLabelValues(string(reason))
	}
	return m
}

// Served counts a request.
func (m *Metrics) Served(request, reply protocol.Code, took time.Duration) {
	k := m.kinds[request]
	if k == nil {
		k = m.unknown
	}
	result := 0
	for result < len(results)-1 && !slices.Contains(results[result].codes, reply) {
		result++
	}
	k.results[result].Inc()
	k.latency.Observe(took.Seconds())
}

// Refused counts a refusal.
func (m *Metrics) Refused(reason transport.Reason) { m.refusals.WithLabelValues(string(reason)).Inc() }

// Removed counts a broker that left.
func (m *Metrics) Removed(reason membership.Reason) { m.removals.WithLabelValues(string(reason)).Inc() }
