package differential_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

// ids lists the members of broker-a.
func (s session) ids() string {
	return fmt.Sprint("ids ", slices.Sorted(maps.Keys(s.members("broker-a"))))
}

var _ = Describe("A deliberate difference in the routes:", func() {
	differs("A broker reports a new value under its old data version",
		outcomes{java: "^4 queues, 0 mappings", ours: "^8 queues, 1 mappings"},
		func(s session) string {
			static := unique("static")
			b := newBroker("east", "broker-a", 0, "T", static)
			s.do(b.registration())
			b.setQueues("T", 8)
			b.makeStatic(static, 1)
			s.do(b.registration())
			return fmt.Sprintf("%d queues, %d mappings", s.route("T").Queues[0].Read, len(s.route(static).Mappings))
		})

	differs("A compressed registration says `compressed=false`",
		outcomes{java: "^code 1 .* code 17 ", ours: `^code 0 code 0 .*"readQueueNums":4`},
		func(s session) string {
			b := newBroker("east", "broker-a", 0, "T", "U")
			b.compress = true
			return s.ask(with(b.registration(), "compressed", "false")) + " " + s.ask(lookup("T"))
		})

	differs("An unregistration arrives on a connection that the broker has moved on from",
		outcomes{java: `ids \[\]`, ours: `ids \[0\]`},
		func(s session) string {
			b := newBroker("east", "broker-a", 0)
			s.do(b.registration())
			dial(s.server).do(b.registration())
			s.do(b.unregistration())
			s.settle()
			return s.ids()
		})

	differs("A broker that has lost its id to another leaves, and the group has no master",
		outcomes{java: "perm 4", ours: "perm 6"},
		func(s session) string {
			old, successor := newBroker("east", "broker-a", 1, "T", "U"), newBroker("east", "broker-a", 1, "T", "U")
			successor.actingMaster = true
			s.do(old.registration())
			s.do(successor.registration())
			s.do(request(protocol.AddWritePerm, "brokerName", "broker-a"))
			s.do(old.unregistration())
			s.settle()
			return fmt.Sprint("perm ", s.route("T").Queues[0].Perm)
		})

	differs("A broker registers just after it unregistered",
		outcomes{java: "was lost", ours: "never lost"},
		func(s session) string {
			// Java's queue must lag for the loss to show: each unregistration makes it visit all these topics.
			large, b := newBroker("east", "large", 0), newBroker("east", "broker-a", 0)
			for i := range 20_000 {
				large.setQueues(fmt.Sprint("topic-", i), 1)
			}
			s.do(large.registration())
			for range 300 {
				s.do(newBroker("east", "other", 0).unregistration(), b.unregistration(), b.registration())
				s.settle()
				if len(s.members("broker-a")) == 0 {
					return "the registration was lost"
				}
			}
			return "the registration was never lost"
		})

	differs("A connection that two brokers share closes",
		outcomes{java: "^1 left", ours: "^0 left"},
		func(s session) string {
			shared := dial(s.server)
			shared.do(newBroker("east", "broker-a", 0).registration(), newBroker("east", "broker-a", 1).registration())
			shared.Close()
			Eventually(s.members).WithArguments("broker-a").ShouldNot(HaveLen(2))
			s.settle()
			return fmt.Sprint(len(s.members("broker-a")), " left")
		})

	differs("A new address takes a broker's id",
		outcomes{java: `changed="false"`, ours: `changed="true"`},
		func(s session) string {
			old := newBroker("east", "broker-a", 0)
			s.do(old.registration(), newBroker("east", "broker-a", 0).registration())
			return s.ask(old.versionQuery())
		})

	documented("A broker asks for its data version (322), a period and 5 s after its first registration", func() {
		outcomes{java: "^asked 0 times", ours: "^asked 1 times"}.expect(
			playOnBoth(java, startOurs("registrationPeriodSeconds=1"), func(s session) string {
				b, asked := newBroker("east", "broker-a", 0, "T", "U", "V"), 0
				s.do(b.partialRegistration("T", "U"))
				Consistently(func() int {
					if strings.Contains(s.ask(b.versionQuery()), `changed="true"`) {
						asked++
						s.do(b.registration())
					}
					return asked
				}, 12*time.Second, 100*time.Millisecond).Should(BeNumerically("<=", 1))
				return fmt.Sprint("asked ", asked, " times")
			}))
	}, "slow")

	differs("An address registers under a new broker name",
		outcomes{java: `ids \[0\]`, ours: `ids \[\]`},
		func(s session) string {
			b := newBroker("east", "broker-a", 0)
			s.do(b.registration())
			b.group = "broker-b"
			s.do(b.registration())
			return s.ids()
		})

	differs("A first registration is refused for having one topic",
		outcomes{java: `^code 1 .*"east":\["broker-a"\]`, ours: `^code 1 .*"clusterAddrTable":{}`},
		func(s session) string {
			return s.ask(newBroker("east", "broker-a", 0, "T").registration()) + s.ask(request(protocol.GetClusterInfo))
		})

	differs("A slave's bid for id 0 is refused for its `stateVersion`",
		outcomes{java: `ids \[0\] in zone "z2"`, ours: `ids \[0 1\] in zone ""`},
		func(s session) string {
			master, slave := newBroker("east", "broker-a", 0), newBroker("east", "broker-a", 1)
			master.version.StateVersion = 2
			s.do(master.registration(), slave.registration())
			slave.id, slave.zone = 0, "z2"
			s.do(slave.registration())
			return fmt.Sprintf("%s in zone %q", s.ids(), s.clusterInfo().Brokers["broker-a"].Zone)
		})

	differs("A static topic is deleted, or its broker leaves, and the name is used again",
		outcomes{java: "1 1", ours: "0 0"},
		func(s session) string {
			deleted, left := unique("static"), unique("static")
			b := newBroker("east", "broker-a", 0)
			b.makeStatic(deleted, 1)
			b.makeStatic(left, 1)
			s.do(b.registration(), request(protocol.DeleteTopic, "topic", deleted), b.unregistration())
			s.settle()
			s.do(newBroker("east", "broker-b", 0, deleted, left).registration())
			return fmt.Sprint(len(s.route(deleted).Mappings), len(s.route(left).Mappings))
		})

	differs("A topic registration (217) names a known broker and an unknown one",
		outcomes{java: "8 queues", ours: "4 queues"},
		func(s session) string {
			b := newBroker("east", "broker-a", 0, "T", "U")
			s.do(b.registration())
			b.setQueues("T", 8)
			s.do(topicRegistration(b.topics["T"], "broker-a", "missing"))
			return fmt.Sprint(s.route("T").Queues[0].Read, " queues")
		})

	differs("A topic's ordered-topic config is empty",
		outcomes{java: `"orderTopicConf":""`, ours: `"filterServerTable":{},"queueDatas"`},
		func(s session) string {
			key := []string{"namespace", "ORDER_TOPIC_CONFIG", "key", "T"}
			s.do(configUpdate("orderMessageEnable=true"), newBroker("east", "broker-a", 0, "T", "U").registration(),
				with(request(protocol.PutKVConfig, key...), "value", ""))
			defer s.do(request(protocol.DeleteKVConfig, key...))
			return s.ask(lookup("T"))
		})

	documented("More brokers leave at once than `unRegisterBrokerQueueCapacity`", func() {
		java, ours := startBoth("unRegisterBrokerQueueCapacity=1")
		outcomes{java: "^[1-9][0-9]* stay", ours: "^0 stay"}.expect(playOnBoth(java, ours, func(s session) string {
			var unregistrations []func()
			for id := range int64(500) {
				b := newBroker("east", "broker-a", id)
				s.do(b.registration())
				unregistrations = append(unregistrations, func() { _, _ = s.try(b.unregistration()) })
			}
			var leaving sync.WaitGroup
			for _, unregister := range unregistrations {
				leaving.Go(unregister)
			}
			leaving.Wait()
			marker := newBroker("east", "marker", 0)
			s.do(marker.registration())
			Eventually(s.ask).WithArguments(marker.unregistration()).Should(Equal("code 0"))
			s.awaitGone(marker)
			return fmt.Sprint(len(s.members("broker-a")), " stay")
		}))
	}, "slow")

	documented("`clusterTest=true`", func() {
		dial(java).do(newBroker("east", "broker-a", 0, "T", "U").registration())
		javaFront := must(lab.JavaNameServer(harness.Java{NameServers: java.Addr, Config: []string{"clusterTest=true"}}))
		DeferCleanup(javaFront.Kill)
		ourFront := startOurs("clusterTest=true", "productEnvAddr="+java.Addr)
		outcomes{java: `^code 0 .*"broker-a".* code 17 `, ours: `^code 0 .*"broker-a".* code 0$`}.expect(
			playOnBoth(javaFront, ourFront, func(s session) string {
				return s.ask(lookup("T")) + " " + s.ask(newBroker("test", "broker-t", 0).registration())
			}))
	}, "slow")
})
