package nameserver_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

func forwardTo(address string) Setting {
	return func(c *nameserver.Config) { c.ClusterTest, c.ProductEnvAddr = true, address }
}

var _ = Describe("clusterTest", func() {
	It("answers a miss with the configured servers' route, in the caller's dialect and zone", func() {
		product := StartReplica()
		registerOn(product, "a", "__ZONE_NAME", "north")
		registerOn(product, "b", "__ZONE_NAME", "south")
		wire := Dial(StartReplica(forwardTo(DeadAddress() + ";" + product.Address)).Address)

		lookup := With(Lookup("orders"), "__ZONE_MODE", "true", "__ZONE_NAME", "south")
		lookup.Version = 317
		Expect(wire.Call(lookup)).To(HaveField("Body", And(ContainSubstring(`{0:"b.invalid:10911"}`), Not(ContainSubstring(addressA)))))
		Expect(wire.Call(Lookup("none"))).To(BeAnswered(protocol.TopicNotExist, "topic: none"))
	})

	It("forwards only the lookups that miss, and not their signatures", func() {
		product := StartFake(Refuse(protocol.TopicNotExist, ""))
		wire := registerOn(StartReplica(forwardTo(product.Address)), "a")
		Expect(wire.Call(With(PutKV("orders", "a:4"), "namespace", "ORDER_TOPIC_CONFIG"))).To(BeAccepted())
		Expect(wire.Call(Lookup("orders"))).To(HaveField("Body", ContainSubstring(`"orderTopicConf":"a:4"`)))
		Expect(wire.Call(Request(protocol.GetAllTopics))).To(BeAccepted())
		Expect(wire.Call(signed(Lookup("none"), "admin"))).To(BeAnswered(protocol.TopicNotExist, ""))

		Expect(product.Codes()).To(HaveExactElements(protocol.GetRoute))
		forwarded := product.Requests()[0].Fields
		Expect(forwarded.Get("topic")).To(Equal("none"))
		Expect(forwarded.Get("AccessKey") + forwarded.Get("Signature")).To(BeEmpty())
	})

	It("takes no address from the environment", func() {
		other := StartFake(Accept)
		GinkgoT().Setenv("NAMESRV_ADDR", other.Address)
		Expect(StartReplica(forwardTo("")).Routed()).To(BeEmpty())
		Expect(other.Requests()).To(BeEmpty())
	})

	It("holds up no other request while the other server hangs, and then reports the miss", func() {
		wire := registerOn(StartReplica(forwardTo(HungAddress())), "a")
		wire.Send(Lookup("none"), Lookup("orders"))
		Expect(wire.Receive()).To(BeAccepted())
		Expect(wire.Receive()).To(BeAnswered(protocol.TopicNotExist, ""))
	})

	It("does not circle between two servers that forward to each other", func() {
		first := NewReplica()
		second := StartReplica(forwardTo(first.Address))
		forwardTo(second.Address)(&first.Config)
		first.Start()
		Expect(first.Routed()).To(BeEmpty())
		for _, replica := range []*Replica{first, second} {
			Eventually(replica.Metric(`namesrv_requests_total{kind="get_route",result="not_found"}`)).Should(BeEquivalentTo(1))
		}
	})
})
