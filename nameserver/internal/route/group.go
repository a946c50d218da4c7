package route

import (
	"slices"
	"unique"

	"namesrv.dev/operator/nameserver/protocol"
)

// Member is a broker as routes show it.
type Member struct {
	Cluster       string
	ID            int64
	Addr          string
	FilterServers []string
}

// Group is a master and its slaves. They share a name, and one set of topics.
type Group struct {
	Name         string
	Zone         string
	ActingMaster bool
	Members      []Member // by id
}

type group struct {
	name         string
	cluster      string // of its first member
	zone         string
	actingMaster bool
	members      []Member // by id; never empty
	encoded      encodedGroup
	drain        Drain

	topics   []topicID
	mappings map[string]*mapping
	digest   uint64 // of topics and mappings, whatever order they came in
}

// leader is the member with the lowest id: the master, if there is one.
func (g *group) leader() Member { return g.members[0] }

func (g *group) hasMaster() bool { return g.leader().ID == protocol.MasterID }

// tally keeps the digest in step as a value comes (+1) or goes (-1).
func (g *group) tally(nameHash, valueHash uint64, sign int) {
	g.digest += uint64(sign) * (nameHash | 1) * (valueHash | 1)
}

// retally keeps it in step with a topic's change of shape.
func (g *group) retally(t *topic, before, after unique.Handle[shape]) {
	if before != noShape {
		g.tally(t.hash, before.Value().hash, -1)
	}
	if after != noShape {
		g.tally(t.hash, after.Value().hash, +1)
	}
}

// SetGroup adds a group, or replaces its members. It must have some.
func (t *Table) SetGroup(to Group) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.groups[to.Name]
	if g == nil {
		g = &group{name: to.Name, cluster: to.Members[0].Cluster, drain: t.drains[to.Name]}
		t.absentees = slices.DeleteFunc(t.absentees, func(a absentee) bool { return a.name == to.Name })
		t.groups[to.Name] = g
	}
	g.zone, g.actingMaster, g.members = to.Zone, to.ActingMaster, slices.Clone(to.Members)
	g.encode()
}

// RemoveGroup removes a group that is in the table, with its topics.
func (t *Table) RemoveGroup(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.groups[name]
	if g.drain.KeepsRoute {
		t.keepAbsent(g)
	}
	t.rewrite(g, func(*topic, *group) Setting { return Setting{} })
	g.topics = nil
	delete(t.groups, name)
}

// Summary sums up a group. Tables that give the same routes have the same summaries.
type Summary struct {
	Topics        int
	TopicsDigest  uint64
	MembersDigest uint64
}

// Summary returns that of a group that is in the table.
func (t *Table) Summary(name string) Summary {
	t.mu.RLock()
	defer t.mu.RUnlock()
	g := t.groups[name]
	return Summary{len(g.topics), g.digest, g.encoded.digest}
}
