package nameserver_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

// everything returns all that requests can change.
func everything(replica *Replica) (state []string) {
	GinkgoHelper()
	wire := Dial(replica.Address)
	defer wire.Close()
	for _, request := range []*protocol.Command{
		Request(protocol.GetClusterInfo), Request(protocol.GetSystemTopics), Lookup("orders"), Lookup("payments"), Lookup("new"),
		Request(protocol.GetKVList, "namespace", "space"), Request(protocol.GetConfig),
	} {
		reply, err := wire.Call(request)
		Expect(err).NotTo(HaveOccurred())
		state = append(state, reply.Remark+string(reply.Body))
	}
	return state
}

func without(request *protocol.Command, key string) *protocol.Command {
	request.Fields = slices.DeleteFunc(request.Fields, func(field protocol.Field) bool { return string(field.Key) == key })
	return request
}

func cutShort(request *protocol.Command) *protocol.Command {
	return WithBody(request, request.Body[:len(request.Body)-8])
}

func compressed(name string, topics ...string) *protocol.Command {
	body := protocol.Registration{Topics: Topics(topics...)}
	return With(WithBody(Registration(name), body.EncodeCompressed()), "compressed", "true")
}

var _ = DescribeTable("A bad request gets an error that names the cause, and changes nothing", func(request *protocol.Command, cause string) {
	replica := StartReplica()
	broker := registerOn(replica, "a")
	before := everything(replica)
	Expect(broker.Call(request)).To(BeAnswered(protocol.SystemError, cause))
	Expect(everything(replica)).To(Equal(before))
	Expect(broker.Call(Lookup("orders"))).To(BeAccepted())
},
	Entry("a registration without a cluster", without(Registration("b"), "clusterName"), "clusterName is missing"),
	Entry("without an id", without(Registration("b"), "brokerId"), "brokerId is missing"),
	Entry("with an empty address", With(Registration("b"), "brokerAddr", ""), "brokerAddr is empty"),
	Entry("with an id that is no number", With(Registration("b"), "brokerId", "one"), `brokerId is "one"`),
	Entry("with a negative id", With(Registration("b"), "brokerId", "-1"), "negative"),
	Entry("with a lease that is no number", With(Registration("a", "new"), "heartbeatTimeoutMillis", "10s"), "heartbeatTimeoutMillis"),
	Entry("with a wrong checksum", With(Registration("a", "new"), "bodyCrc32", "1"), "crc32 not match"),
	Entry("that is cut short after its topics", cutShort(Registration("a", "new")), "bad registration body"),
	Entry("that is compressed and cut short", cutShort(compressed("a", "new", "newer")), "bad compressed body"),
	Entry("that is plain and flagged as compressed", With(Registration("b"), "compressed", "true"), "bad compressed body"),
	Entry("with a nameless topic after a good one", Registration("a", "new", ""), "no name"),
	Entry("of one topic from an unknown broker", compressed("b", "new"), "register broker failed"),
	Entry("of one topic that would switch roles", With(compressed("a", "new"), "brokerId", "1"), "register broker failed"),
	Entry("an unregistration without an address", without(BrokerRequest(protocol.UnregisterBroker, "a"), "brokerAddr"), "brokerAddr"),
	Entry("a heartbeat without a cluster", without(BrokerRequest(protocol.BrokerHeartbeat, "a"), "clusterName"), "clusterName"),
	Entry("a data-version query without one", BrokerRequest(protocol.QueryDataVersion, "a"), "bad data version"),
	Entry("a topic whose route is cut short",
		WithBody(Request(protocol.RegisterTopic, "topic", "new"), `{"queueDatas":[{"brokerName":"a","perm":6},`), "bad route"),
	Entry("a deletion without a topic", Request(protocol.DeleteTopic, "clusterName", "east"), "topic is missing"),
	Entry("a wipe without a broker", Request(protocol.WipeWritePerm), "brokerName is missing"),
	Entry("a key without a value", without(PutKV("key", ""), "value"), "value is missing"),
	Entry("a read without a key", Request(protocol.GetKVConfig, "namespace", "space"), "key is missing"),
	Entry("a membership query without a name", Request(protocol.GetMemberGroup, "clusterName", "east"), "brokerName is missing"),
)
