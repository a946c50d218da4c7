package nameserver

import (
	"context"
	"strconv"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// A notice only saves time, since brokers also poll. One that cannot go at once is dropped.
	noticeTimeout = 300 * time.Millisecond
	noticeBacklog = 1024
)

// events does the I/O that changes to the route table call for.
type events struct {
	server    *Server
	notices   chan route.Notice
	firstJoin chan struct{}
	joinOnce  sync.Once
}

func newEvents(server *Server) *events {
	return &events{server: server, notices: make(chan route.Notice, noticeBacklog), firstJoin: make(chan struct{})}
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

func (e *events) LeaderChanged(notice route.Notice) {
	// A cold replica may not have heard the master yet, and must not set a slave acting.
	if !e.server.settings.Get().NotifyMinBrokerIDChanged || e.server.unready() != "" {
		return
	}
	select {
	case e.notices <- notice:
	default:
	}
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

// sendNotices keeps notices in order, and sends each to all its recipients at once.
func (e *events) sendNotices(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case notice := <-e.notices:
			var sending sync.WaitGroup
			for _, addr := range notice.Recipients {
				sending.Go(func() {
					if err := sendNotice(ctx, addr, notice); err != nil {
						e.server.log.Info("Cannot tell a broker of its group's new leader", "address", addr, "cause", err.Error())
					}
				})
			}
			sending.Wait()
		}
	}
}

func sendNotice(ctx context.Context, addr string, notice route.Notice) error {
	request := &protocol.Command{Code: protocol.NotifyMinBrokerID}
	request.Fields.Set("minBrokerId", strconv.FormatInt(notice.LeaderID, 10))
	request.Fields.Set("minBrokerAddr", notice.LeaderAddr)
	if notice.OfflineAddr != "" {
		request.Fields.Set("offlineBrokerAddr", notice.OfflineAddr)
	}
	if notice.HAAddr != "" {
		request.Fields.Set("haBrokerAddr", notice.HAAddr)
	}

	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	conn, err := client.Dial(ctx, addr, client.Options{})
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Send(ctx, request)
}
