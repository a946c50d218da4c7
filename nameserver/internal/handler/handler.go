// Package handler gives each remoting request its meaning.
package handler

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/controller"
	"namesrv.dev/operator/nameserver/internal/drain"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/internal/yield"
	"namesrv.dev/operator/nameserver/protocol"
)

// Options are the parts that requests act on.
type Options struct {
	Config *config.Live
	// Routes is read, and Replica takes every change to it.
	Routes  *route.Table
	Replica *membership.Replica
	KV      *kv.Table
	Guard   *auth.Guard
	// Upstream takes the lookups that miss, under clusterTest. It is nil otherwise.
	Upstream *client.Client
	// Controller is nil while it is off.
	Controller *controller.Controller
	// Callers is nil while they are not recorded.
	Callers    *callers.Book
	Drains     *drain.Board
	DrainStore *drain.Keeper
	Desk       *insight.Desk
	Observer   transport.Observer
	Log        logr.Logger
}

// Handler answers a name server's requests.
type Handler struct {
	Options
	operations  map[protocol.Code]*operation
	started     time.Time
	decoding    yield.Mutex // of registrations
	listing     yield.Mutex // of bulky replies
	spareTopics sync.Pool
	goingAway   atomic.Bool
	closing     atomic.Bool
}

// New returns a handler. Its needWaitForService time starts now.
func New(options Options) *Handler {
	return &Handler{Options: options, operations: operations, started: time.Now()}
}

// call is one request being answered.
type call struct {
	conn           *transport.Conn
	request, reply *protocol.Command
	ctx            context.Context // set for operations that wait
	isOwnBroker    bool            // as in caller
}

// Handle answers one request.
func (h *Handler) Handle(conn *transport.Conn, request, reply *protocol.Command) {
	c, op := call{conn: conn, request: request, reply: reply}, h.operations[request.Code]
	if op == nil {
		transport.Fail(reply, protocol.NotSupported, fmt.Sprintf(" request type %d not supported", request.Code))
		return
	}
	if h.goingAway.Load() && request.Version > protocol.V5_3_1 && !request.IsOneWay() {
		transport.Fail(reply, protocol.GoAway, "please go away")
		return
	}
	caller, allowed := h.authorize(c, op)
	if h.Callers != nil && !op.NamesNoCaller && !caller.isOwnBroker {
		h.noteCaller(c, caller)
	}
	switch {
	case !allowed:
	case len(request.Body) > maxPlainBodyBytes && !op.LargeBody:
		c.fail(errBodyTooLarge)
	case op.ReadsRoutes:
		h.serveRoutes(c, op, caller)
	case op.Waits:
		queued := conn.Later(request, reply, func(ctx context.Context, request, reply *protocol.Command) {
			h.serve(call{conn: conn, request: request, reply: reply, ctx: ctx, isOwnBroker: caller.isOwnBroker}, op, caller)
		})
		if !queued {
			h.audit(c, op, caller)
		}
	default:
		h.serve(c, op, caller)
	}
}

func (h *Handler) serve(c call, op *operation, caller caller) {
	if op.Bulky {
		h.listing.Lock()
		defer h.listing.Unlock()
	}
	if err := op.serve(h, c); err != nil {
		c.fail(err)
	}
	if op.Audited != nil {
		h.audit(c, op, caller)
	}
}

// Closed drops the brokers that registered on conn, unless closing it was this server's doing.
func (h *Handler) Closed(conn *transport.Conn) {
	switch id := membership.ConnID(conn.ID()); {
	case conn.HungUp() || h.closing.Load():
		h.Replica.Release(id)
	case conn.TimedOut():
		h.Replica.TimeOut(id)
	default:
		h.Replica.Disconnect(id)
	}
}

// GoAway asks the peers that understand it to reconnect, which moves those behind a load balancer.
func (h *Handler) GoAway() {
	h.Close()
	h.goingAway.Store(true)
}

// Close says that connections end by this server's doing from now on, and not because brokers leave.
func (h *Handler) Close() { h.closing.Store(true) }
