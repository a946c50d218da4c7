// Package notice tells the brokers of a group that its lowest id has changed.
package notice

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// A notice only saves time, since brokers also poll. One that cannot go at once is dropped.
const (
	timeout = 300 * time.Millisecond
	backlog = 1024
)

// Notice tells a group's members who has its lowest id now.
type Notice struct {
	Recipients []string
	LeaderID   int64
	LeaderAddr string
	// One of these is set: the address that left, or where the newcomer replicates from.
	OfflineAddr string
	HAAddr      string
}

// Sender sends notices in the order in which it was given them.
type Sender struct {
	waiting chan Notice
	log     logr.Logger
}

// NewSender returns a sender that holds its notices until Run.
func NewSender(log logr.Logger) *Sender {
	return &Sender{waiting: make(chan Notice, backlog), log: log}
}

// Send never waits: it drops the notice if the backlog is full.
func (s *Sender) Send(notice Notice) {
	select {
	case s.waiting <- notice:
	default:
	}
}

// Run sends notices until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case notice := <-s.waiting:
			s.tellAll(ctx, notice)
		}
	}
}

func (s *Sender) tellAll(ctx context.Context, notice Notice) {
	var telling sync.WaitGroup
	for _, addr := range notice.Recipients {
		telling.Go(func() {
			if err := tell(ctx, addr, notice); err != nil {
				s.log.Info("Cannot tell a broker of its group's new leader", "address", addr, "cause", err.Error())
			}
		})
	}
	telling.Wait()
}

func tell(ctx context.Context, addr string, notice Notice) error {
	request := &protocol.Command{Code: protocol.NotifyMinBrokerID}
	request.Fields.Set("minBrokerId", strconv.FormatInt(notice.LeaderID, 10))
	request.Fields.Set("minBrokerAddr", notice.LeaderAddr)
	if notice.OfflineAddr != "" {
		request.Fields.Set("offlineBrokerAddr", notice.OfflineAddr)
	}
	if notice.HAAddr != "" {
		request.Fields.Set("haBrokerAddr", notice.HAAddr)
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := client.Dial(ctx, addr, client.Options{})
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Send(ctx, request)
}
