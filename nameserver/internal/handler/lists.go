package handler

import (
	"errors"
	"slices"

	"namesrv.dev/operator/nameserver/internal/laxjson"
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
	c.reply.Body = h.encodeTopicList(h.Routes.Topics(), "")
	return nil
}

func (h *Handler) listClusterTopics(c call) error {
	if !h.Config.Get().EnableTopicList {
		return errDisabled
	}
	f := h.fields(c)
	c.reply.Body = h.encodeTopicList(h.Routes.TopicsOfCluster(f.text("cluster")), "")
	return f.err
}

func (h *Handler) listSystemTopics(c call) error {
	c.reply.Body = h.encodeTopicList(h.Routes.SystemTopics())
	return nil
}

func listFlagged(mask, want int32) func(*Handler, call) error {
	return func(h *Handler, c call) error {
		if !h.Config.Get().EnableTopicList {
			return errDisabled
		}
		c.reply.Body = h.encodeTopicList(h.Routes.TopicsFlagged(mask, want), "")
		return nil
	}
}

func (h *Handler) encodeTopicList(topics []string, brokerAddr string) []byte {
	size := len(brokerAddr) + len(`{"brokerAddr":"","topicList":[]}`)
	for _, topic := range topics {
		size += len(topic) + len(`"",`)
	}
	body := append(make([]byte, 0, size), '{')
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
	return append(laxjson.Close(body, ']'), '}')
}
