package differential_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const unknownCode protocol.Code = 4711

var (
	namespaces = []string{"ORDER_TOPIC_CONFIG", "ORDER_TOPIC_CONFIG", "项目 \"x\""}
	reads      = []protocol.Code{
		protocol.GetRoute, protocol.GetClusterInfo, protocol.GetMemberGroup, protocol.GetKVConfig, protocol.GetKVList,
		protocol.GetAllTopics, protocol.GetTopicsByCluster, protocol.GetSystemTopics, protocol.GetUnitTopics,
		protocol.GetHasUnitSubTopics, protocol.GetHasUnitSubUnunitTopics, protocol.GetConfig, unknownCode,
	}
)

func (s *story) deleteTopic() {
	topic := pick(s, append(topics, s.static, "missing")...)
	command := request(protocol.DeleteTopic, "topic", topic)
	if s.oneIn(2) {
		with(command, "clusterName", pick(s, append(clusters, "missing", "")...))
	}
	s.send(s.caller, command)
	if topic == s.static { // Java would keep its mappings
		s.newStaticTopic()
	}
}

func (s *story) editWritePerm() {
	code := pick(s, protocol.WipeWritePerm, protocol.AddWritePerm)
	s.send(s.caller, request(code, "brokerName", pick(s, append(groups, "missing")...)))
}

func (s *story) registerTopicByHand() {
	first, second := pick(s, groups...), pick(s, append(groups, "missing")...)
	if len(s.caller.java.members(second)) == 0 { // Java would apply the entries before an unknown name
		first, second = second, first
	}
	s.sendTopic(s.caller, s.randomTopic(pick(s, topics...)), first, second)
}

func (s *story) sendTopic(from link, topic protocol.TopicConfig, groups ...string) {
	s.send(from, topicRegistration(topic, groups...))
	for _, group := range groups {
		s.reported[[2]string{group, topic.Name}] = "by RegisterTopic"
	}
}

func (s *story) editKV() {
	command := request(protocol.DeleteKVConfig, "namespace", pick(s, namespaces...), "key", pick(s, topics...))
	if !s.oneIn(3) {
		command.Code = protocol.PutKVConfig
		with(command, "value", pick(s, "broker-a:4;broker-b:2", "broker-b:1", "line\nand \"quotes\" \\ / <é> \t\x01😀"))
	}
	s.send(s.caller, command)
}

func (s *story) flipSwitch() {
	name := pick(s, slices.Sorted(maps.Keys(s.switches))...)
	s.setSwitch(name, !s.switches[name])
	if name == "needWaitForService" { // it hides the routes, so it does not stay on
		s.readEverything()
		s.setSwitch(name, false)
	}
}

func (s *story) setSwitch(name string, on bool) {
	s.switches[name] = on
	s.send(s.caller, configUpdate(fmt.Sprint(name, "=", on)))
}

// readEverything compares the routes after every step, so that a failure follows its cause at once.
func (s *story) readEverything() {
	s.send(s.caller, request(protocol.GetClusterInfo))
	for _, topic := range append(topics, s.static) {
		s.send(s.caller, s.randomLookup(topic))
	}
	for range 2 {
		s.send(s.caller, request(pick(s, reads...),
			"topic", "missing", "cluster", pick(s, append(clusters, "missing")...),
			"clusterName", pick(s, clusters...), "brokerName", pick(s, append(groups, "missing")...),
			"namespace", pick(s, append(namespaces, "missing")...), "key", pick(s, topics...)))
	}
}

func (s *story) randomLookup(topic string) *protocol.Command {
	command := lookup(topic)
	command.Version = pick(s, v4_5_2, protocol.V4_9_4-1, protocol.V4_9_4, protocol.CurrentVersion, 700)
	switch s.rng.IntN(6) {
	case 0:
		with(command, "acceptStandardJsonOnly", pick(s, "true", "TRUE", "false", "yes"))
	case 1:
		with(command, "__ZONE_MODE", pick(s, "true", "true", "false"), "__ZONE_NAME", pick(s, "z1", "Z2", "elsewhere", " "))
		command.Version = v4_5_2 // Java answers these in the legacy dialect, whoever asks
	}
	return command
}

var anyBrokerAddr = regexp.MustCompile(`"brokerAddr":"([^"]*)"`)

// maskChoices takes out the few things that a server is free to choose, once it has checked them.
func (s *story) maskChoices(code protocol.Code, replies ...*protocol.Command) {
	for _, reply := range replies {
		switch code {
		case protocol.GetSystemTopics:
			if match := anyBrokerAddr.FindSubmatch(reply.Body); match != nil {
				Expect(s.caller.java.ask(request(protocol.GetClusterInfo))).To(ContainSubstring(`"%s"`, match[1]))
				reply.Body = anyBrokerAddr.ReplaceAll(reply.Body, []byte(`"brokerAddr":"any"`))
			}
		case protocol.GetMemberGroup:
			reply.Remark = strings.TrimPrefix(reply.Remark, "not set any response code")
		case protocol.GetConfig: // each lists the keys that it has
			var states []string
			for _, name := range slices.Sorted(maps.Keys(s.switches)) {
				states = append(states, fmt.Sprint(name, "=", s.switches[name]))
			}
			Expect(strings.Split(string(reply.Body), "\n")).To(ContainElements(states))
			reply.Body = nil
		}
	}
}
