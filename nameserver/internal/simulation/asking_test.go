package simulation

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/protocol"
)

const askInterval = 2 * time.Second

type listing = membership.Listing

// question is one call to a broker. Its outcome is fixed when it arrives, and may be out of date when it returns.
type question struct {
	listing
	asked, returns time.Time
	answer         *message
	absent         bool
}

// inquiry is one run of a replica's share in the roster, and its calls to brokers.
type inquiry struct {
	listed    map[string]listing
	knowsAll  bool
	questions map[string]*question
}

func (w *world) recall(n *node) {
	n.inquiry = inquiry{listed: map[string]listing{}, knowsAll: w.roster != nil, questions: map[string]*question{}}
	maps.Copy(n.listed, w.roster)
	n.replica.Recall(slices.SortedFunc(maps.Values(w.roster), listing.Compare), n.knowsAll)
}

// keepRoster is for one that the replicas share: each stores its own changes, and whatever it lists that is missing.
func (w *world) keepRoster(n *node) {
	listings, complete := n.replica.Roster()
	before := n.listed
	if n.listed = maps.Clone(before); complete {
		clear(n.listed)
	}
	for _, l := range listings {
		n.listed[l.Addr] = l
	}
	if n.knowsAll = n.knowsAll || complete && w.hadBrokers; !n.knowsAll {
		return
	}
	if w.roster == nil {
		w.roster = map[string]listing{}
	}
	maps.DeleteFunc(w.roster, func(addr string, _ listing) bool { return before[addr].Addr != "" && n.listed[addr].Addr == "" })
	for addr, l := range n.listed {
		if w.roster[addr].Addr == "" || !reflect.DeepEqual(l, before[addr]) {
			w.roster[addr] = l
		}
	}
}

func (w *world) askBrokers(n *node) {
	for _, l := range n.replica.Questions() {
		if q := n.questions[l.Addr]; q == nil || w.now.Sub(q.asked) >= askInterval {
			n.questions[l.Addr] = w.ask(n, l)
		}
	}
	due := slices.SortedFunc(maps.Values(n.questions), func(a, b *question) int { return a.Compare(b.listing) })
	for _, q := range due {
		switch {
		case w.now.Before(q.returns):
			continue
		case q.absent:
			w.counts["refusal"]++
			n.replica.TakeAbsence(q.listing, q.asked)
		case q.answer != nil:
			w.counts["broker answers"]++
			n.replica.takeAnswer(q.answer, q.asked)
		}
		q.absent, q.answer = false, nil
	}
}

func (w *world) ask(n *node, l listing) *question {
	q := &question{listing: l, asked: w.clock(), returns: w.now.Add(w.upTo(2 * step))}
	switch p := w.lastAt(l.Addr); {
	case n.deaf, p.death == hung, p.lives() && p.name == w.secretive:
		w.counts["question unanswered"]++
	case p.lives():
		q.answer = &message{broker: p.broker, topics: slices.Sorted(maps.Keys(p.topics))}
	default:
		q.absent = true
	}
	return q
}

func (r *replica) takeAnswer(m *message, asked time.Time) {
	answer := &membership.Answer{Broker: m.broker.described(), MayLead: true, Asked: asked}
	version := answer.Version
	answer.Version = protocol.DataVersion{}
	if errors.Is(r.TakeAnswer(answer), membership.ErrTopicsNeeded) {
		answer.Version, answer.Topics = version, new(tableOf(m.topics))
		_ = r.TakeAnswer(answer) // the limits are far away
	}
}
