package nameserver

import (
	"context"
	"sync"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/notice"
	"namesrv.dev/operator/nameserver/internal/transport"
)

// events does the I/O that changes to the routes call for.
type events struct {
	server    *Server
	notices   *notice.Sender
	firstJoin chan struct{}
	joinOnce  sync.Once
}

func newEvents(server *Server) *events {
	return &events{server: server, notices: notice.NewSender(server.log), firstJoin: make(chan struct{})}
}

// listen hears the replica's events in order, and last those that are waiting when ctx ends.
func (e *events) listen(ctx context.Context) {
	events := e.server.replica.Events()
	for ctx.Err() == nil || len(events) > 0 {
		select {
		case event := <-events:
			event(e)
		case <-ctx.Done():
		}
	}
}

func (e *events) Joined(b membership.Broker, firstHand bool) {
	e.server.log.Info("Broker joined", "cluster", b.Cluster, "broker", b.Name, "id", b.ID, "address", b.Addr,
		"reason", map[bool]string{true: "registered", false: "borrowed"}[firstHand])
	e.joinOnce.Do(func() { close(e.firstJoin) })
}

func (e *events) Left(b membership.Broker, reason membership.Reason) {
	e.server.log.Info("Broker left", "cluster", b.Cluster, "broker", b.Name, "id", b.ID, "address", b.Addr, "reason", string(reason))
	e.server.metrics.Removed(reason)
}

func (e *events) Abandoned(conn membership.ConnID) { e.server.remoting.Close(transport.ConnID(conn)) }

func (e *events) DoubtChanged(doubt membership.Doubt) {
	if doubt == "" {
		e.server.log.Info("Giving routes again")
	} else {
		e.server.log.Info("Withholding routes", "because", string(doubt))
	}
}

func (e *events) LeaderChanged(change membership.Notice) {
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
