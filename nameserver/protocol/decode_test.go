package protocol_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	legacyGroup = `{"brokerAddrs":{0:"h:1",1:"h:2"},"brokerName":"a","cluster":"C","enableActingMaster":true,"zoneName":"z"}`
	legacyRoute = `{"brokerDatas":[` + legacyGroup + `],"filterServerTable":{"h:1":["f:1"]},"orderTopicConf":"a:4",` +
		`"queueDatas":[{"brokerName":"a","perm":6,"readQueueNums":8,"topicSysFlag":1,"writeQueueNums":4}],"topicQueueMappingByBroker":` +
		`{"a":{"bname":"a","currIdMap":{0:3},"dirty":true,"epoch":"9007199254740993","scope":"s","topic":"T","totalQueues":2}}}`
)

var _ = Describe("A body", func() {
	group := protocol.BrokerGroup{Addresses: map[int64]string{0: "h:1", 1: "h:2"}, Name: "a", Cluster: "C", ActingMaster: true, Zone: "z"}
	route := protocol.Route{
		Brokers: []protocol.BrokerGroup{group}, FilterServers: map[string][]string{"h:1": {"f:1"}}, OrderTopicConf: "a:4",
		Queues: []protocol.Queues{{BrokerName: "a", Perm: 6, Read: 8, SysFlag: 1, Write: 4}},
		Mappings: map[string]protocol.Mapping{"a": {
			BrokerName: "a", QueueIDs: map[int32]int32{0: 3}, Dirty: true, Epoch: 9007199254740993, Scope: "s", Topic: "T", TotalQueues: 2,
		}},
	}

	It("is a route in either dialect", func() {
		Expect(protocol.DecodeRoute([]byte(legacyRoute))).To(Equal(route))
		standard, err := json.Marshal(route)
		Expect(err).NotTo(HaveOccurred())
		Expect(protocol.DecodeRoute(standard)).To(Equal(route))
	})

	It("is any of the other replies", func() {
		Expect(protocol.DecodeClusterInfo([]byte(`{"brokerAddrTable":{"a":` + legacyGroup + `},"clusterAddrTable":{"C":["a"]}}`))).To(Equal(
			protocol.ClusterInfo{Brokers: map[string]protocol.BrokerGroup{"a": group}, Clusters: map[string][]string{"C": {"a"}}}))
		Expect(protocol.DecodeMemberGroup([]byte(`{"brokerMemberGroup":` + legacyGroup + `}`))).To(Equal(group))
		Expect(protocol.DecodeTopicList([]byte(`{"brokerAddr":"h:1","topicList":["T"]}`))).To(Equal(
			protocol.TopicList{BrokerAddr: "h:1", Topics: []string{"T"}}))
		Expect(protocol.DecodeKVTable([]byte(`{"table":{"k":"v"}}`))).To(Equal(map[string]string{"k": "v"}))
		Expect(protocol.DecodeDataVersion([]byte(`{"counter":3,"timestamp":17}`))).To(Equal(protocol.DataVersion{Counter: 3, Timestamp: 17}))
	})

	It("is refused with its kind and the cause", func() {
		Expect(protocol.DecodeRoute([]byte(`{"brokerDatas":[{"brokerAddrs":{master:"h:1"}}]}`))).Error().To(
			MatchError(MatchRegexp(`^bad route: .*"master" is not a 64-bit whole number`)))
	})

	It("has Java's checksum, without the top bit", func() {
		Expect(protocol.Checksum([]byte("123456789"))).To(BeEquivalentTo(0x4bf43926))
	})
})

func FuzzRoute(f *testing.F) {
	f.Add([]byte(legacyRoute))
	f.Fuzz(func(t *testing.T, body []byte) {
		route, err := protocol.DecodeRoute(body)
		if err != nil {
			return
		}
		g := NewWithT(t)
		written, err := json.Marshal(route)
		g.Expect(err).NotTo(HaveOccurred())
		again, err := protocol.DecodeRoute(written)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(again)).To(Equal(written))
	})
}
