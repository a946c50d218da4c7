package handler

import (
	"errors"
	"slices"
	"sync"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
)

// The bits of a topic's system flag.
const (
	unit    = 1
	unitSub = 2
)

var errDisabled = errors.New("disable")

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
	h.list(c, route.EveryTopic)
	return nil
}

func (h *Handler) listClusterTopics(c call) error {
	if !h.Config.Get().EnableTopicList {
		return errDisabled
	}
	f := h.fields(c)
	h.list(c, route.OfCluster(f.text("cluster")))
	return f.err
}

func (h *Handler) listSystemTopics(c call) error {
	topics, brokerAddr := h.Routes.SystemTopics()
	h.encodeTopicList(c, topics, brokerAddr)
	return nil
}

func listFlagged(mask, want int32) func(*Handler, call) error {
	return func(h *Handler, c call) error {
		if !h.Config.Get().EnableTopicList {
			return errDisabled
		}
		h.list(c, route.Flagged(mask, want))
		return nil
	}
}

var spareNames = sync.Pool{New: func() any { return new([]string) }}

func (h *Handler) list(c call, selection route.Selection) {
	names := spareNames.Get().(*[]string)
	defer spareNames.Put(names)
	*names = h.Routes.AppendTopics((*names)[:0], selection)
	h.encodeTopicList(c, *names, "")
}

func (h *Handler) encodeTopicList(c call, topics []string, brokerAddr string) {
	size := len(brokerAddr) + len(`{"brokerAddr":"","topicList":[]}`)
	for _, topic := range topics {
		size += len(topic) + len(`"",`)
	}
	body := append(c.conn.LargeBody(size), '{')
	if brokerAddr != "" {
		body = append(laxjson.AppendString(append(body, `"brokerAddr":`...), brokerAddr), ',')
	}
	body = append(body, `"topicList":[`...)
	for some := range slices.Chunk(topics, 1024) {
		h.listing.Yield()
		for _, topic := range some {
			body = append(laxjson.AppendString(body, topic), ',')
		}
	}
	c.reply.Body = append(laxjson.Close(body, ']'), '}')
}
