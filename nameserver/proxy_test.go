package nameserver_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
)

var _ = Describe("A PROXY prefix", func() {
	const (
		claimed  = "192.0.2.7:4711"
		version1 = "PROXY TCP4 192.0.2.7 192.0.2.1 4711 9876\r\n"
	)
	signature := "\r\n\r\n\x00\r\nQUIT\n"
	version2 := signature + unhex("21 11 000c c0000207 c0000201 1267 2694")
	trusting := func(networks string) *Replica {
		return StartReplica(func(c *nameserver.Config) { c.ProxyProtocolNetworks = networks })
	}

	DescribeTable("is read, and names the peer only from a configured network", func(prefix, networks string, believed bool) {
		replica := trusting(networks)
		wire := Dial(replica.Address)
		wire.SendBytes(slices.Concat([]byte(prefix), PutKV("key", "value").Append(nil)))
		Expect(wire.Receive()).To(BeAccepted())
		peer := wire.LocalAddr().String()
		if believed {
			peer = claimed
		}
		Expect(replica.Log("msg=Audit")()).To(ConsistOf(ContainSubstring("peer=%s ", peer)))
	},
		Entry("version 1", version1, "10.0.0.0/8;127.0.0.0/8", true),
		Entry("version 2", version2, "127.0.0.1/32", true),
		Entry("from another network", version1, "10.0.0.0/8", false),
		Entry("with no network configured", version2, "", false),
		Entry("of the proxy's own health check", signature+unhex("20 00 0000"), "127.0.0.0/8", false),
		Entry("of an unknown client", "PROXY UNKNOWN\r\n", "127.0.0.0/8", false),
	)

	It("may be followed by TLS", func() {
		replica := trusting("127.0.0.0/8")
		wire := Dial(replica.Address)
		wire.SendBytes([]byte(version2))
		Expect(wire.Secured(verifyNothing).Call(PutKV("key", "value"))).To(BeAccepted())
		Expect(replica.Log("msg=Audit", "peer="+claimed)()).To(HaveLen(1))
	})

	It("is no way around enforced TLS", func() {
		replica := StartReplica(NewCertificate().Enforce)
		wire := Dial(replica.Address)
		wire.SendBytes(slices.Concat([]byte(version1), Lookup("orders").Append(nil)))
		wire.ExpectClosed()
		replica.ExpectRefusal(wire, "tls", "enforcing")
	})

	It("closes the connection if it is malformed", func() {
		replica := trusting("127.0.0.0/8")
		wire := Dial(replica.Address)
		wire.SendBytes([]byte("PROXY TCP4 nonsense\r\n"))
		wire.ExpectClosed()
		replica.ExpectRefusal(wire, "wrong_protocol", "bad PROXY prefix")
	})
})
