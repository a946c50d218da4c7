package gateway

import (
	"bytes"
	"slices"
	"strconv"

	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// translator returns a broker's outside address, or "" to leave the broker out. A listing may lack its seat.
type translator func(listing) string

// rewrites has the replies that hold brokers' addresses. Whatever else is in them is copied as it stands.
var rewrites = map[protocol.Code]func(body []byte, outside translator) ([]byte, error){
	protocol.GetRoute:        rewriteRoute,
	protocol.GetClusterInfo:  rewriteClusterInfo,
	protocol.GetSystemTopics: rewriteSystemTopics,
}

// rewriter copies one body. A group with no outside address goes altogether, since clients fail on an empty one.
type rewriter struct {
	outside translator
	kept    map[string]bool
	err     error
}

func rewriteRoute(body []byte, outside translator) ([]byte, error) {
	w := &rewriter{outside: outside, kept: map[string]bool{}}
	var hasGroups bool
	body = w.member(body, "brokerDatas", func(groups []byte) []byte {
		return w.array(groups, func(group []byte) []byte {
			hasGroups = true
			return w.group(group)
		})
	})
	body = w.object(body, func(key string, value []byte) []byte {
		switch key {
		case "filterServerTable": // filter servers are not relayed
			return []byte("{}")
		case "queueDatas":
			return w.array(value, func(queues []byte) []byte { return w.ifKept(w.text(queues, "brokerName"), queues) })
		}
		return value
	})
	if w.err == nil && hasGroups && len(w.kept) == 0 {
		return nil, errNoWayIn
	}
	return body, w.err
}

func rewriteClusterInfo(body []byte, outside translator) ([]byte, error) {
	w := &rewriter{outside: outside, kept: map[string]bool{}}
	body = w.member(body, "brokerAddrTable", func(groups []byte) []byte {
		return w.object(groups, func(_ string, group []byte) []byte { return w.group(group) })
	})
	body = w.member(body, "clusterAddrTable", func(clusters []byte) []byte {
		return w.object(clusters, func(_ string, names []byte) []byte {
			return laxjson.AppendStrings(nil, slices.DeleteFunc(read(names).Texts(), func(name string) bool { return !w.kept[name] }))
		})
	})
	return body, w.err
}

func rewriteSystemTopics(body []byte, outside translator) ([]byte, error) {
	w := &rewriter{}
	body = w.member(body, "brokerAddr", func(address []byte) []byte { return quoted(outside(listing{address: read(address).Text()})) })
	return body, w.err
}

// group keeps the ids bare or quoted as they came: the Go client reads only the one, and strict parsers only the other.
func (w *rewriter) group(group []byte) []byte {
	name := w.text(group, "brokerName")
	return w.ifKept(name, w.member(group, "brokerAddrs", func(addresses []byte) []byte {
		isQuoted := bytes.HasPrefix(bytes.TrimLeft(addresses, "{ \t\r\n"), []byte(`"`))
		r, rewritten := read(addresses), []byte("{")
		for key := range r.Object() {
			id := r.ParseInt(key, 64)
			if address := quoted(w.outside(listing{ports.Seat{Name: name, ID: id}, r.Text()})); address != nil {
				if key = strconv.AppendInt(nil, id, 10); isQuoted {
					key = quoted(string(key))
				}
				w.kept[name], rewritten = true, slices.Concat(rewritten, key, []byte(":"), address, []byte(","))
			}
		}
		w.end(r)
		return laxjson.Close(rewritten, '}')
	}))
}

func (w *rewriter) ifKept(group string, value []byte) []byte {
	if !w.kept[group] {
		return nil
	}
	return value
}

// object copies an object with each value as change returns it. It leaves out those for which that is nil, as array does.
func (w *rewriter) object(object []byte, change func(key string, value []byte) []byte) []byte {
	r, changed := read(object), append(make([]byte, 0, len(object)), '{')
	for key := range r.Object() {
		if value := change(string(key), r.Raw()); value != nil {
			changed = append(append(append(laxjson.AppendString(changed, string(key)), ':'), value...), ',')
		}
	}
	w.end(r)
	return laxjson.Close(changed, '}')
}

func (w *rewriter) array(array []byte, change func(element []byte) []byte) []byte {
	r, changed := read(array), append(make([]byte, 0, len(array)), '[')
	for range r.Array() {
		if element := change(r.Raw()); element != nil {
			changed = append(append(changed, element...), ',')
		}
	}
	w.end(r)
	return laxjson.Close(changed, ']')
}

func (w *rewriter) member(object []byte, name string, change func(value []byte) []byte) []byte {
	return w.object(object, func(key string, value []byte) []byte {
		if key == name {
			return change(value)
		}
		return value
	})
}

func (w *rewriter) text(object []byte, name string) (text string) {
	r := read(object)
	for key := range r.Object() {
		if string(key) == name {
			text = r.Text()
		}
	}
	w.end(r)
	return text
}

func (w *rewriter) end(r *laxjson.Reader) {
	if w.err == nil {
		w.err = r.End()
	}
}

func read(value []byte) *laxjson.Reader { return laxjson.NewReader(value, laxjson.DefaultDepth) }

func quoted(text string) []byte {
	if text == "" {
		return nil
	}
	return laxjson.AppendString(nil, text)
}
