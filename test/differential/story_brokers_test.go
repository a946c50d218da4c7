package differential_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

var (
	clusters = []string{"east", "west"}
	groups   = []string{"broker-a", "broker-b", "代理/c"}
	zones    = []string{"", "z1", "Z1", "z2"}
	// sysFlags lists the topics. A topic's flag is the same on every broker, because the unit
	// lists look at an arbitrary one.
	sysFlags = map[string]int32{
		"orders": 0, "%RETRY%billing": 0, "订单|\"a\\b/": 0, "rmq_sys_SYNC_BROKER_MEMBER_broker-a": 0,
		"unit": 1, "unit-sub": 2, "unit-both": 3,
	}
	topics = slices.Sorted(maps.Keys(sysFlags))
)

// member is a broker in a story.
type member struct {
	*broker
	link link
	// accepted is the version of its last registration that was not refused.
	accepted protocol.DataVersion
	// displaced is true once another address has taken its id, until it registers again.
	displaced bool
}

func (s *story) newMember(cluster, group string, id int64) *member {
	m := &member{broker: newBroker(cluster, group, id), link: dialBoth()}
	m.release = pick(s, v3_0_10, v4_9_7, protocol.V5_0_0, protocol.CurrentVersion, protocol.CurrentVersion, protocol.CurrentVersion)
	m.compress = m.release >= protocol.V3_0_11 && s.oneIn(4)
	if m.release >= protocol.V5_0_0 {
		m.zone, m.actingMaster = pick(s, zones...), !s.oneIn(3)
	}
	for range s.rng.IntN(8) {
		s.inventTopic(m)
	}
	return m
}

func (s *story) inventTopic(m *member) protocol.TopicConfig {
	name := pick(s, topics...)
	for m.compress && sysFlags[name] != 0 { // the compressed form has no place for the flag
		name = pick(s, topics...)
	}
	m.topics[name] = s.randomTopic(name)
	m.version.Counter++
	return m.topics[name]
}

func (s *story) randomTopic(name string) protocol.TopicConfig {
	return protocol.TopicConfig{
		Name: name, SysFlag: sysFlags[name], ReadQueues: s.rng.Int32N(9), WriteQueues: s.rng.Int32N(9),
		Perm: pick(s, readWrite, readWrite, readWrite|protocol.PermInherit, protocol.PermRead, protocol.PermWrite, 0, 14),
	}
}

func (s *story) anyMember() *member { return pick(s, s.members...) }

func (s *story) register() {
	m := s.anyMember()
	if m.release >= protocol.V3_0_11 && s.oneIn(6) {
		m.filterServers = pick(s, nil, []string{"filter:1"}, []string{"filter:1", "filter:2"})
	}
	s.sendRegistration(m, m.topicNames()...)
}

func (s *story) changeTopic() {
	m := s.anyMember()
	topic := s.inventTopic(m)
	switch s.rng.IntN(3) {
	case 0:
		s.sendRegistration(m, m.topicNames()...)
	case 1:
		s.sendRegistration(m, topic.Name)
	default:
		s.sendTopic(m.link, topic, m.group)
	}
}

// registerInPieces splits as brokers do: older ones bump the version for every piece.
func (s *story) registerInPieces() {
	m, bump := s.anyMember(), s.oneIn(2)
	for _, piece := range append(slices.Collect(slices.Chunk(m.topicNames(), 2)), nil) {
		// An earlier piece may have ended the static topic.
		piece = slices.DeleteFunc(piece, func(name string) bool { return m.topics[name].Name == "" })
		if bump {
			m.version.Counter++
		}
		s.sendRegistration(m, piece...)
	}
}

func (s *story) dropTopic() {
	m := s.anyMember()
	delete(m.topics, pick(s, topics...))
	m.version.Counter++
	s.sendRegistration(m, m.topicNames()...)
}

func (s *story) changeMapping() {
	m := s.anyMember()
	if m.release >= protocol.V5_0_0 {
		m.makeStatic(s.static, s.rng.Int64N(3))
		m.version.Counter++
	}
	s.sendRegistration(m, m.topicNames()...)
}

func (s *story) switchRole() {
	m := s.anyMember()
	m.id = pick[int64](s, 0, 0, 1, 2, 3)
	if m.release >= protocol.V5_0_0 {
		m.version.StateVersion = s.rng.Int64N(3)
	}
	s.sendRegistration(m, m.topicNames()...)
}

// restart replaces a broker with one of another release, zone and topics, perhaps at a new address.
func (s *story) restart() {
	m := s.anyMember()
	s.closeLink(m)
	next := s.newMember(m.cluster, m.group, m.id)
	if !m.displaced && s.oneIn(2) {
		next.addr = m.addr
	}
	*m = *next
	s.sendRegistration(m, m.topicNames()...)
}

func (s *story) unregister() {
	m := s.anyMember()
	wasMember := s.isMember(m)
	s.send(m.link, m.unregistration())
	s.caller.java.settle()
	s.noteDeparture(m, wasMember)
}

func (s *story) disconnect() {
	m := s.anyMember()
	s.closeLink(m)
	m.link = dialBoth()
}

// reconnect moves a registration to a new connection before the old one closes.
func (s *story) reconnect() {
	m := s.anyMember()
	old := m.link
	m.link = dialBoth()
	if !s.sendRegistration(m, m.topicNames()...) {
		m.link = old
		return
	}
	old.java.Close()
	old.ours.Close()
}

func (s *story) closeLink(m *member) {
	wasMember := s.isMember(m)
	m.link.java.Close()
	m.link.ours.Close()
	s.caller.java.awaitGone(m.broker)
	s.caller.ours.awaitGone(m.broker)
	s.noteDeparture(m, wasMember)
}

func (s *story) heartbeat() {
	m := s.anyMember()
	s.send(m.link, m.request(protocol.BrokerHeartbeat))
	if m.displaced { // Java still knows its version
		return
	}
	s.send(m.link, m.versionQuery())
	oneWay := pick(s, m.versionQuery(), m.request(protocol.BrokerHeartbeat))
	Expect(m.link.java.Send(context.Background(), oneWay)).To(Succeed())
	Expect(m.link.ours.Send(context.Background(), oneWay)).To(Succeed())
}

func (s *story) sendDamagedRegistration() {
	m := s.anyMember()
	s.send(m.link, with(m.registration(), "bodyCrc32", "1"))
}

// sendRegistration reports whether the servers took it.
func (s *story) sendRegistration(m *member, topics ...string) bool {
	group := s.caller.java.clusterInfo().Brokers[m.group]
	holder := s.memberAt(group.Addresses[m.id])
	outranked := holder != nil && holder != m && holder.accepted.StateVersion > m.version.StateVersion
	if outranked || (holder == nil && len(topics) == 1) {
		if !avoidTracesOfRefusal(m, group) {
			s.send(m.link, m.partialRegistration(topics...))
		}
		return false
	}
	if leads(m, group) {
		s.avoidChangeUnderOldVersion(m, topics)
		s.noteMappings(m, topics)
	}
	if m.displaced { // Java still knows its version
		m.version.Counter++
	}
	s.send(m.link, m.partialRegistration(topics...))
	if holder != nil {
		holder.displaced = true
	}
	m.accepted, m.displaced = m.version, false
	return true
}

func (s *story) memberAt(addr string) *member {
	for _, m := range s.members {
		if m.addr == addr {
			return m
		}
	}
	return nil
}

// leads reports whether the topics of m's registration will count.
func leads(m *member, group protocol.BrokerGroup) bool {
	for id, addr := range group.Addresses {
		if id < m.id && addr != m.addr {
			return false
		}
	}
	return m.id == protocol.MasterID || m.release >= protocol.V5_0_0
}

// avoidTracesOfRefusal reports whether Java would change its table before it refuses m.
func avoidTracesOfRefusal(m *member, group protocol.BrokerGroup) bool {
	return len(group.Addresses) == 0 || group.Zone != m.zone || group.ActingMaster != m.actingMaster ||
		slices.Contains(slices.Collect(maps.Values(group.Addresses)), m.addr)
}

// avoidChangeUnderOldVersion bumps m's version if it is about to report a new value, which Java would ignore.
func (s *story) avoidChangeUnderOldVersion(m *member, topics []string) {
	for _, name := range topics {
		topic := m.topics[name]
		if m.id != protocol.MasterID && m.actingMaster {
			topic.Perm &^= protocol.PermWrite
		}
		key, value := [2]string{m.group, name}, fmt.Sprint(topic, m.mappings[name])
		if last, known := s.reported[key]; last != value && (known || len(m.mappings) > 0) && m.version == m.accepted {
			m.version.Counter++
		}
		s.reported[key] = value
	}
}

func (s *story) noteMappings(m *member, topics []string) {
	if slices.Contains(topics, s.static) {
		s.staticGroups[m.group] = true
	} else if s.switches["deleteTopicWithBrokerRegistration"] {
		s.avoidStaleMapping(m.group)
	}
}

func (s *story) noteDeparture(m *member, wasMember bool) {
	group := s.caller.java.clusterInfo().Brokers[m.group]
	if len(group.Addresses) == 0 {
		s.avoidStaleMapping(m.group)
	} else if !wasMember {
		s.avoidWipeByStranger(group)
	}
}

// avoidWipeByStranger wipes both servers where Java alone may have, for a broker that was no longer in the group.
func (s *story) avoidWipeByStranger(group protocol.BrokerGroup) {
	if group.ActingMaster && group.Addresses[protocol.MasterID] == "" {
		s.send(s.caller, request(protocol.WipeWritePerm, "brokerName", group.Name))
	}
}

func (s *story) isMember(m *member) bool {
	return slices.Contains(slices.Collect(maps.Values(s.caller.java.members(m.group))), m.addr)
}

// avoidStaleMapping moves on to a new static topic when a group loses the old one: Java would keep its mapping.
func (s *story) avoidStaleMapping(group string) {
	if s.staticGroups[group] {
		s.newStaticTopic()
	}
}

func (s *story) newStaticTopic() {
	for _, m := range s.members {
		delete(m.topics, s.static)
		delete(m.mappings, s.static)
	}
	s.static, s.staticGroups = unique("static"), map[string]bool{}
}
