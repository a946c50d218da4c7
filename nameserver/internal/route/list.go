package route

import (
	"maps"
	"slices"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/yield"
)

// AppendClusterInfo appends the reply to GetClusterInfo.
func (t *Table) AppendClusterInfo(dst []byte) []byte {
	t.mu.RLock()
	defer t.mu.RUnlock()
	dst = append(dst, `{"brokerAddrTable":{`...)
	for _, g := range t.sortedGroups() {
		dst = append(append(laxjson.AppendString(dst, g.name), ':'), g.encoded.brokerData[Legacy]...)
	}
	dst = append(laxjson.Close(dst, '}'), `,"clusterAddrTable":{`...)
	clusters := t.clusters()
	for _, cluster := range slices.Sorted(maps.Keys(clusters)) {
		dst = append(laxjson.AppendString(dst, cluster), ':')
		dst = append(laxjson.AppendStrings(dst, clusters[cluster]), ',')
	}
	return append(laxjson.Close(dst, '}'), '}')
}

// AppendMemberGroup appends the reply to GetMemberGroup, which echoes both names.
func (t *Table) AppendMemberGroup(dst []byte, cluster, name string) []byte {
	t.mu.RLock()
	defer t.mu.RUnlock()
	dst = append(dst, `{"brokerMemberGroup":{"brokerAddrs":`...)
	if g := t.groups[name]; g != nil {
		dst = g.appendAddresses(dst, Legacy, g.leader().ID)
	} else {
		dst = append(dst, "{}"...)
	}
	dst = laxjson.AppendString(append(dst, `,"brokerName":`...), name)
	return append(laxjson.AppendString(append(dst, `,"cluster":`...), cluster), "}}"...)
}

func (t *Table) sortedGroups() []*group {
	groups := make([]*group, 0, len(t.groups))
	for _, name := range slices.Sorted(maps.Keys(t.groups)) {
		groups = append(groups, t.groups[name])
	}
	return groups
}

// clusters lists the broker names of each cluster.
func (t *Table) clusters() map[string][]string {
	clusters := map[string][]string{}
	for _, g := range t.sortedGroups() {
		for _, cluster := range g.clusters() {
			clusters[cluster] = append(clusters[cluster], g.name)
		}
	}
	return clusters
}

// clusters is more than one only if members disagree, since broker names are not scoped by cluster.
func (g *group) clusters() []string {
	clusters := []string{g.cluster}
	for _, m := range g.members {
		if !slices.Contains(clusters, m.Cluster) {
			clusters = append(clusters, m.Cluster)
		}
	}
	return clusters
}

func (g *group) isIn(cluster string) bool {
	return g.cluster == cluster || slices.ContainsFunc(g.members, func(m Member) bool { return m.Cluster == cluster })
}

// Topics returns the name of every topic, in no order.
func (t *Table) Topics() []string { return t.AppendTopics(nil, EveryTopic) }

// Selection picks topics by where they are.
type Selection func([]entry) bool

// EveryTopic is a Selection.
func EveryTopic([]entry) bool { return true }

// Flagged selects the topics whose system flag, under mask, is want.
func Flagged(mask, want int32) Selection {
	return func(entries []entry) bool { return entries[0].shape.Value().Queues.SysFlag&mask == want }
}

// OfCluster selects the topics that any of a cluster's brokers holds.
func OfCluster(cluster string) Selection {
	return func(entries []entry) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.group.isIn(cluster) })
	}
}

// AppendTopics lets lookups and the writer in as it goes. So a topic that comes or goes meanwhile may be missing, or listed twice.
func (t *Table) AppendTopics(names []string, matches Selection) []string {
	names = slices.Grow(names, t.TopicCount()) // made without the lock: it can be megabytes
	t.mu.RLock()
	defer t.mu.RUnlock()
	var pacer yield.Pacer
	for id := 0; id < len(t.topics.byID); id++ {
		if topic := t.topics.byID[id]; topic != nil && matches(topic.placement.entries) {
			names = append(names, topic.name)
		}
		if (id+1)%topicsBetweenLookups == 0 {
			pacer.YieldWith(t.mu.RLocker())
		}
	}
	return names
}

// TopicCount returns how many topics have a route.
func (t *Table) TopicCount() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.topics.byName)
}

// SystemTopics returns the topics named after clusters and brokers, and a broker to ask for the rest.
func (t *Table) SystemTopics() (names []string, brokerAddr string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for cluster, brokers := range t.clusters() {
		names = append(append(names, cluster), brokers...)
	}
	if groups := t.sortedGroups(); len(groups) > 0 {
		brokerAddr = groups[0].leader().Addr
	}
	slices.Sort(names)
	return slices.Compact(names), brokerAddr
}
