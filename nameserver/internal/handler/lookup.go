package handler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// The bits of a topic's system flag.
const (
	unit    = 1
	unitSub = 2
)

// forwardTimeout leaves a Java client, which waits 3 s, time to get the miss.
const forwardTimeout = 2 * time.Second

var errDisabled = errors.New("disable")

// WaitsForService reports whether lookups are still refused under needWaitForService.
func (h *Handler) WaitsForService() bool {
	cfg := h.Config.Get()
	return cfg.NeedWaitForService && time.Since(h.started) < time.Duration(cfg.WaitSecondsForService)*time.Second
}

func (h *Handler) lookUp(c call) error {
	cfg, fields := h.Config.Get(), c.request.Fields
	if h.WaitsForService() {
		return errNotReady
	}
	query := route.Query{ActingMaster: cfg.SupportActingMaster}
	query.Topic, _ = fields.Lookup("topic")
	if c.request.Version >= protocol.V4_9_4 || fields.Bool("acceptStandardJsonOnly") {
		query.Dialect = route.Standard
	}
	if fields.Bool("__ZONE_MODE") {
		if zone, _ := fields.Lookup("__ZONE_NAME"); len(bytes.TrimSpace(zone)) > 0 {
			query.Zone = string(zone)
		}
	}
	if cfg.OrderMessageEnable || cfg.ClusterTest {
		query.OrderConf, _ = h.KV.Get(orderTopicNamespace, string(query.Topic))
	}

	var found bool
	if c.reply.Body, found = h.Routes.AppendRoute(c.reply.Body, &query); found {
		return nil
	}
	transport.Fail(c.reply, protocol.TopicNotExist, fmt.Sprintf("No topic route info in name server for the topic: %.1024s\n"+
		"See https://rocketmq.apache.org/docs/bestPractice/06FAQ for further details.", query.Topic))
	if h.Upstream != nil && !fields.Bool(forwardedField) {
		c.conn.Later(c.request, c.reply, h.forward)
	}
	return nil
}

// forwardedField stops two servers that forward to each other.
const forwardedField = "namesrvForwarded"

var lookupFields = []string{"topic", "acceptStandardJsonOnly", "__ZONE_MODE", "__ZONE_NAME"}

// forward replaces a miss with the route that the configured name servers have.
func (h *Handler) forward(ctx context.Context, request, reply *protocol.Command) {
	ctx, cancel := context.WithTimeout(ctx, forwardTimeout)
	defer cancel()
	// The caller's signature is for this server alone: another could replay it.
	request.Fields = slices.DeleteFunc(request.Fields, func(field protocol.Field) bool {
		return !slices.Contains(lookupFields, string(field.Key))
	})
	request.Fields.Set(forwardedField, "true")
	if answer, err := h.Upstream.Call(ctx, request); err == nil && answer != nil {
		reply.Code, reply.Remark, reply.Body = protocol.Success, "", answer.Body
	}
}

func (h *Handler) clusterInfo(c call) error {
	c.reply.Body = h.Routes.AppendClusterInfo(c.reply.Body)
	return nil
}

func (h *Handler) memberGroup(c call) error {
	f := h.fields(c)
	c.reply.Body = h.Routes.AppendMemberGroup(c.reply.Body, f.name("clusterName"), f.name("brokerName"))
	return f.err
}

func (h *Handler) listTopics(c call) error {
	if !h.Config.Get().EnableAllTopicList {
		return errDisabled
	}
	c.reply.Body = encodeTopicList(h.Routes.Topics(), "")
	return nil
}

func (h *Handler) listClusterTopics(c call) error {
	if !h.Config.Get().EnableTopicList {
		return errDisabled
	}
	f := h.fields(c)
	c.reply.Body = encodeTopicList(h.Routes.TopicsOfCluster(f.text("cluster")), "")
	return f.err
}

func (h *Handler) listSystemTopics(c call) error {
	c.reply.Body = encodeTopicList(h.Routes.SystemTopics())
	return nil
}

func listFlagged(mask, want int32) func(*Handler, call) error {
	return func(h *Handler, c call) error {
		if !h.Config.Get().EnableTopicList {
			return errDisabled
		}
		c.reply.Body = encodeTopicList(h.Routes.TopicsFlagged(mask, want), "")
		return nil
	}
}

func encodeTopicList(topics []string, brokerAddr string) []byte {
	size := len(brokerAddr) + len(`{"brokerAddr":"","topicList":[]}`)
	for _, topic := range topics {
		size += len(topic) + len(`"",`)
	}
	body := append(make([]byte, 0, size), '{')
	if brokerAddr != "" {
		body = append(laxjson.AppendString(append(body, `"brokerAddr":`...), brokerAddr), ',')
	}
	return append(laxjson.AppendStrings(append(body, `"topicList":`...), topics), '}')
}
