package sidecar

import (
	"context"
	"sync"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// graceMillis covers the longest period that a broker can have. Replicas cut it down to the one they were told.
const graceMillis = "65000"

// brokers remembers who registered over which of the pod's connections.
type brokers struct {
	// mu is held while a registration or unregistration gets in line, so that a late
	// close of a broker's old connection cannot undo what it sent over its new one.
	mu         sync.Mutex
	registered map[brokerKey]*broker
}

type brokerKey struct{ cluster, address string }

type broker struct {
	name, id string
	conns    map[transport.ConnID]bool
}

func keyOf(request *protocol.Command) brokerKey {
	return brokerKey{request.Fields.Get("clusterName"), request.Fields.Get("brokerAddr")}
}

func (b *brokers) add(conn transport.ConnID, registration *protocol.Command) {
	key := keyOf(registration)
	if b.registered[key] == nil {
		b.registered[key] = &broker{conns: map[transport.ConnID]bool{}}
	}
	broker := b.registered[key]
	broker.name, broker.id = registration.Fields.Get("brokerName"), registration.Fields.Get("brokerId")
	broker.conns[conn] = true
}

// release reports whether conn was the broker's last connection.
func (b *brokers) release(conn transport.ConnID, key brokerKey) bool {
	broker := b.registered[key]
	if broker == nil {
		return false
	}
	if delete(broker.conns, conn); len(broker.conns) > 0 {
		return false
	}
	delete(b.registered, key)
	return true
}

func (b *brokers) anyOn(conn transport.ConnID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, broker := range b.registered {
		if broker.conns[conn] {
			return true
		}
	}
	return false
}

// broadcast is not tied to the asking connection: slow replicas get the request after it was answered.
func (r *relay) broadcast(conn *transport.Conn, request *protocol.Command) <-chan client.Result {
	r.brokers.mu.Lock()
	defer r.brokers.mu.Unlock()
	switch request.Code {
	case protocol.RegisterBroker:
		request.Fields.Set("namesrvGraceMillis", graceMillis)
		r.brokers.add(conn.ID(), request)
	case protocol.UnregisterBroker:
		r.brokers.release(conn.ID(), keyOf(request))
	}
	return r.writes.Broadcast(context.Background(), request)
}

// Closed unregisters the brokers of a connection, unless it was the sidecar that ended it.
func (r *relay) Closed(conn *transport.Conn) {
	brokerLeft := r.running.Err() == nil && !conn.HungUp()
	r.brokers.mu.Lock()
	defer r.brokers.mu.Unlock()
	for key, broker := range r.brokers.registered {
		if r.brokers.release(conn.ID(), key) && brokerLeft {
			r.unregister(key, broker)
		}
	}
}

// unregister needs no signature, since it goes over the connections that hold the registration.
func (r *relay) unregister(key brokerKey, broker *broker) {
	r.log.Info("Unregistering a broker whose connection closed", "broker", broker.name, "id", broker.id, "address", key.address)
	request := &protocol.Command{Code: protocol.UnregisterBroker, Language: protocol.LanguageGo}
	request.Fields.Set("clusterName", key.cluster)
	request.Fields.Set("brokerAddr", key.address)
	request.Fields.Set("brokerName", broker.name)
	request.Fields.Set("brokerId", broker.id)
	results := r.writes.Broadcast(context.Background(), request)
	r.farewells.Go(func() {
		for result := range results {
			if result.Err != nil {
				r.log.Error(result.Err, "A replica missed an unregistration", "replica", result.Address, "broker", broker.name)
			}
		}
	})
}
