package route

import (
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// resync gets a full registration out of a new or borrowed broker that sends one only when asked.
// Its data version cannot show that it is needed: a partial registration carries the same one.
type resync uint8

const (
	resyncDone resync = iota
	resyncNeeded
	resyncAsked
)

// Heartbeat renews a broker's lease, first-hand or borrowed.
func (t *Table) Heartbeat(cluster, addr string) {
	now := t.lock()
	defer t.unlock()
	if m := t.members[memberKey{cluster, addr}]; m != nil {
		m.heardAt, m.heardHereAt = now, now
	}
}

// CompareVersion tells a broker whether it should register again. It returns the version
// that is on record, if there is one.
func (t *Table) CompareVersion(cluster, addr string, version protocol.DataVersion) (stored *protocol.DataVersion, changed bool) {
	now := t.lock()
	defer t.unlock()
	m := t.members[memberKey{cluster, addr}]
	if m == nil {
		return nil, true
	}
	if !m.resyncAt.IsZero() && now.After(m.resyncAt) {
		m.resync, m.resyncAt = resyncNeeded, time.Time{}
	}
	if m.resync == resyncNeeded || !m.firstHand() {
		m.resync = resyncAsked
	}
	return new(m.Version), m.Version != version || m.resync != resyncDone
}

// Holds reports whether any broker's route rests on a connection.
func (t *Table) Holds(conn ConnID) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.heldOn(conn)) > 0
}

// HoldsBroker reports whether that broker's route rests on a connection.
func (t *Table) HoldsBroker(conn ConnID, name, addr string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	m := t.groups[name].withAddr(addr)
	return m != nil && m.conn == conn
}

func (t *Table) heldOn(conn ConnID) (held []*member) {
	for key := range t.registeredOn[conn] {
		if m := t.members[key]; m != nil && m.conn == conn {
			held = append(held, m)
		}
	}
	return held
}
