// Package notice tells the brokers of a group that its lowest id has changed.
package notice

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"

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
	request := &protocol.Command{Code: protocol.NotifyMinBrokerID, Version: protocol.CurrentVersion, Flag: protocol.FlagOneWay}
	request.Fields.Set("minBrokerId", strconv.FormatInt(notice.LeaderID, 10))
	request.Fields.Set("minBrokerAddr", notice.LeaderAddr)
	if notice.OfflineAddr != "" {
		request.Fields.Set("offlineBrokerAddr", notice.OfflineAddr)
	}
	if notice.HAAddr != "" {
		request.Fields.Set("haBrokerAddr", notice.HAAddr)
	}
	return deliver(ctx, addr, request.Append(nil))
}

// deliver returns once the broker has read the frame, which it shows by hanging up after us.
// The next notice has its own connection, and could otherwise be read first.
func deliver(ctx context.Context, addr string, frame []byte) error {
	deadline := time.Now().Add(timeout)
	socket, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := socket.SetDeadline(deadline); err != nil {
		return err
	}
	if _, err := socket.Write(frame); err != nil {
		return err
	}
	if err := socket.(*net.TCPConn).CloseWrite(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, socket)
	return err
}
