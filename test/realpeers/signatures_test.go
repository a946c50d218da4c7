package realpeers_test

import (
	"context"
	"os"
	"path/filepath"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
)

const accounts = `accounts:
- {accessKey: brokers, secretKey: secret-of-brokers, role: broker}
- {accessKey: admins, secretKey: secret-of-admins, role: admin}
- {accessKey: readers, secretKey: secret-of-readers, role: reader}
`

const refusal = "outcome=refused"

// Brokers add their zone before they sign, and clients after.
var inZone = []string{"rocketmq.zone=z1", "rocketmq.zone.mode=true"}

func startGuarded(args ...string) *harness.NameServer {
	GinkgoHelper()
	return must(lab.NameServer(append(args, "--credentialsFile="+must(lab.WriteFile("credentials.yaml", accounts)))...))
}

var _ = Describe("A server with credentials", func() {
	BeforeEach(openLab)

	It("routes a broker that signs, for as long as it runs, and serves Java clients that sign their lookups", func() {
		open, closed := startGuarded(), startGuarded("--signLookups=true")
		table := observe(open)
		broker := must(lab.Broker(harness.Java{
			NameServers: harness.AddressList(open, closed), Properties: inZone,
			Config: []string{harness.BrokerKey("secret-of-brokers"), "enableSingleTopicRegister=true", "enableSlaveActingMaster=true", "skipPreOnline=true"},
		}))
		createTopic("orders", 4, broker)
		Eventually(table.holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {0: broker.Addr}}))
		Expect(observe(closed).route("orders")).Error().To(MatchError(client.ErrDenied))
		reader := append(inZone, "accessKey=readers", "secretKey=secret-of-readers")
		together(
			func() {
				exchange(harness.Java{Version: harness.V5, NameServers: closed.Addr, Properties: reader}, "orders")
			},
			func() {
				exchange(harness.Java{Version: harness.V4, NameServers: closed.Addr, Properties: reader}, "orders")
			},
		)

		Expect(broker.Stop()).To(Succeed())
		Expect(table.brokers()).To(BeEmpty())
		Expect(open.Output()).NotTo(ContainSubstring(refusal))
		Expect(open.Output() + closed.Output()).NotTo(ContainSubstring("secret-of"))
	})

	DescribeTable("refuses a broker, which a server in audit mode only reports",
		func(version, reason string, config ...string) {
			enforcing, auditing := startGuarded(), startGuarded("--signatureMode=audit")
			broker := must(lab.Broker(harness.Java{Version: version, NameServers: harness.AddressList(enforcing, auditing), Config: config}))
			Eventually(observe(auditing).brokers).Should(Equal(addresses{"broker-a": {0: broker.Addr}}))
			Eventually(auditing.Output).Should(ContainSubstring(reason))
			Eventually(enforcing.Output).Should(And(ContainSubstring(refusal), ContainSubstring(reason)))
			Expect(observe(enforcing).brokers()).To(BeEmpty())
		},
		Entry("that does not sign", Label("slow"), harness.V5, "must be signed"),
		Entry("with a wrong key", harness.V5, "does not match", harness.BrokerKey("wrong")),
		Entry("of 4.9.7, which cannot sign", Label("slow"), harness.V4, "must be signed", harness.BrokerKey("secret-of-brokers")),
	)

	DescribeTable("takes mqadmin's writes only with an admin's key",
		func(version string) {
			server := startGuarded()
			table := observe(server)
			home := GinkgoT().TempDir()
			Expect(os.CopyFS(home, fstest.MapFS{"conf/logback_tools.xml": {Data: []byte("<configuration/>")}})).To(Succeed())
			admin := must(lab.Admin(harness.Java{Version: version, NameServers: server.Addr, Properties: append(inZone, "rocketmq.home.dir="+home)}))
			put := func(value, keys string) string {
				Expect(os.WriteFile(filepath.Join(home, "conf", "tools.yml"), []byte(keys), 0o600)).To(Succeed())
				return must(admin.Run("updateKvConfig", "-s", "space", "-k", "key", "-v", value))
			}

			Expect(put("signed 值", "{accessKey: admins, secretKey: secret-of-admins}")).To(ContainSubstring("success"))
			Expect(admin.Run("updateNamesrvConfig", "-k", "orderMessageEnable", "-v", "true")).To(ContainSubstring("success"), "it has a body")
			Expect(put("unsigned", "")).To(ContainSubstring("must be signed"))
			Expect(put("wrong key", "{accessKey: admins, secretKey: wrong}")).To(ContainSubstring("does not match"))
			Expect(put("wrong role", "{accessKey: readers, secretKey: secret-of-readers}")).To(ContainSubstring("needs the role admin"))
			Expect(table.GetKV(context.Background(), "space", "key")).To(Equal("signed 值"))
		},
		Entry(nil, harness.V5),
		Entry(nil, Label("slow"), harness.V4),
	)
})
