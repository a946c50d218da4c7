package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/api/v1alpha1"
)

var _ = Describe("Each value of the address list, unedited", Ordered, Label("slow"), func() {
	s, applications := siteNamed("addresses"), siteNamed("applications")
	const polling = "unset NAMESRV_ADDR; export JAVA_OPT_EXT=-Drocketmq.namesrv.domain=$NAMESRV_DOMAIN"

	BeforeAll(func() {
		s.open()
		applications.open()
		kubectl("label", "namespace", applications.namespace, v1alpha1.AcceptAddressesLabel+"=true")
		s.serve(fmt.Sprintf("{copyAddressesTo: [%s]}", applications.namespace))
		applications.startToolbox()
	})

	It("leads brokers to every replica: NAMESRV_DOMAIN by polling, NAMESRV_HEADLESS by DNS", func() {
		s.startBroker(broker{name: "polling", prepare: polling, config: []string{"fetchNamesrvAddrByAddressServer=true"}})
		s.startBroker(headlessBroker("resolving"))
		s.awaitBrokers(threeReplicas, firstHand("polling"), firstHand("resolving"))
	})

	It("serves mqadmin in another namespace: NAMESRV_ADDR", func() {
		applications.createTopic(topic)
		for _, replica := range threeReplicas {
			Eventually(s.cli).WithArguments(replica, "route", topic).Should(And(ContainSubstring("polling"), ContainSubstring("resolving")))
		}
	})

	DescribeTable("serves a Java client in another namespace",
		func(prefix, prepare string) {
			Expect(applications.exec(toolbox, "sh", "-c", prepare+"; sh tools.sh Messages exchange "+topic+" 10 "+prefix)).
				To(ContainSubstring("received 10"))
		},
		Entry("NAMESRV_SERVICE", "service-", "export NAMESRV_ADDR=$NAMESRV_SERVICE"),
		Entry("NAMESRV_DOMAIN", "domain-", polling),
	)

	DescribeTable("serves a Go client in another namespace",
		func(key string) {
			sent := applications.startGoProducers(applications.address(key), key).finish()
			applications.expectStored(key, sent.OK)
		},
		EntryDescription("%s"),
		Entry(nil, "NAMESRV_ADDR_IP"),
		Entry(nil, "NAMESRV_ADDR_URL"),
	)
})
