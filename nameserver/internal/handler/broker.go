package handler

import (
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/registration"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	defaultLeaseMillis = 120_000
	// longestMillis is a year: as good as for ever, and far from overflowing.
	longestMillis = 365 * 24 * 3600 * 1000

	orderTopicNamespace = "ORDER_TOPIC_CONFIG"
)

func (c call) brokerConn() membership.Conn {
	return membership.Conn{ID: membership.ConnID(c.conn.ID()), Opened: c.conn.Opened()}
}

func (h *Handler) register(c call) error {
	r, err := h.readRegistrationHeader(c)
	if err != nil {
		return err
	}
	master, err := h.registerBody(c.request, r)
	if err != nil {
		h.Replica.Heartbeat(r.Conn, r.Cluster, r.Addr) // a broker that is refused is alive, and keeps the routes it has
	}
	if errors.Is(err, membership.ErrOutranked) {
		// Java calls this a success, and brokers rely on it: the deposed master learns from its controller.
		h.Log.Info("Ignored a deposed broker", "broker", r.Name, "id", r.ID, "address", r.Addr, "peer", c.conn.Peer())
	} else if err != nil {
		return err
	}

	if line := c.conn.Line; line != nil {
		line.Registered()
	}
	if h.Controller != nil {
		h.Controller.Staying(r.Name, r.Addr)
		master = h.electedMaster(r, master)
	}
	if master.Addr != "" {
		c.reply.Fields.Set("masterAddr", master.Addr)
	}
	if master.HAAddr != "" {
		c.reply.Fields.Set("haServerAddr", master.HAAddr)
	}
	if table, exists := h.KV.Namespace(orderTopicNamespace); exists && h.Config.Get().ReturnOrderTopicConfigToBroker {
		c.reply.Body = appendKVTable(c.reply.Body, table)
	}
	return nil
}

func (h *Handler) readRegistrationHeader(c call) (*membership.Registration, error) {
	f := h.fields(c)
	r := &membership.Registration{
		Broker: membership.Broker{
			Cluster:      f.name("clusterName"),
			Name:         f.name("brokerName"),
			ID:           f.number("brokerId"),
			Addr:         f.name("brokerAddr"),
			HAAddr:       f.optionalName("haServerAddr"),
			Zone:         f.optionalName("__ZONE_NAME"),
			ActingMaster: f.Bool("enableActingMaster"),
			Lease:        millis(f.optionalNumber("heartbeatTimeoutMillis", defaultLeaseMillis)),
		},
		Conn:       c.brokerConn(),
		Received:   time.Now(),
		CloseGrace: millis(f.optionalNumber("namesrvGraceMillis", 0)),
		Prune:      h.Config.Get().DeleteTopicWithBrokerRegistration,
	}
	_, r.MayLead = f.Lookup("enableActingMaster")
	if r.ID < 0 {
		f.fail(errors.New("the field brokerId is negative"))
	}
	if sum := f.optionalNumber("bodyCrc32", 0); sum != 0 && sum != int64(protocol.Checksum(c.request.Body)) {
		f.fail(errors.New("crc32 not match"))
	}
	return r, f.err
}

func millis(n int64) time.Duration {
	return time.Duration(min(max(n, 0), longestMillis)) * time.Millisecond
}

// registerBody decodes the topics only if the table needs them.
func (h *Handler) registerBody(request *protocol.Command, r *membership.Registration) (membership.Master, error) {
	compressed := registration.IsCompressed(request)
	if compressed {
		h.decoding.Lock()
		defer h.decoding.Unlock()
	}
	cfg := h.Config.Get()
	source, err := registration.Open(request, registration.Limits{
		InflatedBytes: cfg.MaxInflatedBytes, Nesting: cfg.MaxNesting, NameBytes: cfg.MaxNameBytes, Topics: cfg.MaxTopics,
	})
	if err != nil {
		return membership.Master{}, err
	}
	if body, known := source.Recognise(h.Replica.LastFingerprint(r.Cluster, r.Addr)); known {
		if master, err := h.record(r, &body); !errors.Is(err, membership.ErrTopicsNeeded) {
			return master, err
		}
	}

	if !compressed {
		h.decoding.Lock()
		defer h.decoding.Unlock()
	}
	topics, reused := h.spareTopics.Get().(*[]route.Topic)
	if !reused {
		topics = new([]route.Topic)
	}
	body, err := source.Decode(*topics, h.decoding.Yield)
	if err != nil {
		return membership.Master{}, err
	}
	defer h.spareTopics.Put(&body.Topics)
	defer clear(body.Topics) // their names point into the frame
	return h.record(r, &body)
}

func (h *Handler) record(r *membership.Registration, body *registration.Body) (membership.Master, error) {
	r.Version, r.FilterServers, r.TopicTable = body.Version, body.FilterServers, body.TopicTable
	if h.Controller != nil {
		r.Version.StateVersion = h.epochOf(&r.Broker)
	}
	return h.Replica.Register(r)
}

func (h *Handler) unregister(c call) error {
	f := h.fields(c)
	name, addr := f.name("brokerName"), f.name("brokerAddr")
	if f.err != nil {
		return f.err
	}
	h.Replica.Unregister(c.brokerConn(), name, addr)
	if h.Controller != nil {
		h.Controller.Leaving(name, addr)
	}
	return nil
}

func (h *Handler) heartbeat(c call) error {
	f := h.fields(c)
	cluster, addr := f.name("clusterName"), f.name("brokerAddr")
	if f.err == nil {
		h.Replica.Heartbeat(c.brokerConn(), cluster, addr)
	}
	return f.err
}

func (h *Handler) queryDataVersion(c call) error {
	version, err := protocol.DecodeDataVersion(c.request.Body)
	if err != nil {
		return err
	}
	// Sent one way it is only a heartbeat: the broker never sees the answer.
	if err := h.heartbeat(c); err != nil || c.request.IsOneWay() {
		return err
	}
	stored, changed := h.Replica.CompareVersion(c.request.Fields.Get("clusterName"), c.request.Fields.Get("brokerAddr"), version)
	c.reply.Fields.Set("changed", strconv.FormatBool(changed))
	if stored != nil {
		c.reply.Body, err = json.Marshal(stored)
	}
	return err
}
