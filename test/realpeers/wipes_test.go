package realpeers_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = DescribeTable("A wipe holds on three replicas after the master stops, while its slave registers", Label("slow"),
	func(ctx context.Context, acting bool) {
		const period = 10 * time.Second // the shortest that a stock broker accepts
		openLab()
		replicas := must(lab.Replicas(3, "--supportActingMaster=true", fmt.Sprint("--registrationPeriodSeconds=", period.Seconds())))
		list, often := harness.AddressList(replicas...), fmt.Sprint("registerNameServerPeriod=", period.Milliseconds())
		var master, slave *harness.Server
		if acting {
			master, slave = startActingPair(list, often)
		} else {
			master, slave = startBroker(list, often), startBroker(list, often, "brokerId=1", "brokerRole=SLAVE")
		}
		createTopic("orders", 4, master)
		// The slave's first copy of the topics brings a new data version, which may rightly end a wipe.
		Eventually(func() string { return string(callBroker(slave, allTopicConfigCode).Body) }).Should(ContainSubstring(`"orders"`))

		var tables []observer
		for _, replica := range replicas {
			tables = append(tables, observe(replica))
		}
		everywhere := func(members map[int64]string, perm protocol.Perm) func(Gomega) {
			return func(g Gomega) {
				for _, table := range tables {
					g.Expect(table.brokers()).To(Equal(addresses{"broker-a": members}))
					g.Expect(table.queues("orders")).To(ConsistOf(queuesOn("broker-a", 4, perm)))
				}
			}
		}
		both, slaveAlone := map[int64]string{0: master.Addr, 1: slave.Addr}, map[int64]string{1: slave.Addr}
		Eventually(everywhere(both, readWrite)).Should(Succeed())

		for _, table := range tables {
			Expect(table.WipeWritePerm(ctx, "broker-a")).To(HaveLen(1))
		}
		Consistently(everywhere(both, protocol.PermRead), period, time.Second).Should(Succeed())
		Expect(master.Stop()).To(Succeed())
		Eventually(everywhere(slaveAlone, protocol.PermRead)).Should(Succeed())
		Consistently(everywhere(slaveAlone, protocol.PermRead), 3*period, 200*time.Millisecond).Should(Succeed())

		By("ending when the master is back")
		Expect(master.Start()).To(Succeed())
		Eventually(everywhere(both, readWrite)).Should(Succeed())
	},
	Entry("as a plain slave", false),
	Entry("as the acting master", true),
)
