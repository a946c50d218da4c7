// Package handler gives each remoting request its meaning.
package handler

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/internal/config"
	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// Options are the parts that requests act on.
type Options struct {
	Config *config.Live
	Routes *route.Table
	KV     *kv.Table
	Guard  *auth.Guard
	// Upstream takes the lookups that miss, under clusterTest. It is nil otherwise.
	Upstream *client.Client
	Observer transport.Observer
	Log      logr.Logger
}

// Handler answers a name server's requests.
type Handler struct {
	Options
	started     time.Time
	decoding    turn // of registrations
	listing     turn // of bulky replies
	spareTopics sync.Pool
	goingAway   atomic.Bool
	closing     atomic.Bool
}

// New returns a handler. Its needWaitForService time starts now.
func New(options Options) *Handler { return &Handler{Options: options, started: time.Now()} }

// call is one request being answered.
type call struct {
	conn           *transport.Conn
	request, reply *protocol.Command
	ctx            context.Context // set for operations that wait
}

type operation struct {
	kind  string
	serve func(*Handler, call) error
	// readsRoutes is set if an incomplete table would make the answer wrong.
	readsRoutes bool
	// bulky is set if the reply can take long to build.
	bulky bool
	// waits is set if it goes to a disk or over the network.
	waits bool
	// audited lists the fields to log. It is non-nil for an admin's write.
	audited []string
}

var operations = map[protocol.Code]*operation{
	protocol.RegisterBroker:   {kind: "register_broker", serve: (*Handler).register},
	protocol.UnregisterBroker: {kind: "unregister_broker", serve: (*Handler).unregister},
	protocol.QueryDataVersion: {kind: "query_data_version", serve: (*Handler).queryDataVersion},
	protocol.BrokerHeartbeat:  {kind: "heartbeat", serve: (*Handler).heartbeat},

	protocol.GetRoute:                  {kind: "get_route", serve: (*Handler).lookUp, readsRoutes: true},
	protocol.GetClusterInfo:            {kind: "get_cluster_info", serve: (*Handler).clusterInfo, readsRoutes: true},
	protocol.GetMemberGroup:            {kind: "get_member_group", serve: (*Handler).memberGroup, readsRoutes: true},
	protocol.GetAllTopics:              {kind: "list_topics", serve: (*Handler).listTopics, readsRoutes: true, bulky: true},
	protocol.GetTopicsByCluster:        {kind: "list_topics", serve: (*Handler).listClusterTopics, readsRoutes: true, bulky: true},
	protocol.GetSystemTopics:           {kind: "list_topics", serve: (*Handler).listSystemTopics, readsRoutes: true, bulky: true},
	protocol.GetUnitTopics:             {kind: "list_topics", serve: listFlagged(unit, unit), readsRoutes: true, bulky: true},
	protocol.GetHasUnitSubTopics:       {kind: "list_topics", serve: listFlagged(unitSub, unitSub), readsRoutes: true, bulky: true},
	protocol.GetHasUnitSubUnunitTopics: {kind: "list_topics", serve: listFlagged(unit|unitSub, unitSub), readsRoutes: true, bulky: true},

	protocol.WipeWritePerm: {kind: "wipe_write_perm", serve: (*Handler).wipeWritePerm, audited: []string{"brokerName"}},
	protocol.AddWritePerm:  {kind: "add_write_perm", serve: (*Handler).addWritePerm, audited: []string{"brokerName"}},
	protocol.DeleteTopic:   {kind: "delete_topic", serve: (*Handler).deleteTopic, audited: []string{"topic", "clusterName"}},
	protocol.RegisterTopic: {kind: "register_topic", serve: (*Handler).registerTopic, audited: []string{"topic"}},

	protocol.GetKVConfig:    {kind: "get_kv", serve: (*Handler).getKV},
	protocol.GetKVList:      {kind: "list_kv", serve: (*Handler).listKV, bulky: true},
	protocol.PutKVConfig:    {kind: "put_kv", serve: (*Handler).putKV, waits: true, audited: []string{"namespace", "key"}},
	protocol.DeleteKVConfig: {kind: "delete_kv", serve: (*Handler).deleteKV, waits: true, audited: []string{"namespace", "key"}},

	protocol.GetConfig:    {kind: "get_config", serve: (*Handler).getConfig},
	protocol.UpdateConfig: {kind: "update_config", serve: (*Handler).updateConfig, waits: true, audited: []string{"changes"}},
}

// Kinds names each request code that is served, for metrics.
func Kinds() map[protocol.Code]string {
	kinds := map[protocol.Code]string{}
	for code, op := range operations {
		kinds[code] = op.kind
	}
	return kinds
}

// Handle answers one request.
func (h *Handler) Handle(conn *transport.Conn, request, reply *protocol.Command) {
	c, op := call{conn: conn, request: request, reply: reply}, operations[request.Code]
	if op == nil {
		transport.Fail(reply, protocol.NotSupported, fmt.Sprintf(" request type %d not supported", request.Code))
		return
	}
	if h.goingAway.Load() && request.Version > protocol.V5_3_1 && !request.IsOneWay() {
		transport.Fail(reply, protocol.GoAway, "please go away")
		return
	}
	caller, allowed := h.authorize(c, op)
	switch {
	case !allowed:
	case len(request.Body) > maxPlainBodyBytes && request.Code != protocol.RegisterBroker:
		c.fail(errBodyTooLarge)
	case op.readsRoutes:
		h.serveRoutes(c, op, caller)
	case op.waits:
		queued := conn.Later(request, reply, func(ctx context.Context, request, reply *protocol.Command) {
			h.serve(call{conn, request, reply, ctx}, op, caller)
		})
		if !queued {
			h.audit(c, op, caller)
		}
	default:
		h.serve(c, op, caller)
	}
}

func (h *Handler) serve(c call, op *operation, caller caller) {
	if op.bulky {
		h.listing.Lock()
		defer h.listing.Unlock()
	}
	if err := op.serve(h, c); err != nil {
		c.fail(err)
	}
	if op.audited != nil {
		h.audit(c, op, caller)
	}
}

// Closed drops the brokers that registered on conn, unless closing it was this server's doing.
func (h *Handler) Closed(conn *transport.Conn) {
	if id := route.ConnID(conn.ID()); conn.HungUp() || h.closing.Load() {
		h.Routes.Release(id)
	} else {
		h.Routes.Disconnect(id)
	}
}

// GoAway asks the peers that understand it to reconnect, which moves those behind a load balancer.
func (h *Handler) GoAway() {
	h.Close()
	h.goingAway.Store(true)
}

// Close says that connections end by this server's doing from now on, and not because brokers leave.
func (h *Handler) Close() { h.closing.Store(true) }
