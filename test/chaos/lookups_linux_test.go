package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// question is something that clients ask. Its answer is a sorted list of words.
type question string

const (
	members   question = "members"   // a/0=a1.invalid:10911
	route     question = "route"     // of "orders": the same, with a=writable or a=read-only
	topics    question = "topics"    // orders
	values    question = "values"    // key=value
	readiness question = "readiness" // 200

	writable, readOnly = "writable", "read-only"
	ready, unready     = "200", "503"

	lookupTimeout = 1500 * time.Millisecond
)

var requests = map[question]*protocol.Command{
	members: request(protocol.GetClusterInfo),
	route:   request(protocol.GetRoute, "topic", "orders"),
	topics:  request(protocol.GetAllTopics),
	values:  request(protocol.GetKVList, "namespace", "space"),
}

// asking returns a function that asks once, as a new client does.
func (w *world) asking(r host, q question) func() (string, error) {
	return func() (string, error) {
		if q == readiness {
			status, _, err := w.get(r, "/readyz")
			return fmt.Sprint(status), err
		}
		ctx, cancel := context.WithTimeout(w.ctx, lookupTimeout)
		defer cancel()
		reply, err := w.call(ctx, r, requests[q])
		if err != nil {
			return "", err
		}
		return q.read(reply)
	}
}

// watch asks a replica every question over and over, and keeps the answers for the model.
func (w *world) watch(r host) {
	keep := func(q question, ask func() (string, error)) {
		asked := w.now()
		text, err := ask()
		w.record(func() { w.answers = append(w.answers, answer{span{asked, w.now()}, r, q, text, err}) })
	}
	w.every(w.ctx, time.Second, func() { keep(readiness, w.asking(r, readiness)) })
	var conn *client.Conn
	w.every(w.ctx, 200*time.Millisecond, func() {
		for _, q := range []question{members, route, topics, values} {
			keep(q, func() (text string, err error) {
				ctx, cancel := context.WithTimeout(w.ctx, lookupTimeout)
				defer cancel()
				if conn == nil {
					if conn, err = w.dial(ctx, clients, r); err != nil {
						return "", err
					}
				}
				reply, err := conn.Call(ctx, requests[q])
				if err != nil {
					conn.Close()
					conn = nil
					return "", err
				}
				return q.read(reply)
			})
		}
	})
}

// answersSince returns a replica's answers to a question, without repeats.
func (w *world) answersSince(since time.Duration, r host, q question) (texts []string) {
	w.record(func() {
		for _, a := range w.answers {
			if a.from >= since && a.replica == r && a.question == q && a.err == nil {
				texts = append(texts, a.text)
			}
		}
	})
	return slices.Compact(texts)
}

func (q question) read(reply *protocol.Command) (string, error) {
	if reply.Code == protocol.TopicNotExist || reply.Code == protocol.QueryNotFound {
		return "", nil
	}
	if reply.Code != protocol.Success {
		return "", &client.ReplyError{Code: reply.Code, Remark: reply.Remark}
	}
	switch q {
	case members:
		info, err := protocol.DecodeClusterInfo(reply.Body)
		return list(seatsOf(slices.Collect(maps.Values(info.Brokers)))), err
	case route:
		found, err := protocol.DecodeRoute(reply.Body)
		words := seatsOf(found.Brokers)
		for _, queues := range found.Queues {
			words = append(words, queues.BrokerName+"="+map[bool]string{true: writable, false: readOnly}[queues.Perm&protocol.PermWrite != 0])
		}
		return list(words), err
	case topics:
		found, err := protocol.DecodeTopicList(reply.Body)
		return list(found.Topics), err
	}
	table, err := protocol.DecodeKVTable(reply.Body)
	var words []string
	for key, value := range table {
		words = append(words, key+"="+value)
	}
	return list(words), err
}

func seatsOf(groups []protocol.BrokerGroup) (words []string) {
	for _, g := range groups {
		for id, address := range g.Addresses {
			words = append(words, (&seat{group: g.Name, id: id, address: address}).String())
		}
	}
	return words
}

type answer struct {
	span
	replica  host
	question question
	text     string
	err      error
}

func (a answer) has(word string) bool { return slices.Contains(strings.Fields(a.text), word) }

// value returns what follows "key=", or nothing.
func (a answer) value(key string) string {
	for word := range strings.FieldsSeq(a.text) {
		if value, found := strings.CutPrefix(word, key+"="); found {
			return value
		}
	}
	return ""
}

func (a answer) timedOut() bool { return errors.Is(a.err, context.DeadlineExceeded) }

func (a answer) String() string {
	if a.err != nil {
		return fmt.Sprintf("%s gave no %s", a.replica, a.question)
	}
	return fmt.Sprintf("%s gave the %s [%.300s]", a.replica, a.question, a.text)
}
