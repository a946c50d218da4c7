package monitoring_test

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

type dashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []struct {
		Title   string
		Targets []struct{ Expr, LegendFormat string }
	}
}

var (
	chosen       = strings.NewReplacer("$namespace", "mq", "$nameserver", "x", "$__rate_interval", "1m")
	selectors    = regexp.MustCompile(`\b(namesrv_\w+|up)\b(\{[^}]*\})?`)
	legendLabels = regexp.MustCompile(`\{\{(\w+)\}\}`)
	labelValues  = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)
)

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
		Expect(json.Unmarshal([]byte(objects["ConfigMap"].Data["nameserver.json"]), &board)).To(Succeed())
		replicas = must(lab.Replicas(3, certificateFlags()...))
		keepBusy(replicas)
		scraper = startPrometheus(lab, objects, replicas)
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
		for _, panel := range board.Panels {
			for _, target := range panel.Targets {
				want := []OmegaMatcher{Not(valued("NaN"))}
				for _, label := range legendLabels.FindAllStringSubmatch(target.LegendFormat, -1) {
					want = append(want, HaveField("Metric", HaveKey(label[1])))
				}
				if value, ok := known[panel.Title]; ok {
					want = append(want, valued(value))
					delete(known, panel.Title)
				}
				expression := chosen.Replace(target.Expr)
				scraper.poll(expression).Should(HaveEach(And(want...)), panel.Title)
			}
		}
		Expect(known).To(BeEmpty())
	})

	It("has series for every selector of every alert", func() {
		for name, query := range alertQueries(objects["PrometheusRule"]) {
			Expect(scraper.query(query)).Error().NotTo(HaveOccurred(), name)
			Expect(query).To(MatchRegexp(selectors.String()))
			for _, selector := range selectors.FindAllString(query, -1) {
				scraper.poll(selector).Should(HaveEach(labelled("nameserver", "x")), name)
			}
		}
	})

	It("sees no metric, kind or reason that the manual leaves out", func() {
		for _, series := range must(scraper.query(`{__name__=~"namesrv_.+", __name__!~".+_(bucket|sum|count)", pod="x-0"}`)) {
			for _, label := range []string{"__name__", "kind", "result", "reason", "state", "origin", "file"} {
				if value, ok := series.Metric[label]; ok {
					Expect(strings.Contains(manual(), "`"+value+"`")).To(BeTrue(), "the manual lacks %s", value)
				}
			}
		}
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
