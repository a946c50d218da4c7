package handler

import (
	"context"
	"errors"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/protocol"
)

// serveRoutes lets an answer stand only if the replica was warm all through it.
func (h *Handler) serveRoutes(c call, op *operation, caller caller) {
	epoch := h.Replica.CheckedEpoch()
	if !epoch.IsCold() {
		h.serve(c, op, caller)
	}
	switch {
	case epoch.IsCold() || epoch != h.Replica.Epoch():
		h.withhold(c)
	case c.reply.Code == protocol.TopicNotExist && h.Upstream != nil && !c.request.Fields.Bool(forwardedField):
		c.conn.Later(c.request, c.reply, h.forward)
	}
}

// coldHold is how long a cold replica sits on a request. Brokers ask for routes and register
// on the same tick, and closing the connection between the two would lose the registration.
const coldHold = 300 * time.Millisecond

var errNotReady = errors.New("name server not ready")

// withhold turns away a request for routes. Stock peers try elsewhere only if the connection
// closes, and take any error for an answer; but closing a broker's would unregister it.
func (h *Handler) withhold(c call) {
	conn := c.conn
	holdsBroker := func() bool { return h.Replica.Holds(membership.ConnID(conn.ID())) }
	if c.fail(errNotReady); holdsBroker() {
		return
	}
	held := conn.Later(c.request, c.reply, func(context.Context, *protocol.Command, *protocol.Command) {
		time.Sleep(coldHold)
		if !holdsBroker() {
			conn.HangUp()
		}
	})
	if !held {
		conn.HangUp()
	}
}
