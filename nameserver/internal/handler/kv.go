package handler

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

func (h *Handler) putKV(c call) error {
	f := h.fields(c)
	namespace, key := f.kvKey()
	value := f.text("value")
	if f.err != nil {
		return f.err
	}
	return h.KV.Put(c.ctx, namespace, key, value)
}

func (h *Handler) deleteKV(c call) error {
	f := h.fields(c)
	namespace, key := f.kvKey()
	if f.err != nil {
		return f.err
	}
	return h.KV.Delete(c.ctx, namespace, key)
}

func (h *Handler) getKV(c call) error {
	f := h.fields(c)
	namespace, key := f.kvKey()
	if value, found := h.KV.Get(namespace, key); found {
		c.reply.Fields.Set("value", value)
	} else {
		transport.Fail(c.reply, protocol.QueryNotFound, fmt.Sprintf("No config item, Namespace: %s Key: %s", namespace, key))
	}
	return f.err
}

func (h *Handler) listKV(c call) error {
	f := h.fields(c)
	namespace := f.text("namespace")
	if table, found := h.KV.Namespace(namespace); found {
		c.reply.Body = appendKVTable(c.reply.Body, table)
	} else {
		transport.Fail(c.reply, protocol.QueryNotFound, "No config item, Namespace: "+namespace)
	}
	return f.err
}

func (h *Handler) exportKV(c call) error {
	backup, inDoubt := h.KV.Export()
	c.reply.Body = backup.Encode()
	if inDoubt {
		c.reply.Remark = "this replica cannot follow its ConfigMap, so its table may be out of date"
	}
	return nil
}

func (h *Handler) importKV(c call) (err error) {
	entries := 0
	switch mode := c.request.Fields.Get(request.ImportMode); mode {
	case request.ImportMerge, request.ImportReplace:
		entries, err = h.KV.Import(c.ctx, c.request.Body, mode == request.ImportReplace)
	default:
		err = fmt.Errorf("the field %s is %.40q, and not %s or %s", request.ImportMode, mode, request.ImportMerge, request.ImportReplace)
	}
	c.request.Fields.Set("entries", strconv.Itoa(entries)) // for the audit line
	return err
}

// kvKey takes whatever a Java server may have stored: only the table's size is limited.
func (f *fields) kvKey() (namespace, key string) { return f.text("namespace"), f.text("key") }

func appendKVTable(dst []byte, table map[string]string) []byte {
	dst = append(dst, `{"table":{`...)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		dst = append(laxjson.AppendString(dst, key), ':')
		dst = append(laxjson.AppendString(dst, table[key]), ',')
	}
	return append(laxjson.Close(dst, '}'), '}')
}
