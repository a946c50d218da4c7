package nameserver

import (
	"context"
	"sync"

	"namesrv.dev/operator/nameserver/internal/notice"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
)

// events does the I/O that changes to the route table call for.
type events struct {
	server    *Server
	notices   *notice.Sender
	firstJoin chan struct{}
	joinOnce  sync.Once
}

func newEvents(server *Server) *events {
	return &events{server: server, notices: notice.NewSender(server.log), firstJoin: make(chan struct{})}
}

func (e *events) Joined(b route.Broker, firstHand bool) {
	e.server.log.Info("Broker joined", "cluster", b.Cluster, "broker", b.Name, "id", b.ID, "address", b.Addr,
		"reason", map[bool]string{true: "registered", false: "borrowed"}[firstHand])
	e.joinOnce.Do(func() { close(e.firstJoin) })
}

func (e *events) Left(b route.Broker, reason route.Reason) {
	e.server.log.Info("Broker left", "cluster", b.Cluster, "broker", b.Name, "id", b.ID, "address", b.Addr, "reason", string(reason))
	e.server.metrics.Removed(reason)
}

func (e *events) Abandoned(conn route.ConnID) { e.server.remoting.Close(transport.ConnID(conn)) }

func (e *events) Stranded() {
	e.server.log.Info("Withholding routes: no broker is heard here or by any peer that answers")
}

func (e *events) LeaderChanged(change route.Notice) {
	// A cold replica may not have heard the master yet, and must not set a slave acting.
	if !e.server.settings.Get().NotifyMinBrokerIDChanged || e.server.unready() != "" {
		return
	}
	e.notices.Send(notice.Notice(change))
}

// markHadBrokers stores that a start with no routes to borrow is not a first install.
func (e *events) markHadBrokers(ctx context.Context) {
	s := e.server
	select {
	case <-ctx.Done():
	case <-e.firstJoin:
		if !s.hasPeers() {
			return
		}
		if err := s.kv.MarkHadBrokers(ctx); err != nil {
			s.log.Error(err, "Cannot store that brokers have registered; trying on")
		}
	}
}
