package e2e_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// These specs reach pods directly, which they can since they run in the local cluster's network.
var _ = Describe("With the API server down, containers that are all killed", Serial, Label("slow", "local-cluster"), func() {
	// Every broker has a topic of its own name.
	const brokerName = "broker-a"

	BeforeEach(func() {
		Expect(kubeContext).To(Equal("local"), "only hack/local-cluster can stop its API server: use LABELS='slow && !local-cluster'")
	})

	// killAndResume ends the outage only when every replica has answered.
	killAndResume := func(s site, replicas, addresses, containers []string) {
		GinkgoHelper()
		awaitPeriodicRegistration(func() (string, error) { return fetch("http://" + net.JoinHostPort(addresses[0], "8080") + "/metrics") })
		killContainers(containers)
		answers := make([]time.Time, len(replicas))
		var asking sync.WaitGroup
		for i, address := range addresses {
			asking.Go(func() {
				defer GinkgoRecover()
				answers[i] = awaitFirstAnswer(net.JoinHostPort(address, "9876"), brokerName)
			})
		}
		asking.Wait()
		resumeAPIServer()

		var starts []start
		for i, replica := range replicas {
			Eventually(s.pod).WithArguments(replica).
				Should(And(beReady(), HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", int32(1))))))
			starts = append(starts, s.startOf(replica))
			starts[i].expectPromptAnswer("direct lookups", answers[i])
		}
		expectAsked(starts)
	}

	It("ask the broker on the roster", func() {
		s := siteNamed("api-down")
		s.open()
		s.serve("{}")
		s.startBroker(broker{name: brokerName})
		s.awaitBrokers(threeReplicas, firstHand(brokerName))
		rosterBefore := s.rosterVersion()
		addresses, containers := s.podAddresses(threeReplicas...), s.containers(threeReplicas...)

		pauseAPIServer()
		killAndResume(s, threeReplicas, addresses, containers)

		Expect(s.rosterVersion()).To(Equal(rosterBefore))
	})

	It("ask a broker that came during the outage, and so is on no roster but the pod's own", func() {
		s, replicas := siteNamed("api-down-late"), []string{"demo-0"}
		s.open()
		s.serve("{replicas: 1}")
		// No pod can be made during the outage, so this one becomes a broker when its container restarts.
		s.startBroker(broker{name: brokerName, prepare: "[ -e /dev/shm/ran ] || { : >/dev/shm/ran; echo idle; exec sleep 3600; }"})
		s.awaitPod(brokerName)
		Eventually(s.try).WithArguments("", "logs", brokerName).Should(Equal("idle"))
		addresses, containers, idle := s.podAddresses(replicas...), s.containers(replicas...), s.containers(brokerName)

		pauseAPIServer()
		killContainers(idle)
		killAndResume(s, replicas, addresses, containers)

		By("storing the roster once it can")
		s.rosterVersion()
	})
})

func localCluster(args ...string) {
	GinkgoHelper()
	must(try("", root+"hack/local-cluster", args...))
}

func pauseAPIServer() {
	GinkgoHelper()
	DeferCleanup(func() {
		resumeAPIServer()
		// The outage can outlast the leases of the nodes and the operator, which later specs need.
		kubectl("wait", "nodes", "--all", "--for=condition=Ready", "--timeout", patience.String())
		site{operatorNamespace}.kubectl("wait", "deployment/"+release, "--for=condition=Available", "--timeout", patience.String())
	})
	localCluster("pause-api")
	Expect(try("", "kubectl", kubectlArgs("get", "--raw", "/readyz", "--request-timeout", "1s")...)).Error().To(HaveOccurred())
}

func resumeAPIServer() {
	GinkgoHelper()
	localCluster("resume-api")
}

func killContainers(ids []string) {
	GinkgoHelper()
	localCluster(append([]string{"kill-containers"}, ids...)...)
}

func fetch(url string) (string, error) {
	direct := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := direct.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// awaitFirstAnswer fails unless that answer is the route of the broker's own topic.
func awaitFirstAnswer(address, brokerName string) time.Time {
	GinkgoHelper()
	var route protocol.Route
	Eventually(func() error {
		server, err := client.New(ctx, client.FromList(address), client.Options{Timeout: 3 * time.Second})
		if err != nil {
			return err
		}
		defer server.Close()
		route, err = server.Route(ctx, brokerName)
		if _, refused := errors.AsType[*client.ReplyError](err); refused {
			return StopTrying(fmt.Sprintf("%s gave a wrong answer", address)).Wrap(err)
		}
		return err
	}, time.Minute, 50*time.Millisecond).Should(Succeed())
	Expect(route.Brokers).To(ConsistOf(And(HaveField("Name", brokerName), HaveField("Addresses", HaveKey(int64(protocol.MasterID))))))
	Expect(route.Queues).To(HaveLen(1))
	return time.Now()
}
