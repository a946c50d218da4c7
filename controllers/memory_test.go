package controllers_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	benchmarkServers   = 200
	brokersPerServer   = 20
	unrelatedObjects   = 10_000
	unrelatedBytes     = 8 << 10
	memoryTargetMiB    = 100
	settledMeasureTime = 30 * time.Second
)

// BenchmarkOperatorMemory reports the peak resident memory of the real operator process, on Linux, while it sets up
// 200 NameServers among 10,000 unrelated ConfigMaps and Secrets, sees their 600 pods get ready, and polls them.
func BenchmarkOperatorMemory(b *testing.B) {
	RegisterTestingT(b)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	log.SetLogger(logr.Discard())
	binary := buildOperator(b.TempDir())

	for b.Loop() {
		b.ReportMetric(measureOperator(binary, b.TempDir()), "peak-MiB")
	}
}

func measureOperator(binary, dir string) float64 {
	api = startAPIServer("10.96.0.0/16", "192.0.2.1")
	defer func() { Expect(api.environment.Stop()).To(Succeed()) }()
	defer api.observeStatefulSets()()
	namespace := newNamespace()
	createUnrelatedObjects(namespace)

	kubeconfig := filepath.Join(dir, "kubeconfig")
	Expect(os.WriteFile(kubeconfig, api.environment.KubeConfig, 0o600)).To(Succeed())
	process := exec.Command(binary, "--default-image=example.com/namesrv:1", "--log-level=error",
		"--metrics-bind-address=127.0.0.1:0", "--health-probe-bind-address=127.0.0.1:0")
	process.Env, process.Stderr = []string{"KUBECONFIG=" + kubeconfig}, os.Stderr
	Expect(process.Start()).To(Succeed())
	defer func() {
		Expect(process.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(process.Wait()).To(Succeed())
	}()

	servers := make([]nameServer, benchmarkServers)
	for i := range servers {
		servers[i] = nameServer{namespace, fmt.Sprint("server", i)}
		Expect(api.Create(ctx, servers[i].manifest("{}"))).To(Succeed())
	}
	replica := httptest.NewServer(http.HandlerFunc(serveFleetSummary))
	defer replica.Close()
	for _, server := range servers {
		server.awaitOperator()
		for ordinal := range 3 {
			server.startPodAt(ordinal, replica.Listener.Addr().(*net.TCPAddr))
		}
	}
	for _, server := range servers {
		Eventually(server.conditions).Should(And(beServing(), haveCondition("RoutesAgree", "True", "Agreed")))
	}
	peak := func() float64 { return peakMiB(process.Process.Pid) }
	Consistently(peak, settledMeasureTime, time.Second).Should(BeNumerically("<", memoryTargetMiB))
	return peak()
}

func serveFleetSummary(w http.ResponseWriter, _ *http.Request) {
	brokers := make([]string, brokersPerServer)
	for i := range brokers {
		brokers[i] = fmt.Sprintf(`{"cluster":"C","name":"broker-%d","id":0,"firstHand":true,"digest":"%016x"}`, i, i)
	}
	fmt.Fprintf(w, `{"ready":true,"topics":10000,"brokers":[%s]}`, strings.Join(brokers, ","))
}

func buildOperator(dir string) string {
	binary := filepath.Join(dir, "operator")
	build := exec.Command("go", "build", "-trimpath", "-o", binary, "./cmd/operator")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	Expect(build.Run()).To(Succeed())
	return binary
}

func createUnrelatedObjects(namespace string) {
	filling := map[string]string{"data": strings.Repeat("a", unrelatedBytes)}
	var creating errgroup.Group
	creating.SetLimit(8)
	for i := range unrelatedObjects / 2 {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("unrelated", i)}
		creating.Go(func() error { return api.Create(ctx, &corev1.ConfigMap{ObjectMeta: meta, Data: filling}) })
		creating.Go(func() error { return api.Create(ctx, &corev1.Secret{ObjectMeta: meta, StringData: filling}) })
	}
	Expect(creating.Wait()).To(Succeed())
}

func peakMiB(pid int) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	kiB := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1]
	return must(strconv.ParseFloat(string(kiB), 64)) / 1024
}
