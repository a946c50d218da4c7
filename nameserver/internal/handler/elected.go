package handler

import (
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// promotionTime is how long a slave's registration waits for its new master's.
	promotionTime  = time.Second
	promotionCheck = 10 * time.Millisecond
)

// epochOf corrects the state version that a master is ranked by. A stock broker changes its id and its version at
// different moments, and a promoted slave falls back to its old master's version if that one thaws and answers it.
func (h *Handler) epochOf(b *membership.Broker) int64 {
	g, claimed := h.Controller.Remembered(b.Name), b.Version.StateVersion
	switch {
	case b.ID != protocol.MasterID || g == nil || !g.HasMaster() || g.Doubt != "" || claimed > int64(g.Epoch):
		return claimed
	case g.Members[g.Master].Address == b.Addr:
		return int64(g.Epoch)
	}
	return min(claimed, int64(g.Epoch)-1)
}

// electedMaster corrects the answer to a slave that has heard of an election before the routes have. It learns where
// to replicate from only in that answer, and would wait a whole period for the next.
func (h *Handler) electedMaster(slave *membership.Registration, routed membership.Master) membership.Master {
	if slave.ID == protocol.MasterID {
		return routed
	}
	for deadline := time.Now().Add(promotionTime); ; time.Sleep(promotionCheck) {
		g, epoch := h.Controller.Remembered(slave.Name), slave.Version.StateVersion
		if g == nil || !g.HasMaster() && int64(g.Epoch) >= epoch {
			return routed
		}
		if master, isRouted := h.Replica.MasterOf(slave.Name); isRouted && master.Version.StateVersion >= epoch {
			return membership.Master{Addr: master.Addr, HAAddr: master.HAAddr}
		}
		if time.Now().Before(deadline) {
			continue
		}
		if elected, isKnown := h.Replica.BrokerAt(slave.Name, g.Members[g.Master].Address); isKnown && int64(g.Epoch) == epoch && elected.Addr != slave.Addr {
			return membership.Master{Addr: elected.Addr, HAAddr: elected.HAAddr}
		}
		return routed
	}
}
