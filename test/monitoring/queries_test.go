package monitoring_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// certificateFlags make a certificate that ends tomorrow.
func certificateFlags() []string {
	dir := GinkgoT().TempDir()
	cert, key := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
	run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "1", "-subj", "/CN=x", "-out", cert, "-keyout", key)
	return []string{"--tls.test.mode.enable=false", "--tls.server.certPath=" + cert, "--tls.server.keyPath=" + key}
}

// keepBusy runs a broker that the last server must borrow, a client, and a stray HTTP caller.
func keepBusy(servers []*harness.NameServer) {
	ctx, cancel := context.WithCancel(context.Background())
	connection := must(client.New(ctx, client.FromList(harness.AddressList(servers[:len(servers)-1]...)), client.Options{}))
	registrar := client.NewRegistrar(connection, client.RegistrarOptions{Period: time.Second})
	must(registrar.Register(ctx, client.Broker{Cluster: "C", Name: "b", Address: "127.0.0.1:10911", Topics: []protocol.TopicConfig{
		{Name: "orders", ReadQueues: 8, WriteQueues: 8, Perm: 6}, {Name: "payments", ReadQueues: 8, WriteQueues: 8, Perm: 6},
	}}))
	var busy sync.WaitGroup
	busy.Go(func() {
		for ticks := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-ticks {
			_, _ = connection.Route(ctx, "orders")
			if response, err := http.Get("http://" + servers[0].Addr); err == nil {
				response.Body.Close()
			}
		}
	})
	DeferCleanup(func() {
		cancel()
		busy.Wait()
		_ = registrar.Close(context.Background()) // The servers may be gone.
		connection.Close()
	})
}

var _ = Describe("A Prometheus that scrapes three replicas", Ordered, func() {
	var (
		objects  map[string]object
		board    dashboard
		replicas []*harness.NameServer
		scraper  prometheus
	)
	alert := func(name string) AsyncAssertion { return scraper.poll(`ALERTS{alertname="` + name + `"}`) }

	BeforeAll(func() {
		lab := must(harness.New())
		DeferCleanup(lab.Close)
		objects = render()
		board = dashboardOf(objects)
		lab.Launcher = []string{"env", "GOMEMLIMIT=435MiB"} // as in a pod
		replicas = must(lab.Replicas(3, certificateFlags()...))
		keepBusy(replicas)
		must(must(lab.Command("drain", "b", "--hold", "-n", replicas[0].Addr)).Wait())
		first := must(lab.PortRange())
		gateway := harness.Loopback(first + 4)
		must(lab.Command("gateway", "-n", replicas[0].Addr, "--listen=127.0.0.1:0", "--httpListen", gateway,
			"--advertise=127.0.0.1", fmt.Sprintf("--ports=%d-%d", first, first+3)))
		scraper = startPrometheus(lab, objects, replicas, gateway)
		scraper.poll("sum(namesrv_ready)").Should(ConsistOf(valued("3")))
	})

	It("fills every variable of the dashboard", func() {
		Expect(board.Templating.List).To(HaveLen(3))
		for _, variable := range board.Templating.List[1:] {
			parts := labelValues.FindStringSubmatch(chosen.Replace(variable.Query))
			Expect(scraper.query(parts[1])).To(HaveEach(labelled(parts[2], chosen.Replace("$"+variable.Name))))
		}
	})

	It("fills every panel, with the labels of its legend", func() {
		known := map[string]string{"Ready replicas": "3", "Brokers": "1", "Topics": "2", "Replicas that disagree": "0"}
		scraper.expectFilled(board.Panels, known)
	})

	It("has series for every selector of every alert", func() {
		for name, query := range alertQueries(objects["PrometheusRule"]) {
			if !isForController(query) {
				scraper.expectSelected(name, query)
			}
		}
	})

	It("sees no metric, kind or reason that the manual leaves out", func() {
		scraper.expectDocumented()
		Expect(scraper.query(`{__name__=~"namesrv_controller_.+"}`)).To(BeEmpty())
	})

	It("starts the alerts that are true, and more as replicas die", func() {
		scraper.poll("count by (alertname) (ALERTS)").Should(ConsistOf(
			labelled("alertname", "NameServerBrokersBorrowed"),
			labelled("alertname", "NameServerCertificateExpiring"),
			labelled("alertname", "NameServerRefusing"),
		))
		replicas[2].Kill()
		alert("NameServerReplicaNotReady").Should(ConsistOf(labelled("pod", "x-2")))
		alert("NameServerPeerUnreachable").Should(HaveLen(2))
		alert("NameServerUnavailable").Should(BeEmpty())
		replicas[0].Kill()
		replicas[1].Kill()
		alert("NameServerUnavailable").Should(ConsistOf(labelled("nameserver", "x")))
	})
})
