package nameserver_test

import (
	"context"
	"strconv"
	"strings"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The notice of a group's new leader", func() {
	var (
		replica *Replica
		members [3]*Fake // by id
	)
	join := func(id int, address string, actingMaster bool) *Wire {
		return registerOn(replica, "a", "brokerId", strconv.Itoa(id), "brokerAddr", address,
			"haServerAddr", "ha-"+strconv.Itoa(id), "enableActingMaster", strconv.FormatBool(actingMaster))
	}
	joinAll := func(actingMaster bool) (master *Wire) {
		master = join(0, members[0].Address, actingMaster)
		join(1, members[1].Address, actingMaster)
		join(2, members[2].Address, actingMaster)
		return master
	}
	noticesOf := func(id int) (notices []map[string]string) {
		for _, request := range members[id].Requests() {
			Expect(request).To(And(HaveField("Code", protocol.NotifyMinBrokerID), HaveField("Flag", protocol.FlagOneWay)))
			fields := map[string]string{}
			for _, field := range request.Fields {
				fields[string(field.Key)] = string(field.Value)
			}
			notices = append(notices, fields)
		}
		return notices
	}
	BeforeEach(func() {
		for id := range members {
			members[id] = StartFake(Accept)
		}
		replica = StartReplica(func(c *nameserver.Config) { c.NotifyMinBrokerIDChanged = true })
	})

	It("goes to the slaves when the master leaves, and when it is back", func() {
		Expect(joinAll(true).Close()).To(Succeed())
		left := map[string]string{"minBrokerId": "1", "minBrokerAddr": members[1].Address, "offlineBrokerAddr": members[0].Address}
		for id := 1; id <= 2; id++ {
			Eventually(noticesOf).WithArguments(id).Should(HaveExactElements(left))
		}

		join(0, members[0].Address, true)
		back := map[string]string{"minBrokerId": "0", "minBrokerAddr": members[0].Address, "haBrokerAddr": "ha-0"}
		for id := 1; id <= 2; id++ {
			Eventually(noticesOf).WithArguments(id).Should(HaveExactElements(left, back))
		}
		Expect(noticesOf(0)).To(BeEmpty())
	})

	It("keeps its order, though the server is slow to log the first change", func() {
		logging, rejoined := make(chan struct{}), make(chan struct{})
		replica = NewReplica(func(c *nameserver.Config) { c.NotifyMinBrokerIDChanged = true })
		server, err := nameserver.New(replica.Config, funcr.New(func(_, line string) {
			if strings.Contains(line, "Broker left") && strings.Contains(line, members[0].Address) {
				close(logging)
				<-rejoined
			}
		}, funcr.Options{}))
		Expect(err).NotTo(HaveOccurred())
		stop := Background(func(ctx context.Context) { Expect(server.Run(ctx)).To(Succeed()) })
		Eventually(server.Listening()).Should(BeClosed())

		Expect(joinAll(true).Close()).To(Succeed())
		Eventually(logging).Should(BeClosed())
		join(0, members[0].Address, true)
		close(rejoined)
		Eventually(noticesOf).WithArguments(1).Should(HaveExactElements(HaveKeyWithValue("minBrokerId", "1"), HaveKeyWithValue("minBrokerId", "0")))
		stop()
	})

	It("reaches one slave though another is down", func() {
		master := join(0, members[0].Address, true)
		join(1, DeadAddress(), true)
		join(2, members[2].Address, true)
		Expect(master.Close()).To(Succeed())
		Eventually(noticesOf).WithArguments(2).Should(HaveLen(1))
		Eventually(replica.Log("Cannot tell a broker", "connection refused")).Should(HaveLen(1))
	})

	DescribeTable("is not sent", func(actingMaster bool, then func(master *Wire)) {
		then(joinAll(actingMaster))
		Eventually(replica.Log("Broker left", "id=0")).Should(HaveLen(1))
		Consistently(members[1].Requests).Should(BeEmpty())
	},
		Entry("to a group that has no acting master", false, func(master *Wire) { master.Close() }),
		Entry("once it is turned off", true, func(master *Wire) {
			Expect(master.Call(update("notifyMinBrokerIdChanged=false"))).To(BeAccepted())
			master.Close()
		}),
	)

	It("is not sent by a replica that closes the master's connection as it stops", func() {
		joinAll(true)
		replica.Stop()
		Consistently(members[1].Requests).Should(BeEmpty())
		Expect(replica.Log("Broker left")()).To(BeEmpty())
	})
})
