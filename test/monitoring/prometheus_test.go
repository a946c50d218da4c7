package monitoring_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

// prometheus is the URL of a running one.
type prometheus string

type sample struct {
	Metric map[string]string
	Value  [2]any // the time, and the number as text
}

// startPrometheus gives each server the labels that pod discovery would, and applies the PodMonitor's relabelings.
func startPrometheus(lab *harness.Lab, objects map[string]object, servers []*harness.NameServer, gateways ...string) prometheus {
	var settings strings.Builder
	fmt.Fprintf(&settings, "global: {scrape_interval: 500ms, evaluation_interval: 500ms}\nrule_files: [%q]\n",
		writeRules(objects["PrometheusRule"], GinkgoT().TempDir()))
	settings.WriteString("scrape_configs:\n- job_name: pod-monitor\n  static_configs:\n")
	discover := func(address, pod, app string) {
		fmt.Fprintf(&settings, "  - {targets: [%q], labels: {namespace: mq, pod: %s, %[3]sinstance: x, %[3]sname: %s}}\n",
			address, pod, "__meta_kubernetes_pod_label_app_kubernetes_io_", app)
	}
	for i, server := range servers {
		discover(server.HTTPAddr, fmt.Sprint("x-", i), "nameserver")
	}
	for _, address := range gateways {
		discover(address, "x-gateway", "nameserver-gateway")
	}
	settings.WriteString("  relabel_configs:\n")
	for _, r := range objects["PodMonitor"].Spec.PodMetricsEndpoints[0].Relabelings {
		fmt.Fprintf(&settings, "  - {source_labels: [%s], target_label: %q, replacement: %q}\n",
			strings.Join(r.SourceLabels, ","), r.TargetLabel, cmp.Or(r.Replacement, "$1"))
	}

	file, address := must(lab.WriteFile("prometheus.yaml", settings.String())), harness.Loopback(must(lab.Port()))
	process := exec.Command("prometheus", "--config.file="+file, "--web.listen-address="+address,
		"--storage.tsdb.path="+filepath.Join(filepath.Dir(file), "data"), "--log.level=warn")
	process.Stderr = GinkgoWriter
	Expect(process.Start()).To(Succeed(), "this suite needs prometheus on PATH")
	DeferCleanup(func() {
		Expect(process.Process.Kill()).To(Succeed())
		_ = process.Wait()
	})
	return prometheus("http://" + address)
}

func (p prometheus) query(expression string) ([]sample, error) {
	response, err := http.PostForm(string(p)+"/api/v1/query", url.Values{"query": {expression}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct{ Result []sample }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Error == "" {
		return answer.Data.Result, err
	}
	return nil, errors.New(answer.Error)
}

func (p prometheus) poll(expression string) AsyncAssertion {
	return Eventually(p.query, patience, "250ms").WithArguments(expression)
}

func valued(number string) OmegaMatcher { return HaveField("Value", ContainElement(number)) }

func labelled(name, value string) OmegaMatcher {
	return HaveField("Metric", HaveKeyWithValue(name, value))
}
