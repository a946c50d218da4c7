package handler

import (
	"strconv"

	"namesrv.dev/operator/nameserver/protocol"
)

func (h *Handler) wipeWritePerm(c call) error {
	return h.editPerm(c, h.Replica.WipeWritePerm, "wipeTopicCount")
}

func (h *Handler) addWritePerm(c call) error {
	return h.editPerm(c, h.Replica.AddWritePerm, "addTopicCount")
}

func (h *Handler) editPerm(c call, edit func(brokerName string) int, countField string) error {
	f := h.fields(c)
	if name := f.name("brokerName"); f.err == nil {
		c.reply.Fields.Set(countField, strconv.Itoa(edit(name)))
	}
	return f.err
}

func (h *Handler) deleteTopic(c call) error {
	f := h.fields(c)
	if topic := f.name("topic"); f.err == nil {
		h.Replica.DeleteTopic(topic, f.Get("clusterName"))
	}
	return f.err
}

func (h *Handler) registerTopic(c call) error {
	f := h.fields(c)
	topic := f.name("topic")
	if f.err != nil || len(c.request.Body) == 0 {
		return f.err
	}
	route, err := protocol.DecodeRoute(c.request.Body)
	if err != nil {
		return err
	}
	return h.Replica.PutTopic(topic, route.Queues)
}

func (h *Handler) getConfig(c call) error {
	c.reply.Body = append(c.reply.Body, h.Config.Get().String()...)
	return nil
}

func (h *Handler) updateConfig(c call) error {
	applied, err := h.Config.Update(c.request.Body)
	c.request.Fields.Set("changes", applied) // for the audit line, which must not quote the body
	if err != nil {
		return err
	}
	if h.Config.Get().ConfigStorePath == "" {
		c.reply.Remark = "the update lasts until the next restart: there is no config file to keep it in"
	}
	return nil
}
