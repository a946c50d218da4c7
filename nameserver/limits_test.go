package nameserver_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A limit", func() {
	long := strings.Repeat("n", 65)
	shortNames := func(c *nameserver.Config) { c.MaxNameBytes = 64 }

	DescribeTable("refuses a request, counts it, names the peer and changes nothing",
		func(limit Setting, request *protocol.Command, reason, cause string) {
			replica := StartReplica(limit)
			broker, wire := registerOn(replica, "a"), Dial(replica.Address)
			before := everything(replica)
			Expect(wire.Call(request)).To(BeAnswered(protocol.SystemError, cause))
			replica.ExpectRefusal(wire, reason, cause)
			Expect(everything(replica)).To(Equal(before))
			Expect(broker.Call(Registration("a"))).To(BeAccepted(), "what is within the limit goes on")
		},
		Entry("on inflating", func(c *nameserver.Config) { c.MaxInflatedBytes = 1000 },
			compressed("b", Names(100)...), "inflated_too_large", "maxInflatedBytes"),
		Entry("on nesting", func(c *nameserver.Config) { c.MaxNesting = 6 },
			WithBody(Registration("b"), `{"x":[[[[[[1]]]]]]}`), "nested_too_deep", "nested too deeply"),
		Entry("on a topic's name", shortNames, Registration("b", long), "name_too_long", "maxNameBytes"),
		Entry("on a compressed topic's name", shortNames, compressed("b", "new", long), "name_too_long", "maxNameBytes"),
		Entry("on a broker's name", shortNames, With(Registration("b"), "brokerName", long), "name_too_long", "brokerName"),
		Entry("on a zone's name", shortNames, With(Registration("b"), "__ZONE_NAME", long), "name_too_long", "__ZONE_NAME"),
		Entry("on an admin's topic name", shortNames,
			WithBody(Request(protocol.RegisterTopic, "topic", long), `{"queueDatas":[{"brokerName":"a"}]}`), "name_too_long", "topic"),
		Entry("on brokers", func(c *nameserver.Config) { c.MaxBrokers = 1 }, Registration("b"), "too_many_brokers", "maxBrokers is 1"),
		Entry("on topics", func(c *nameserver.Config) { c.MaxTopics = 3 }, Registration("b", "new", "newer"), "too_many_topics", "maxTopics is 3"),
		Entry("on the topics of one body", func(c *nameserver.Config) { c.MaxTopics = 3 },
			Registration("b", "orders", "orders"), "too_many_topics", "maxTopics is 3"),
		Entry("on other bodies", func(*nameserver.Config) {},
			WithBody(Request(protocol.RegisterTopic, "topic", "new"), make([]byte, 300_000)), "body_too_large", "only a registration"),
		Entry("on an admin's topics", func(c *nameserver.Config) { c.MaxTopics = 2 },
			WithBody(Request(protocol.RegisterTopic, "topic", "new"), `{"queueDatas":[{"brokerName":"a"}]}`), "too_many_topics", "maxTopics is 2"),
		Entry("on the key-value config", func(c *nameserver.Config) { c.MaxKVBytes = 64 }, PutKV("key", long), "kv_too_large", "maxKVBytes is 64"),
	)

	DescribeTable("takes a frame of just its size, and closes on the announcement of a byte more",
		func(limit func(c *nameserver.Config, frameBytes int), reason, key string) {
			replica := StartReplica(func(c *nameserver.Config) { limit(c, len(Lookup("four").Append(nil))) })
			wire := Dial(replica.Address)
			Expect(wire.Call(Lookup("four"))).To(BeAnswered(protocol.TopicNotExist, ""))
			wire.SendBytes(Lookup("fours").Append(nil)[:protocol.PrefixSize])
			wire.ExpectClosed()
			replica.ExpectRefusal(wire, reason, key)
		},
		Entry("on frames", func(c *nameserver.Config, size int) { c.MaxFrameBytes = size }, "frame_too_large", "maxFrameBytes"),
		Entry("on headers", func(c *nameserver.Config, size int) { c.MaxHeaderBytes = size - protocol.PrefixSize }, "header_too_large", "maxHeaderBytes"),
	)

	It("on frames is named for a first frame that is far over it", func() {
		replica := StartReplica()
		wire := Dial(replica.Address)
		wire.SendBytes(binary.BigEndian.AppendUint64(nil, 100<<20<<32|2))
		wire.ExpectClosed()
		replica.ExpectRefusal(wire, "frame_too_large", "maxFrameBytes is 67108864")
	})

	It("on connections closes a new one, until another ends", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.MaxConnections = 2 })
		registerOn(replica, "a")
		second, third := registerOn(replica, "b"), Dial(replica.Address)
		third.ExpectClosed()
		replica.ExpectRefusal(third, "too_many_connections", "the limit is 2")
		Expect(second.Close()).To(Succeed())
		Eventually(replica.Routed).Should(ConsistOf(addressA))
	})

	It("on bytes in flight closes a stalled sender for one that waits", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.MaxBytesInFlight = 1 })
		large := Registration("a", Names(200)...).Append(nil)
		first, second := Dial(replica.Address), Dial(replica.Address)
		first.SendBytes(large[:len(large)-1])
		second.SendBytes(large[:len(large)-1])
		Eventually(replica.Log("reason=stalled_sender")).ShouldNot(BeEmpty())

		stalled, spared := first, second
		if len(replica.Log("reason=stalled_sender", first.LocalAddr().String())()) == 0 {
			stalled, spared = second, first
		}
		stalled.ExpectClosed()
		spared.SendBytes(large[len(large)-1:])
		Expect(spared.Receive()).To(BeAccepted())
		replica.ExpectRefusal(stalled, "stalled_sender", "unfinished frame")
	})

	Describe("on queued bytes", func() {
		start := func(limit int) (*Replica, *Wire) {
			replica := StartReplica(func(c *nameserver.Config) { c.MaxQueuedBytes = limit })
			Expect(Dial(replica.Address).Call(Registration("a", Names(5000)...))).To(BeAccepted())
			return replica, Dial(replica.Address)
		}

		It("makes a reply that cannot fit SYSTEM_BUSY, and lets lookups through", func() {
			replica, wire := start(1000)
			Expect(wire.Call(Request(protocol.GetAllTopics))).To(BeAnswered(protocol.SystemBusy, "maxQueuedBytes is 1000"))
			replica.ExpectRefusal(wire, "overloaded", "maxQueuedBytes")
			Expect(wire.Call(Lookup("orders"))).To(BeAccepted())
		})

		It("closes a peer that does not read", func() {
			replica, wire := start(256 << 10)
			for range 200 {
				wire.Send(Request(protocol.GetAllTopics))
			}
			replica.ExpectRefusal(wire, "stalled_reader", "does not read")
			Expect(Dial(replica.Address).Call(Request(protocol.GetAllTopics))).To(BeAccepted())
		})
	})

	It("on waiting requests makes the next SYSTEM_BUSY, and audits it if it is an admin's write", func() {
		replica := StartReplica(forwardTo(HungAddress()))
		wire := Dial(replica.Address)
		wire.Send(append(slices.Repeat([]*protocol.Command{Lookup("none")}, 256), PutKV("key", "value"))...)
		Expect(wire.Receive()).To(BeAnswered(protocol.SystemBusy, "too many requests are waiting"))
		replica.ExpectRefusal(wire, "overloaded", "waiting")
		Expect(replica.Log("msg=Audit")()).To(ConsistOf(ContainSubstring("request=put_kv outcome=failed")))
	})

	It("counts every refusal of a flood, logs a few, and still logs another reason", func() {
		replica := StartReplica(shortNames)
		wire, began := Dial(replica.Address), time.Now()
		for range 200 {
			Expect(wire.Call(Registration("a", long))).To(BeAnswered(protocol.SystemError, ""))
		}
		Expect(replica.Refusals("name_too_long")()).To(BeEquivalentTo(200))
		Expect(len(replica.Log("reason=name_too_long")())).To(BeNumerically("~", 10, time.Since(began).Seconds()))
		wire.SendBytes(frame(7, "{}"))
		replica.ExpectRefusal(wire, "bad_frame", "")
	})
})
