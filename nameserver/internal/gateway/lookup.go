package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// maxRequestBytes is far above any read.
const maxRequestBytes = 16 << 10

const notARead transport.Reason = "not_a_read"

// Handle passes a client's read on to a name server, under the client's own signature.
func (g *Gateway) Handle(conn *transport.Conn, command, reply *protocol.Command) {
	if !request.RuleFor(command.Code).OpenToOutsiders {
		refusal := fmt.Errorf("request %d cannot go through a gateway, which takes only clients' reads: send it to a name server", command.Code)
		conn.Refuse(notARead, refusal)
		transport.Fail(reply, protocol.NoPermission, refusal.Error())
		return
	}
	if command.IsOneWay() {
		return
	}
	conn.Later(command, reply, func(ctx context.Context, command, reply *protocol.Command) {
		// The client would take version 0 for unset. No rule tells 0 from 1.
		command.Version, command.Remark = max(command.Version, 1), callers.RelayedFor(conn.Peer(), conn.IsTLS())
		answer, err := g.forwarded.Call(ctx, command)
		if refusal, refused := errors.AsType[*client.ReplyError](err); refused && refusal.Code != protocol.GoAway {
			transport.Fail(reply, refusal.Code, refusal.Remark)
			return
		}
		if err == nil {
			reply.Version, reply.Remark, reply.Fields = answer.Version, answer.Remark, answer.Fields
			reply.Body, err = g.translate(ctx, command.Code, answer.Body)
		}
		if errors.Is(err, errNoWayIn) {
			transport.Fail(reply, protocol.SystemError, fmt.Sprintf("%v: %s", err, g.remedy()))
		} else if err != nil {
			conn.HangUp() // stock clients take an error code for an answer, and only this for "try again"
		}
	})
}

// Closed has nothing to forget.
func (g *Gateway) Closed(*transport.Conn) {}

var (
	errNoWayIn  = errors.New("none of the topic's brokers can be reached from outside")
	errNotReady = errors.New("the gateway does not know the brokers yet")
)

// translate returns a reply's body with outside addresses.
func (g *Gateway) translate(ctx context.Context, code protocol.Code, body []byte) ([]byte, error) {
	rewrite := rewrites[code]
	if rewrite == nil {
		return body, nil
	}
	var (
		outside []byte
		err     error
	)
	// isCurrent is false for a reply that is ahead of the directory, as just after a registration or an election.
	isCurrent := func(d *directory) bool {
		var named []listing
		outside, err = rewrite(body, func(l listing) string {
			if l.Name == "" {
				l.Seat = d.seats[l.address]
			}
			named = append(named, l)
			return g.outsideAddress(d, l)
		})
		if !d.assigned {
			outside, err = nil, errNotReady
		}
		return d.assigned && !slices.ContainsFunc(named, func(l listing) bool { return d.addresses[l.Seat] != l.address || g.outsideAddress(d, l) == "" })
	}
	if !isCurrent(g.directory.Load()) {
		isCurrent(g.catchUp(ctx, isCurrent))
	}
	return outside, err
}
