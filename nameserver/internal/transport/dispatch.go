package transport

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// How many requests may wait in Later.
const (
	maxDeferredPerConn = 256
	maxDeferred        = 2048
)

func (c *Conn) handle(batch *batch, frame []byte) error {
	request, reply := &batch.request, &batch.reply
	if err := request.Decode(frame); err != nil {
		return refusal{err, BadFrame}
	}
	c.proven = true
	if request.IsReply() {
		return nil
	}

	startReply(reply, request, batch.body)
	c.batch, c.postponed, c.began = batch, false, batch.clock
	c.callHandler(request, reply)
	c.batch, batch.clock = nil, c.server.now()
	if !c.postponed {
		c.answer(batch, request, reply, batch.clock-c.began)
	}
	return nil
}

func startReply(reply, request *protocol.Command, body []byte) {
	*reply = protocol.Command{
		Encoding: request.Encoding,
		Language: protocol.LanguageJava,
		Version:  protocol.CurrentVersion,
		Opaque:   request.Opaque,
		Flag:     protocol.FlagReply,
		Body:     body[:0],
	}
}

func (c *Conn) callHandler(request, reply *protocol.Command) {
	defer c.survivePanic(request, reply)
	c.server.handler.Handle(c, request, reply)
}

func (c *Conn) survivePanic(request, reply *protocol.Command) {
	if cause := recover(); cause != nil {
		c.Refuse(Panicked, fmt.Errorf("request %d: %v\n%s", request.Code, cause, debug.Stack()))
		Fail(reply, protocol.SystemError, "internal error; see the name server's log")
	}
}

// Fail turns reply into an error, whatever it held.
func Fail(reply *protocol.Command, code protocol.Code, remark string) {
	reply.Code, reply.Remark, reply.Fields, reply.Body = code, remark, nil, nil
}

func (c *Conn) answer(batch *batch, request, reply *protocol.Command, took time.Duration) {
	if !request.IsOneWay() {
		c.queue(batch, reply)
	}
	if observer := c.server.options.Observer; observer != nil {
		observer.Served(request.Code, reply.Code, took)
	}
}

// Later has work fill in the reply on a goroutine of its own, while the connection goes on to its
// next request. Only Handle may call it. Work gets copies of both commands, which it may keep.
// If too many requests wait already, Later makes the reply SystemBusy and returns false.
func (c *Conn) Later(request, reply *protocol.Command, work func(ctx context.Context, request, reply *protocol.Command)) bool {
	s, size := c.server, sizeOf(request)
	if c.deferred.Load() >= maxDeferredPerConn || s.deferred.Load() >= maxDeferred || !s.hasRoomFor(size) {
		c.refuseBusy(reply, errors.New("too many requests are waiting"))
		return false
	}
	c.postponed = true
	c.countDeferred(1, size)
	request, reply = request.Clone(), reply.Clone()
	began := s.now()
	c.later.Go(func() {
		defer c.countDeferred(-1, -size)
		func() {
			defer c.survivePanic(request, reply)
			work(c.ctx, request, reply)
		}()
		batch := newBatch(s.now())
		defer batch.release()
		c.answer(batch, request, reply, batch.clock-began)
		c.flush(batch)
	})
	return true
}

func (c *Conn) countDeferred(requests int32, bytes int) {
	c.deferred.Add(requests)
	c.server.deferred.Add(requests)
	c.server.unsent.Add(int64(bytes))
}

func sizeOf(command *protocol.Command) int {
	size := len(command.Remark) + len(command.Body)
	for _, field := range command.Fields {
		size += len(field.Key) + len(field.Value)
	}
	return size
}

func (c *Conn) refuseBusy(reply *protocol.Command, cause error) {
	c.Refuse(Overloaded, cause)
	Fail(reply, protocol.SystemBusy, "[OVERLOAD]system busy: "+cause.Error())
}
