// Package metrics exposes a server to Prometheus. Every label has a fixed set of values, but for the
// controller's "group", which has a bounded number.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// Metrics counts one server's events. It is the transport.Observer of the name server's port.
type Metrics struct {
	Registry *prometheus.Registry
	*port

	refusals *prometheus.CounterVec
	removals *prometheus.CounterVec
}

// New starts every counter at zero, so that its first increase shows in a rate.
func New(kinds map[protocol.Code]string, refusals []transport.Reason) *Metrics {
	m := newMetrics("namesrv", kinds, refusals)
	m.removals = m.counter("namesrv_broker_removals_total", "Brokers that left the routes.", "reason")
	for _, reason := range membership.Reasons {
		m.removals.WithLabelValues(string(reason))
	}
	return m
}

func newMetrics(prefix string, kinds map[protocol.Code]string, refusals []transport.Reason) *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry()}
	m.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.refusals = m.counter(prefix+"_refusals_total", "Requests and connections refused.", "reason")
	m.port = m.newPort(prefix, kinds, nameServerResults)
	for _, reason := range refusals {
		m.refusals.WithLabelValues(string(reason))
	}
	return m
}

// Handler serves /metrics. Compressing a few kilobytes would cost a megabyte of memory.
func Handler(metrics prometheus.Gatherer) http.Handler {
	return promhttp.HandlerFor(metrics, promhttp.HandlerOpts{DisableCompression: true})
}

func (m *Metrics) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(m.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

// Removed counts a broker that left.
func (m *Metrics) Removed(reason membership.Reason) { m.removals.WithLabelValues(string(reason)).Inc() }
