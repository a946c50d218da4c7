package differential_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("Both servers", func() {
	Describe("read the frames of other clients", func() {
		alike("with a newline after the header, and a negative opaque", "opaque -7 code 17", func(s session) string {
			return s.sendRaw(frame(protocol.JSON, `{"code":105,"extFields":{"topic":"T"},"language":"CPP","opaque":-7,"version":333}`+"\n"))
		})
		alike("with an unknown language and unknown members", "code 17", func(s session) string {
			return s.sendRaw(frame(protocol.JSON, `{"code":105,"extFields":{"topic":"T","bname":"x"},"language":"ZIG","more":[{}],"opaque":1}`))
		})
		alike("with a number as a field's value", "topic: 12", func(s session) string {
			return s.sendRaw(frame(protocol.JSON, `{"code":105,"extFields":{"topic":12},"opaque":1}`))
		})
		alike("skipping a reply that nobody asked for, and a one-way request that fails", "opaque 3", func(s session) string {
			return s.sendRaw(slices.Concat(
				frame(protocol.JSON, `{"code":0,"flag":1,"opaque":1}`),
				frame(protocol.JSON, `{"code":4711,"flag":2,"opaque":2}`),
				frame(protocol.JSON, `{"code":206,"opaque":3}`)))
		})
	})

	Describe("close the connection", func() {
		alike("of an unknown header encoding", "closed", func(s session) string { return s.sendRaw(frame(9, `{"code":106}`)) })
		alike("of a header that is no JSON", "closed", func(s session) string { return s.sendRaw(frame(protocol.JSON, `{"code":`)) })
		alike("of a string that runs past a binary header", "closed", func(s session) string {
			command := withBody(lookup("T"), []byte("body"))
			command.Encoding = protocol.Binary
			data := command.Append(nil)
			data[protocol.PrefixSize-1]-- // the header's length
			return s.sendRaw(data)
		})
		alike("of a header longer than its frame", "closed", func(s session) string {
			return s.sendRaw([]byte{0, 0, 0, 16, 0, 0, 1, 0, '{', '"', 'c', 'o', 'd', 'e', '"', ':', '1', '0', '6', '}'})
		})
	})

	Describe("take a registration", func() {
		withRawBody := func(body string) scenario {
			return func(s session) string {
				b := newBroker("east", "broker-a", 0)
				return s.ask(withBody(without(b.registration(), "bodyCrc32"), []byte(body))) + s.ask(lookup("T")) + s.ask(b.versionQuery())
			}
		}
		alike("with no body", `"counter":0`, withRawBody(""))
		alike("with values left out, and a key that is not the topic's name", `"readQueueNums":16`, withRawBody(
			`{"topicConfigSerializeWrapper":{"dataVersion":{"counter":1,"timestamp":2},`+
				`"topicConfigTable":{"key":{"topicName":"T"},"U":{"topicName":"U"}}}}`))
		alike("laid out for people, with numbers in strings", `"readQueueNums":3`, withRawBody(
			"{\n\t\"topicConfigSerializeWrapper\" : {\n\t\t\"topicConfigTable\" : {\"U\": {\"topicName\": \"U\"},\r\n"+
				`"T": {"topicName": "\u0054", "readQueueNums": "3", "new": {"a": [1, null]}}}, "dataVersion": {"counter": "1", "timestamp": 2}}}`))
		alike("with addresses that are names or IPv6", "[::1]:10911", func(s session) string {
			master, slave := newBroker("east", "broker-a", 0, "T", "U"), newBroker("east", "broker-a", 1)
			master.addr, slave.addr = "[::1]:10911", "localhost:10921"
			s.do(master.registration())
			return s.ask(slave.registration()) + s.ask(lookup("T"))
		})
		alike("of a name that another cluster has", `"west":["broker-a"]`, func(s session) string {
			master, slave := newBroker("east", "broker-a", 0, "T", "U"), newBroker("west", "broker-a", 1)
			s.do(master.registration(), slave.registration())
			outcome := s.ask(request(protocol.GetClusterInfo)) + s.ask(request(protocol.GetTopicsByCluster, "cluster", "west"))
			s.do(slave.unregistration())
			s.settle()
			return outcome
		})
		alike("that is one-way", "code 0", func(s session) string {
			Expect(s.Send(context.Background(), newBroker("east", "broker-a", 0, "T", "U").registration())).To(Succeed())
			Eventually(s.members).WithArguments("broker-a").Should(HaveLen(1))
			return s.ask(lookup("T"))
		})
	})

	Describe("keep a lease", func() {
		const lease = 2 * time.Second
		leased := func(b *broker) *protocol.Command {
			return with(b.registration(), "heartbeatTimeoutMillis", fmt.Sprint(lease.Milliseconds()))
		}
		alike("that heartbeats of either kind renew, and hang up on a broker whose lease ends", `["by-322","by-904"]`, func(s session) string {
			silent, by322, by904 := newBroker("east", "silent", 0), newBroker("east", "by-322", 0), newBroker("east", "by-904", 0)
			dial(s.server).do(leased(by322))
			dial(s.server).do(leased(by904))
			silentConn := dial(s.server)
			silentConn.do(leased(silent))
			Eventually(func() <-chan struct{} {
				s.do(by322.versionQuery(), by904.request(protocol.BrokerHeartbeat))
				return silentConn.Done()
			}).WithPolling(lease / 20).Should(BeClosed())
			s.awaitGone(silent)
			s.settle()
			return s.ask(request(protocol.GetClusterInfo))
		})
	})

	Describe("tell a group that its lowest id has changed", func() {
		var ports []int
		BeforeEach(func() { ports = []int{must(lab.Port()), must(lab.Port()), must(lab.Port())} })

		alike("when the master leaves, and when it returns", `offlineBrokerAddr`, func(s session) string {
			var group []*broker
			var inboxes []<-chan string
			for id, port := range ports {
				b := newBroker("east", "broker-a", int64(id), "T", "U")
				b.addr, b.actingMaster = harness.Loopback(port), true
				inbox, stop := receiveNotices(b.addr)
				defer stop()
				group, inboxes = append(group, b), append(inboxes, inbox)
			}
			s.do(configUpdate("notifyMinBrokerIdChanged=true"), group[0].registration(), group[1].registration(), group[2].registration())
			var notices []string
			for _, event := range []*protocol.Command{group[0].unregistration(), group[0].registration()} {
				s.do(event)
				for _, inbox := range inboxes[1:] {
					var notice string
					Eventually(inbox).Should(Receive(&notice))
					notices = append(notices, notice)
				}
			}
			Expect(inboxes[0]).NotTo(Receive())
			return lines(notices)
		})
	})

	It("ask new clients to go away while they shut down gracefully, and serve old ones", Label("slow"), func() {
		java, ours := startBoth("enableShutdownGracefully=true", "shutdownWaitTimeSeconds=60")
		javaOutcome, ourOutcome := playOnBoth(java, ours, func(s session) string {
			Expect(s.server.Signal(syscall.SIGTERM)).To(Succeed())
			Eventually(s.ask).WithArguments(lookup("T")).Should(HavePrefix("code 1500"))
			old := lookup("T")
			old.Version = protocol.V5_3_1
			return s.ask(lookup("T")) + s.ask(old)
		})
		Expect(ourOutcome).To(And(Equal(javaOutcome), ContainSubstring("code 17")))
	})
})

// receiveNotices listens as a broker would, and describes the requests that arrive.
func receiveNotices(addr string) (inbox <-chan string, stop func()) {
	listener := must(net.Listen("tcp", addr))
	notices := make(chan string, 16)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				for notice, err := protocol.Read(conn, 1<<20); err == nil; notice, err = protocol.Read(conn, 1<<20) {
					notices <- fmt.Sprint("one-way ", notice.IsOneWay(), " ", describe(notice))
				}
			}()
		}
	}()
	return notices, func() { listener.Close() }
}
