package hosts_test

import (
	"os/exec"

	"github.com/google/go-containerregistry/pkg/name"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("The Compose file", func() {
	var compose project
	BeforeEach(func() { compose = loadProject(repository + "/deploy/compose.yaml") })

	It("names the image that make builds", func() {
		tag := must(name.NewTag(compose.Services["namesrv"].Image))
		Expect(output(start(exec.Command("tar", "-xOf", repository+"/dist/nameserver.tar", "manifest.json")))).To(ContainSubstring(tag.String()))
	})

	It("keeps the key-value config when the name server's container is replaced", func() {
		first := compose.up()
		output(first.exec("nameserver", "kv", "put", "space", "key", "value"))
		Expect(compose.stop("namesrv", first)).To(BeZero())
		Expect(output(compose.up().exec("nameserver", "kv", "get", "space", "key"))).To(Equal("value\n"))
	})

	It("has a broker that serves clients on the host and in a container, and unregisters when it is stopped", Label("slow"), func() {
		tarball := GinkgoT().TempDir() + "/peers.tar"
		build := exec.Command("test/e2e/peers/build-image", "localhost/peers:test", tarball)
		build.Dir = repository
		output(start(build).Wait("10m"))
		peers, hostsFile := loadImage(tarball), bind(tempFile("127.0.0.1 localhost\n172.30.1.1 namesrv\n"), "/etc/hosts")
		run := func(b bundle) container {
			b.Mounts = append(b.Mounts, hostsFile)
			c := b.run()
			Eventually(c.dir + "/pid").Should(BeAnExistingFile())
			return c
		}

		idle := compose.create("broker", peers)
		idle.Args = []string{"sleep", "3600"}
		server, gateway, host := compose.up(), run(compose.create("gateway", serverImage)), run(idle)
		brokerIP, _ := link(1, server, gateway)
		_, gatewayIP := link(2, host, gateway)
		host.publish(compose.Services["gateway"].Ports, gatewayIP)
		bundle := compose.create("broker", peers)
		bundle.Network = server.network()
		broker := run(bundle)
		Eventually(broker.Out).Should(gbytes.Say("boot success"))
		Eventually(func() string { return output(server.exec("nameserver", "brokers")) }).Should(ContainSubstring(brokerIP + ":10911"))

		for nameServer, client := range map[string]container{"127.0.0.1:9876": host, "namesrv:9876": broker} {
			Expect(output(client.exec("sh", "-c", "NAMESRV_ADDR=$0 sh tools.sh Messages exchange DefaultCluster 10 $0", nameServer))).To(ContainSubstring("received 10"))
		}
		Expect(gateway.checkHealth()).To(gexec.Exit(0))

		Expect(compose.stop("broker", broker)).To(BeZero())
		Eventually(server.Err).Should(gbytes.Say("Broker left.*reason=unregistered"))
		Expect(compose.stop("gateway", gateway)).To(BeZero())
	})
})
