package route

import (
	"maps"
	"slices"

	"namesrv.dev/operator/nameserver/internal/laxjson"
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

func (g *group) isIn(cluster string) bool { return slices.Contains(g.clusters(), cluster) }

// Topics returns the name of every topic, in no order.
func (t *Table) Topics() []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.AppendSeq(make([]string, 0, len(t.topics.byName)), maps.Keys(t.topics.byName))
}

// TopicCount returns how many topics have a route.
func (t *Table) TopicCount() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.topics.byName)
}

// TopicsFlagged returns the topics whose system flag, under mask, is want.
func (t *Table) TopicsFlagged(mask, want int32) (names []string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for name, topic := range t.topics.byName {
		if topic.entries[0].shape.Value().Queues.SysFlag&mask == want {
			names = append(names, name)
		}
	}
	return names
}

// TopicsOfCluster returns the topics that any of a cluster's brokers holds.
func (t *Table) TopicsOfCluster(cluster string) (names []string) {
	t.mu.Lock() // to mark the topics seen
	defer t.mu.Unlock()
	pass := t.topics.newPass()
	for _, g := range t.groups {
		if !g.isIn(cluster) {
			continue
		}
		for _, topic := range g.topics {
			if topic.listedBy != pass {
				topic.listedBy, names = pass, append(names, topic.name)
			}
		}
	}
	return names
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
