package nameserver_test

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

func frame(encoding protocol.Encoding, header string) []byte {
	prefix := binary.BigEndian.AppendUint32(nil, uint32(4+len(header)))
	return append(binary.BigEndian.AppendUint32(prefix, uint32(encoding)<<24|uint32(len(header))), header...)
}

func unhex(text string) string {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return string(data)
}

func oneWay(request *protocol.Command) *protocol.Command {
	request.Flag = protocol.FlagOneWay
	return request
}

var _ = Describe("A connection", func() {
	var (
		replica *Replica
		wire    *Wire
	)
	BeforeEach(func() {
		replica = StartReplica()
		registerOn(replica, "a")
		wire = Dial(replica.Address)
	})

	DescribeTable("is answered in the encoding of each request", func(encoding protocol.Encoding, header string) {
		wire.SendBytes(frame(encoding, header))
		reply, err := wire.Receive()
		Expect(reply, err).To(BeAccepted())
		Expect(reply).To(And(HaveField("Encoding", encoding), HaveField("Opaque", int32(-7)), HaveField("Flag", protocol.FlagReply)))
		Expect(string(reply.Body)).To(ContainSubstring(`"brokerAddrs":{"0":"a.invalid:10911"}`))
	},
		Entry("JSON", protocol.JSON, `{"code":105,"extFields":{"topic":"orders"},"flag":0,"language":"JAVA","opaque":-7,"version":479}`),
		Entry("JSON as C++ ends it", protocol.JSON, `{"code":105,"extFields":{"topic":"orders"},"language":"CPP","opaque":-7,"version":479}`+"\n"),
		Entry("binary", protocol.Binary, unhex("0069 00 01df fffffff9 00000000 00000000 00000011 0005")+"topic\x00\x00\x00\x06orders"),
	)

	DescribeTable("gets routes in the dialect that its client reads", func(version int, standardOnly, addresses string) {
		lookup := With(Lookup("orders"), "acceptStandardJsonOnly", standardOnly)
		lookup.Version = protocol.Version(version)
		Expect(wire.Call(lookup)).To(HaveField("Body", ContainSubstring(addresses)))
	},
		Entry("the Go client", 317, "false", `{0:"a.invalid:10911"}`),
		Entry("an old client that asks for standard JSON", 317, "true", `{"0":"a.invalid:10911"}`),
		Entry("4.9.4", 401, "false", `{"0":"a.invalid:10911"}`),
	)

	It("gets no reply to a one-way request, good or bad, nor to a reply", func() {
		last := Lookup("orders")
		last.Opaque = 1
		wire.Send(oneWay(Registration("b")), oneWay(Lookup("none")), oneWay(Request(9999)), oneWay(Request(protocol.RegisterBroker)),
			&protocol.Command{Flag: protocol.FlagReply}, last)
		Expect(wire.Receive()).To(And(HaveField("Opaque", int32(1)), HaveField("Body", ContainSubstring(addressB))))
		Expect(wire.Call(last)).To(HaveField("Opaque", int32(1)))
	})

	It("gets one reply to each of many pipelined requests, small, large and waiting", func() {
		var requests []*protocol.Command
		for range 20 {
			requests = append(requests, Registration("b", Names(200)...), PutKV("key", "value"))
			for range 50 {
				requests = append(requests, Lookup("orders"))
			}
		}
		var sent, answered []int32
		for i, request := range requests {
			request.Opaque, request.Encoding = int32(i), protocol.Encoding(i%2)
			sent = append(sent, request.Opaque)
		}
		go func() {
			defer GinkgoRecover()
			wire.Send(requests...)
		}()
		for range requests {
			reply, err := wire.Receive()
			Expect(reply, err).To(And(BeAccepted(), HaveField("Encoding", protocol.Encoding(reply.Opaque%2))))
			answered = append(answered, reply.Opaque)
		}
		Expect(slices.Sorted(slices.Values(answered))).To(Equal(sent))
	})

	It("may send a frame byte by byte", func() {
		for piece := range slices.Chunk(Lookup("orders").Append(nil), 1) {
			wire.SendBytes(piece)
			time.Sleep(time.Millisecond)
		}
		Expect(wire.Receive()).To(BeAccepted())
	})

	It("is told of an unknown request code, and goes on", func() {
		Expect(wire.Call(Request(10))).To(BeAnswered(protocol.NotSupported, " request type 10 not supported"))
		Expect(wire.Call(Lookup("orders"))).To(BeAccepted())
	})

	DescribeTable("is closed, alone, at a bad frame", func(bad []byte, cause string) {
		other := Dial(replica.Address)
		wire.SendBytes(slices.Concat(Lookup("orders").Append(nil), bad))
		Expect(wire.Receive()).To(BeAccepted(), "what came before it is answered")
		wire.ExpectClosed()
		replica.ExpectRefusal(wire, "bad_frame", cause)
		Expect(other.Call(Lookup("orders"))).To(BeAccepted())
	},
		Entry("an unknown encoding", frame(7, "{}"), "unknown header encoding 7"),
		Entry("a header longer than its frame", []byte(unhex("00000008 00000064 00000000")), "does not fit"),
		Entry("no header", frame(protocol.JSON, ""), "bad header"),
		Entry("a cut JSON header", frame(protocol.JSON, `{"code":105,`), "bad header"),
		Entry("a header nested too deeply", frame(protocol.JSON, `{"x":`+strings.Repeat("[", 1000)), "nested too deeply"),
		Entry("a binary field that runs past the header",
			frame(protocol.Binary, unhex("0069 00 01df 00000007 00000000 00000000 00000003 7fff 00")), "past the header's end"),
		Entry("too many fields", frame(protocol.JSON, `{"extFields":{`+strings.Repeat(`"k":"v",`, 300)+`}}`), "more than 256 fields"),
	)

	DescribeTable("is closed at once, and named, when it speaks", func(greeting, name string) {
		wire.SendBytes([]byte(greeting))
		wire.ExpectClosed()
		replica.ExpectRefusal(wire, "wrong_protocol", "it looks like "+name)
	},
		Entry("HTTP", "GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n", "HTTP"),
		Entry("HTTP that starts as PROXY does", "POST / HTTP/1.1\r\nHost: x\r\n\r\n", "HTTP"),
		Entry("gRPC", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "gRPC"),
		Entry("SSH", "SSH-2.0-OpenSSH_9.2\r\n", "SSH"),
		Entry("Redis", "*1\r\n$4\r\nPING\r\n", `\"*1`),
		Entry("one typed line", "help\r\n", `\"help`),
		Entry("one typed letter", "q", `\"q`),
	)

	It("leaves no refusal when it is only a TCP probe", func() {
		Eventually(replica.Metric("namesrv_connections")).Should(BeEquivalentTo(2))
		Expect(wire.Close()).To(Succeed())
		Eventually(replica.Metric("namesrv_connections")).Should(BeEquivalentTo(1))
		Expect(replica.Log("Refused")()).To(BeEmpty())
	})
})

var _ = It("closes idle connections, with their brokers, and keeps those in use", func() {
	replica := StartReplica(func(c *nameserver.Config) { c.ServerChannelMaxIdleTimeSeconds = 2 })
	busy, silent, halfway, broker := Dial(replica.Address), Dial(replica.Address), Dial(replica.Address), registerOn(replica, "a")
	halfway.SendBytes(Lookup("orders").Append(nil)[:20])
	Eventually(busy.Call).WithArguments(Lookup("orders")).Should(BeAnswered(protocol.TopicNotExist, ""))
	for _, idle := range []*Wire{silent, halfway, broker} {
		idle.ExpectClosed()
	}
	Consistently(busy.Call).WithArguments(Request(protocol.GetClusterInfo)).Should(BeAccepted())
})
