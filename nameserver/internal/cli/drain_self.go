package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/protocol"
)

// drainSelf is a broker's hook. The broker stops whatever comes of it, so a failure is only a warning.
func (s *session) drainSelf(ctx context.Context, given drainFlags) {
	own := func(code protocol.Code, fields ...string) *protocol.Command {
		return newRequest(code, append(fields, request.OwnPort, fmt.Sprint(given.brokerPort))...)
	}
	watch := own(request.WatchOwnDrain, request.RouteLifeMillis, millisOf(given.wait))
	w := &drainWatch{session: s, wait: given.wait, patience: given.patience, command: own(request.DrainBroker, request.DrainMillis, millisOf(given.length))}
	w.look = func(ctx context.Context) (reports insight.Reports, err error) {
		reply, err := s.firstToAnswer(ctx, watch)
		if err == nil {
			err = json.Unmarshal(reply.Body, &reports)
		}
		return reports, err
	}

	reply, err := s.insist(ctx, w.command, given.wait)
	if err != nil {
		s.warn("giving up the drain: " + oneLine(err))
		return
	}
	if w.broker = reply.Fields.Get("brokerName"); !isMaster(reply) {
		w.say("role", "This is a slave of "+w.broker+", so there is nothing to drain.")
		return
	}
	// A stock master that steps down while messages arrive can acknowledge one alone. One that stops cannot, and is replaced at once.
	if err := w.await(ctx); err != nil {
		s.warn(oneLine(err))
	} else if !w.progress.IsSparedInUse {
		w.handOver(ctx, own(request.HandOver), watch)
	}
}

func isMaster(reply *protocol.Command) bool { return reply.Fields.Get("brokerId") == "0" }

// insist tries until a deadline, unless the name servers agree that it is no use.
func (s *session) insist(ctx context.Context, command *protocol.Command, patience time.Duration) (*protocol.Command, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := s.firstToAnswer(ctx, command)
	for err != nil && !isFinal(err) {
		times.Sleep(ctx, lookInterval)
		again, againErr := s.firstToAnswer(ctx, command)
		if againErr != nil && ctx.Err() != nil {
			break // with the cause, which the deadline would hide
		}
		reply, err = again, againErr
	}
	return reply, err
}

// isFinal does not hold for a missing signature: a replica that has restarted takes the broker's word again at its next registration.
func isFinal(err error) bool {
	refusal, isRefusal := errors.AsType[*client.ReplyError](err)
	return isRefusal && (refusal.Code == protocol.QueryNotFound || refusal.Code == protocol.NotSupported)
}

// firstToAnswer asks every listed server, since only some may know the broker, and waits for none that hangs.
func (s *session) firstToAnswer(ctx context.Context, command *protocol.Command) (_ *protocol.Command, err error) {
	for result := range s.Broadcast(ctx, command) {
		if result.Err == nil {
			return result.Reply, nil
		}
		if err == nil || isFinal(err) {
			err = fmt.Errorf("%s: %w", result.Address, result.Err)
		}
	}
	return nil, err
}

// handOver waits for the broker to register as a slave, so that it stops only once it has taken its last message.
func (w *drainWatch) handOver(ctx context.Context, handOver, watch *protocol.Command) {
	ctx, cancel := context.WithTimeout(ctx, w.wait)
	defer cancel()
	reply, err := w.insist(ctx, handOver, w.wait) // in a rollout, the slave may still be catching up from its own restart
	if err != nil {
		w.warn("stopping with no hand-over: " + oneLine(err))
		return
	}
	heir := reply.Fields.Get("masterAddr")
	if heir == "" {
		return
	}
	for ; ctx.Err() == nil && (err != nil || isMaster(reply)); times.Sleep(ctx, lookInterval) {
		reply, err = w.firstToAnswer(ctx, watch)
	}
	w.say("role", "The master of "+w.broker+" is now "+heir+".")
}
