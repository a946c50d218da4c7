package simulation

import (
	"slices"
	"time"
)

// edit is something an admin did, and who must know of it.
type edit struct {
	group, subject string
	writable       bool
	made           time.Time
	// known is since when each run of a replica has had it.
	known map[*replica]time.Time
}

type editFacts struct {
	// permissions has each group's last wipe or restore, until something happens that ends one in Java too.
	permissions map[string]*edit
	revised     map[string]time.Time
	deletions   []*edit
}

func newEditFacts() editFacts {
	return editFacts{permissions: map[string]*edit{}, revised: map[string]time.Time{}}
}

func (j *judge) newEdit(group, subject string, takers []*node) *edit {
	e := &edit{group: group, subject: subject, made: j.now, known: map[*replica]time.Time{}}
	for _, n := range takers {
		e.known[n.replica] = j.now
	}
	return e
}

func (j *judge) notePermission(group string, writable bool, takers []*node) {
	if len(takers) == 0 {
		return
	}
	e := j.newEdit(group, group, takers)
	e.writable, j.permissions[group] = writable, e
	// A new data version that is still on its way may end it.
	for _, p := range j.brokers {
		for _, n := range j.nodes {
			if m := j.heard[j.connOf(p, n)].last; p.lives() && p.name == group && n.replica != nil && j.since(j.revised[group]) < period+grace && (m == nil || m.broker.version != p.version) {
				delete(j.permissions, group)
			}
		}
	}
	if j.since(j.revised[group]) < time.Second {
		delete(j.permissions, group)
	}
}

func (j *judge) voidPermission(group string) {
	delete(j.permissions, group)
	j.revised[group] = j.now
}

func (j *judge) noteDeletion(group, topic string, takers []*node) {
	// No replica can tell a registration that was sent just before from one sent just after.
	for _, c := range j.conns {
		if slices.ContainsFunc(c.queue, func(m *message) bool { return j.since(m.sent) < time.Second && slices.Contains(m.topics, topic) }) {
			takers = nil
		}
	}
	j.deletions = append(j.deletions, j.newEdit(group, topic, takers))
}

func (j *judge) spreadEdits() {
	for _, name := range groupNames {
		if e := j.permissions[name]; e != nil {
			j.spread(e)
		}
	}
	for _, e := range j.deletions {
		j.spread(e)
	}
}

// spread gives an edit 2 s to reach a replica that is in touch, and 5 s to reach one that returns.
// It lives in memory, and with its group: a replica that has lost the group has lost the edit.
func (j *judge) spread(e *edit) {
	for _, n := range j.nodes {
		if n.runs() && !n.replica.has(e.group) {
			delete(e.known, n.replica)
			continue
		}
		tells := func(peer *node) bool {
			known, knows := e.known[peer.replica]
			return knows && j.since(known) >= 2*time.Second && j.polls(n, peer, newsTime)
		}
		if _, knows := e.known[n.replica]; !knows && n.serves() && slices.ContainsFunc(j.nodes, tells) {
			j.counts["edit spreads"]++
			e.known[n.replica] = j.now
		}
	}
}

func (j *judge) judgeEdits(n *node) {
	for _, e := range j.deletions {
		if _, knows := e.known[n.replica]; knows && n.replica.has(e.subject) {
			j.blame(n, "routes a deleted topic", e.subject)
		}
	}
	for _, name := range groupNames {
		e, master := j.permissions[name], j.masterOf(name)
		if e == nil {
			continue
		}
		_, knows := e.known[n.replica]
		switch isMasterRouted := master != nil && has(j.views[n].members, master.addr); {
		case !knows, name == "acting" && !isMasterRouted:
		case n.replica.isWritable(name) == e.writable:
			j.counts["answer that bears out a wipe or restore"]++
		case master == nil:
			j.blame(n, "loses a wipe or restore with the master", name)
		default:
			j.blame(n, "lacks a wipe or restore", name)
		}
	}
}

func (j *judge) masterOf(name string) *process {
	if i := slices.IndexFunc(j.brokers, func(p *process) bool { return p.lives() && p.name == name && p.id == 0 }); i >= 0 {
		return j.brokers[i]
	}
	return nil
}
