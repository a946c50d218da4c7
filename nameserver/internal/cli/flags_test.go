package cli_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
)

var _ = Describe("Flags", func() {
	It("sign a write, from a file or from the environment", func() {
		put := []string{"kv", "put", "space", "key", "value", "-n", testbed.StartReplica(testbed.Account("admin", "the-secret")).Address}
		Expect(run(put...)).To(And(exitWith(2, "failed on 1 of 1"), HaveField("Out", ContainSubstring("code 16"))))
		Expect(run(append(put, "--accessKey", "admin", "--secretKeyFile", testbed.File("\uFEFFthe-secret\r\n"))...).Status).To(BeZero())

		GinkgoT().Setenv("NAMESRV_ACCESS_KEY", "admin")
		GinkgoT().Setenv("NAMESRV_SECRET_KEY", "the-secret")
		Expect(run(put...).Status).To(BeZero())
	})

	It("turn on TLS, and verify the server unless told not to", func() {
		certificate := testbed.NewCertificate()
		topics := func(flags ...string) outcome { return run(append([]string{"topics"}, flags...)...) }
		GinkgoT().Setenv("NAMESRV_ADDR", testbed.StartReplica(certificate.Enforce).Address)

		Expect(topics(certificate.Flags()...)).To(BeZero())
		Expect(topics("--insecureSkipVerify", "--certFile", certificate.CertFile, "--keyFile", certificate.KeyFile)).To(BeZero())
		Expect(topics()).To(exitWith(2, "if it requires TLS"))
		Expect(topics(testbed.NewCertificate().Flags()...)).To(exitWith(2, "unknown authority"))
		Expect(topics(append(certificate.Flags(), "--serverName", "other")...)).To(exitWith(2, "other"))
	})

	It("bound the wait for a hung server", func() {
		Expect(run("brokers", "--timeout", "50ms", "-n", testbed.HungAddress())).To(exitWith(2, "no answer in time"))
	})

	DescribeTable("that are wrong get one line and status 2", func(cause string, args ...string) {
		Expect(run(args...)).To(And(exitWith(2, cause), HaveField("Out", "")))
	},
		Entry(nil, "usage: nameserver route TOPIC", "route"),
		Entry(nil, "usage: nameserver kv put NAMESPACE KEY VALUE", "kv", "put", "a", "b"),
		Entry(nil, `unknown command "set"; see nameserver kv --help`, "kv", "set"),
		Entry(nil, "unknown flag: --color", "topics", "--color"),
		Entry(nil, `"yaml" is not one of table, json`, "topics", "-o", "yaml"),
		Entry(nil, `"ns-0" is not host:port`, "topics", "-n", "ns-0"),
		Entry(nil, "no name server is listed", "topics", "-n", ""),
		Entry(nil, "--timeout must be above zero", "topics", "--timeout", "0s"),
		Entry(nil, "signing needs both", "topics", "--accessKey", "admin"),
		Entry(nil, "--caFile: open no-such-file", "topics", "--caFile", "no-such-file"),
		Entry(nil, "--certFile and --keyFile", "topics", "--certFile", "no-such-file"),
		Entry(nil, "two or more name servers", "diff"),
		Entry(nil, "not both", "diff", "a.invalid:1", "-n", "b.invalid:1"),
		Entry(nil, "--listen is required", "gateway"),
		Entry(nil, "give --ports to relay brokers, or --addressMap", "gateway", "--listen=127.0.0.1:0"),
		Entry(nil, "--ports and --advertise go together", "gateway", "--listen=127.0.0.1:0", "--ports=4-7"),
		Entry(nil, "give it without a port", "gateway", "--listen=127.0.0.1:0", "--ports=4-7", "--advertise=mq.invalid:9876"),
		Entry(nil, `"0.0.0.0" is no host or IP that a client could dial`, "gateway", "--listen=127.0.0.1:0", "--ports=4-7", "--advertise=0.0.0.0"),
		Entry(nil, `"7-4" is no range of ports`, "gateway", "--listen=127.0.0.1:0", "--ports=7-4", "--advertise=mq.invalid"),
		Entry(nil, "no room for a broker", "gateway", "--listen=127.0.0.1:0", "--ports=10911-10912", "--advertise=::1"),
		Entry(nil, "--portsFile: open /proc/ports.json", "gateway", "--listen=127.0.0.1:0", "--ports=4-7", "--advertise=mq.invalid", "--portsFile=/proc/ports.json"),
		Entry(nil, `--allow: "office" is no IP or network`, "gateway", "--listen=127.0.0.1:0", "--addressMap=x", "--allow=::1,office"),
		Entry(nil, "--addressMap: open no-such-file", "gateway", "--listen=127.0.0.1:0", "--addressMap=no-such-file"),
		Entry(nil, "usage: nameserver tunnel NAME", "tunnel"),
		Entry(nil, "is no loopback IP and port", "tunnel", "x", "--listen=0.0.0.0:9876"),
		Entry(nil, "no-such-file: no such file", "tunnel", "x", "--kubeconfig=no-such-file"),
		Entry(nil, "there is no kubeconfig with a current context", "tunnel", "x", "--kubeconfig=/dev/null"),
		Entry(nil, "--addressFile is required", "sidecar"),
		Entry(nil, "open no-such-file", "sidecar", "--listen", "127.0.0.1:0", "--addressFile", "no-such-file"),
		Entry(nil, `"xml" is not one of text, json`, "sidecar", "--addressFile", "no-such-file", "--logFormat", "xml"),
	)
})
