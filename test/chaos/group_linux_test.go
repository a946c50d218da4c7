package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

// group is a master and its slave, which copies the master's topics and data version at once.
type group struct {
	name    string
	acting  bool
	topics  []string
	version protocol.DataVersion
	members map[int64]*broker
	started int
	// ownVersions has the slave keep a data version of its own instead, as our Registrar does.
	ownVersions bool
	// filterServers are the master's.
	filterServers []string
}

// addGroup starts a master and perhaps a slave, and waits until all replicas route them.
func (w *world) addGroup(g group, size int64) *group {
	g.topics, g.members = append(g.topics, "orders", "payments"), map[int64]*broker{}
	w.groups[g.name] = &g
	w.record(func() { w.bump(&g) })
	for id := range size {
		w.startBroker(&g, id, g.newAddress())
	}
	w.everywhere(patience, members, Equal(w.liveMembers()))
	return &g
}

// newAddress is only ever a name in a route: nothing listens there.
func (g *group) newAddress() string {
	g.started++
	return fmt.Sprintf("%s%d.invalid:10911", g.name, g.started)
}

func (g *group) lease() time.Duration {
	if g.acting {
		return shortLease
	}
	return lease
}

func (w *world) bump(g *group) {
	g.version.Counter, g.version.Timestamp = g.version.Counter+1, time.Now().UnixMilli()
	w.changed[g.name] = append(w.changed[g.name], w.now())
}

// move restarts a broker at a new address.
func (w *world) move(g *group, id int64) {
	w.die(g.members[id])
	w.startBroker(g, id, g.newAddress())
}

func (w *world) swapRoles(g *group) {
	w.tell("swap roles", "%s", g.name)
	master, slave := g.members[0], g.members[1]
	w.record(func() {
		g.version.StateVersion++
		w.bump(g)
		master.seat.to, slave.seat.to = w.now(), w.now()
		w.seatBroker(slave, 0)
		w.seatBroker(master, 1)
	})
	slave.register()
	master.register()
}

// createTopic registers the new topic alone, under a new data version.
func (w *world) createTopic(g *group, name string) {
	w.tell("create topic", "%s on %s", name, g.name)
	w.record(func() {
		g.topics = append(g.topics, name)
		w.bump(g)
		w.topics[name] = &topic{group: g.name, span: span{w.now(), never}}
	})
	g.members[0].register(name)
}

// deleteTopic does as mqadmin does: the broker forgets the topic and tells nobody, and the name servers are told.
func (w *world) deleteTopic(g *group, name string, at ...host) {
	w.record(func() {
		g.topics = slices.DeleteFunc(g.topics, func(t string) bool { return t == name })
		w.bump(g)
		w.topics[name].to = w.now()
	})
	w.edit("delete topic", name, "", at, request(protocol.DeleteTopic, "topic", name, "clusterName", cluster))
}

// liveMembers is the right answer to members.
func (w *world) liveMembers() string {
	var all []string
	for _, g := range w.groups {
		for _, b := range g.members {
			all = append(all, b.seat.String())
		}
	}
	return list(all)
}

// liveTopics is the right answer to topics, while every group has a master.
func (w *world) liveTopics() string {
	var all []string
	for g := range maps.Values(w.groups) {
		all = append(all, g.topics...)
	}
	return list(all)
}

func list(items []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), " ")
}
