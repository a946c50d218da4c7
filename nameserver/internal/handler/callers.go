package handler

import (
	"encoding/json"
	"fmt"

	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/internal/insight"
)

func (h *Handler) noteCaller(c call, checked caller) {
	if c.conn.Line == nil {
		c.conn.Line = h.Callers.Open(c.conn.Peer(), c.conn.IsTLS())
	}
	c.conn.Line.Hear(c.request, c.conn.Arrived(), func() (string, auth.Signing) {
		if checked.accessKey != "" && checked.objection == nil {
			return checked.accessKey, auth.Valid // which spares a second pass over a registration
		}
		return h.Guard.SigningOf(c.request)
	})
}

func (h *Handler) inspect(c call) (err error) {
	var question insight.Question
	if err := json.Unmarshal(c.request.Body, &question); err != nil {
		return fmt.Errorf("the body is no question: %w", err)
	}
	c.reply.Body, err = json.Marshal(h.Desk.Ask(c.ctx, question))
	return err
}
