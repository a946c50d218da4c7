package limits_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

// zeros returns the start of a zlib stream of that many mebibytes, by repeating the block of one.
func zeros(mebibytes int) []byte {
	var stream bytes.Buffer
	deflater := zlib.NewWriter(&stream)
	block := func() []byte {
		stream.Reset()
		Expect(deflater.Write(make([]byte, mebibyte))).To(Equal(mebibyte))
		Expect(deflater.Flush()).To(Succeed())
		return bytes.Clone(stream.Bytes())
	}
	return append(block(), bytes.Repeat(block(), mebibytes-1)...)
}

// hugeFrame returns the first bytes of a registration that announces 60 MiB.
func hugeFrame(sent int) []byte {
	frame := WithBody(Registration("huge"), make([]byte, sent)).Append(nil)
	binary.BigEndian.PutUint32(frame, 60*mebibyte)
	return frame
}

var _ = Describe("The server survives", func() {
	var server *Process
	BeforeEach(func() { server = serve(NewReplica()) })

	expectEach := func(connections int, request *protocol.Command, cause string) {
		frame := request.Append(nil)
		gather(server.Address, connections).each(func(wire *Wire) {
			wire.SendBytes(frame)
			Expect(wire.Receive()).To(BeAnswered(protocol.SystemError, cause))
		}).Wait()
	}

	It("bodies that inflate to 4 GiB", func() {
		expectEach(20, WithBody(Registration("bomb"), zeros(4096)), "maxInflatedBytes")
		Expect(server.Refusals("inflated_too_large")()).To(BeEquivalentTo(20))
	})

	It("millions of nested brackets", func() {
		brackets := `{"x":` + strings.Repeat("[", 8_000_000)
		expectEach(4, WithBody(Registration("deep"), brackets), "nested too deeply")
		expectEach(4, WithBody(Request(protocol.RegisterTopic, "topic", "deep"), brackets[:200_000]), "nested too deeply")
		expectEach(4, WithBody(BrokerRequest(protocol.QueryDataVersion, "deep"), brackets[:200_000]), "nested too deeply")
		Expect(server.Refusals("nested_too_deep")()).To(BeEquivalentTo(12))
	})

	It("a registration of millions of topics", func() {
		table := `{"topicConfigSerializeWrapper":{"topicConfigTable":{` + strings.Repeat(`t:{topicName:"t"},`, 3_000_000) + "}}}"
		expectEach(2, WithBody(Registration("wide"), table), "maxTopics")
	})

	It("an admin's topic on millions of brokers", func() {
		route := `{"queueDatas":[` + strings.Repeat("{},", 15_000_000) + "]}"
		expectEach(2, WithBody(Request(protocol.RegisterTopic, "topic", "wide"), route), "only a registration")
	})

	DescribeTable("connections that announce a huge frame and stall", func(connections, sent int, holdMemory bool) {
		gather(server.Address, connections).push(hugeFrame(sent))
		Eventually(server.Metric("namesrv_connections")).Should(BeNumerically(">", connections/2))
		Expect(Dial(server.Address).Call(Registration("late", Names(10_000)...))).To(BeAccepted())
		if holdMemory {
			Eventually(server.Refusals("stalled_sender")).Should(BeNumerically(">=", 2))
		}
	},
		Entry("at once", 500, 0, false),
		Entry("after 100 KiB", 500, 100<<10, true),
		Entry("just before its end", 20, 59*mebibyte, true),
	)

	It("clients that ask for large replies and never read", func() {
		Expect(Dial(server.Address).Call(Registration("large", Names(100_000)...))).To(BeAccepted())
		gather(server.Address, 200).push(slices.Repeat(Request(protocol.GetAllTopics).Append(nil), 5))
		// Whether any reply is also refused depends on how fast they are built.
		Eventually(server.Refusals("stalled_reader")).Should(BeNumerically(">", 0))
		By("listing for another client, whose turn comes after the whole crowd's")
		Eventually(Dial(server.Address).Call, 3*Patience).WithArguments(Request(protocol.GetAllTopics)).Should(BeAccepted())
	})

	It("10,000 connections", func() {
		clients := gather(server.Address, 10_000)
		for _, wire := range clients.wires {
			wire.Send(Lookup("orders"))
		}
		for _, wire := range clients.wires {
			Expect(wire.Receive()).To(BeAccepted())
		}
		Expect(server.Metric("namesrv_connections")()).To(BeEquivalentTo(10_002))
		clients.leave()
		Eventually(server.Metric("go_goroutines")).Should(BeNumerically("<", 30))
	})
})
