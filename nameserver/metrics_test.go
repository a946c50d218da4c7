package nameserver_test

import (
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The metrics", func() {
	var replica *Replica
	BeforeEach(func() { replica = StartReplica() })

	use := func() {
		wire := registerOn(replica, "a")
		for _, request := range []*protocol.Command{
			Lookup("orders"), Lookup("payments"), Lookup("none"), Request(9999), Request(protocol.RegisterBroker), update("peers=x"),
		} {
			Expect(wire.Call(request)).NotTo(BeNil())
		}
	}

	It("count requests by kind and result, and show the table", func() {
		use()
		for series, value := range map[string]int{
			`namesrv_requests_total{kind="get_route",result="success"}`:       2,
			`namesrv_requests_total{kind="get_route",result="not_found"}`:     1,
			`namesrv_requests_total{kind="register_broker",result="success"}`: 1,
			`namesrv_requests_total{kind="register_broker",result="error"}`:   1,
			`namesrv_requests_total{kind="update_config",result="denied"}`:    1,
			`namesrv_requests_total{kind="unknown",result="error"}`:           1,
			`namesrv_request_duration_seconds_count{kind="get_route"}`:        3,
			`namesrv_brokers{origin="first_hand"}`:                            1,
			`namesrv_brokers{origin="borrowed"}`:                              0,
			`namesrv_topics`:                                                  2,
			`namesrv_connections`:                                             1,
			`namesrv_ready`:                                                   1,
		} {
			Eventually(replica.Metric(series)).Should(BeEquivalentTo(value), series)
		}
		Expect(replica.Metric(`namesrv_request_duration_seconds_sum{kind="register_broker"}`)()).To(BeNumerically(">", 0))
	})

	It("have every series from the start, whatever peers send", func() {
		series := func() []string {
			page, err := replica.Get("/metrics")
			Expect(err).NotTo(HaveOccurred())
			return regexp.MustCompile(`(?m)^namesrv_\S+`).FindAllString(page, -1)
		}
		before := series()
		use()
		Expect(series()).To(And(Not(BeEmpty()), Equal(before)))
	})
})
