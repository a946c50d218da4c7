package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/peer"
	"namesrv.dev/operator/nameserver/internal/route"
)

// Sources are read at each scrape.
type Sources struct {
	Routes  *route.Table
	Brokers func() []membership.BrokerStatus
	// Memory is nil if there is no limit.
	Memory             *memory.Budget
	Connections        func() int
	Peers              func() []peer.Status
	Ready              func() bool
	Cold               func() bool
	CertificateExpiry  func() (time.Time, bool)
	CertificateFailing func() bool
	CredentialsFailing func() bool
}

// Watch adds the gauges.
func (m *Metrics) Watch(s Sources) {
	m.gauge("namesrv_ready", "1 while /readyz succeeds.", nil, oneIf(s.Ready))
	m.gauge("namesrv_cold", "1 while routes are withheld because they may be incomplete.", nil, oneIf(s.Cold))
	m.gauge("namesrv_connections", "Open remoting connections.", nil, s.Connections)
	m.gauge("namesrv_topics", "Topics that have a route.", nil, s.Routes.TopicCount)
	if s.Memory != nil {
		m.gauge("namesrv_memory_used_bytes", "Memory in use, after the last collection.", nil, memory.InUse)
		m.gauge("namesrv_memory_allowed_bytes", "Memory in use at which new brokers and topics are refused.", nil, func() int { return s.Memory.Allowed(memory.New) })
	}

	for origin, firstHand := range map[string]bool{"first_hand": true, "borrowed": false} {
		m.gauge("namesrv_brokers", "Brokers in the routes, by whether this replica holds their connection.",
			prometheus.Labels{"origin": origin},
			countOf(s.Brokers, func(b membership.BrokerStatus) bool { return b.FirstHand == firstHand }))
	}
	for name, state := range map[string]membership.State{
		"warm": membership.Warm, "cold": membership.Cold, "starting": membership.Starting, "unreachable": "",
	} {
		m.gauge("namesrv_peers", "Other replicas.", prometheus.Labels{"state": name},
			countOf(s.Peers, func(p peer.Status) bool { return p.State == state }))
	}
	m.gauge("namesrv_disagreeing_peers", "Other replicas whose routes or key-value config differ from this one's.", nil,
		countOf(s.Peers, func(p peer.Status) bool { return len(p.Disagreements) > 0 }))

	for file, failing := range map[string]func() bool{"certificates": s.CertificateFailing, "credentials": s.CredentialsFailing} {
		m.gauge("namesrv_reload_failing", "1 while a file is bad, and its last good content is in use.",
			prometheus.Labels{"file": file}, oneIf(failing))
	}
	if _, fromFile := s.CertificateExpiry(); fromFile {
		m.gauge("namesrv_certificate_expiry_timestamp_seconds", "When the certificate being served ends.", nil, func() int {
			expiry, _ := s.CertificateExpiry()
			return int(expiry.Unix())
		})
	}
}

func (m *Metrics) gauge(name, help string, labels prometheus.Labels, read func() int) {
	options := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
	promauto.With(m.Registry).NewGaugeFunc(options, func() float64 { return float64(read()) })
}

func oneIf(holds func() bool) func() int {
	return func() int {
		if holds() {
			return 1
		}
		return 0
	}
}

func countOf[Item membership.BrokerStatus | peer.Status](list func() []Item, matches func(Item) bool) func() int {
	return func() (count int) {
		for _, item := range list() {
			if matches(item) {
				count++
			}
		}
		return count
	}
}
