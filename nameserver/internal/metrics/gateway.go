package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namesrv.dev/operator/nameserver/internal/gateway/relay"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// Gateway counts a gateway's events. It is the transport.Observer of its lookup port.
type Gateway struct {
	*Metrics
	served, unserved atomic.Int64
}

// NewGateway starts every counter at zero, as New does.
func NewGateway(kinds map[protocol.Code]string, refusals []transport.Reason) *Gateway {
	return &Gateway{Metrics: newMetrics("namesrv_gateway", kinds, refusals)}
}

// CountBrokers records how many have an outside address, and how many have none.
func (g *Gateway) CountBrokers(served, unserved int) {
	g.served.Store(int64(served))
	g.unserved.Store(int64(unserved))
}

// GatewaySources are read at each scrape.
type GatewaySources struct {
	Lookups                   func() int
	Relay                     *relay.Relay
	PollFailing, StoreFailing func() bool
}

// Watch adds the gauges, and the relay's counters.
func (g *Gateway) Watch(s GatewaySources) {
	for state, count := range map[string]*atomic.Int64{"served": &g.served, "unserved": &g.unserved} {
		g.gauge("namesrv_gateway_brokers", "Registered brokers, by whether outside clients can reach them.",
			prometheus.Labels{"state": state}, func() int { return int(count.Load()) })
	}
	for kind, count := range map[string]func() int{"lookup": s.Lookups, "relayed": s.Relay.Connections} {
		g.gauge("namesrv_gateway_connections", "Open connections of clients.", prometheus.Labels{"kind": kind}, count)
	}
	for part, failing := range map[string]func() bool{"name_servers": s.PollFailing, "store": s.StoreFailing} {
		g.gauge("namesrv_gateway_failing", "1 while no name server lists its brokers, or the ports cannot be stored.",
			prometheus.Labels{"part": part}, oneIf(failing))
	}
	counter := func(name, help string, labels prometheus.Labels, count *atomic.Uint64) {
		options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
		promauto.With(g.Registry).NewCounterFunc(options, func() float64 { return float64(count.Load()) })
	}
	for from, count := range map[string]*atomic.Uint64{"client": &s.Relay.FromClients, "broker": &s.Relay.ToClients} {
		counter("namesrv_gateway_relayed_bytes_total", "Bytes relayed.", prometheus.Labels{"from": from}, count)
	}
	counter("namesrv_gateway_cut_connections_total", "Connections closed because their broker moved or left.", nil, &s.Relay.Cut)
}
