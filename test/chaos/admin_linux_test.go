package chaos_test

import (
	"context"

	"namesrv.dev/operator/nameserver/protocol"
)

func (w *world) wipe(g *group, at ...host) {
	w.edit("wipe", g.name, readOnly, at, request(protocol.WipeWritePerm, "brokerName", g.name))
}

func (w *world) restore(g *group, at ...host) {
	w.edit("restore", g.name, writable, at, request(protocol.AddWritePerm, "brokerName", g.name))
}

func (w *world) put(key, value string, at ...host) {
	w.edit("put value", key, value, at, request(protocol.PutKVConfig, "namespace", "space", "key", key, "value", value))
}

func (w *world) remove(key string, at ...host) {
	w.edit("remove value", key, "", at, request(protocol.DeleteKVConfig, "namespace", "space", "key", key))
}

// edit writes to each replica in turn, as mqadmin does. No two groups, topics or keys share a name.
func (w *world) edit(kind, subject, value string, at []host, command *protocol.Command) {
	w.tell(kind, "%s %s at %v", subject, value, at)
	e := &edit{value: value, span: span{from: w.now()}, stored: command.Fields.Get("key") != ""}
	for _, r := range at {
		ctx, cancel := context.WithTimeout(w.ctx, patience)
		reply, err := w.call(ctx, r, command)
		cancel()
		if err == nil && reply.Code == protocol.Success {
			e.takers = append(e.takers, r)
		} else {
			w.tell("edit refused", "by %s", r)
		}
	}
	e.to = w.now()
	w.record(func() { w.edits[subject] = append(w.edits[subject], e) })
}

func (w *world) call(ctx context.Context, r host, command *protocol.Command) (*protocol.Command, error) {
	conn, err := w.dial(ctx, clients, r)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Call(ctx, command)
}
