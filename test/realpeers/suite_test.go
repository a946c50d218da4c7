// Package realpeers_test runs unmodified brokers, clients and tools of Apache RocketMQ against our server.
package realpeers_test

import (
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

func TestRealPeers(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Real peers")
}

const patience = 90 * time.Second

// lab belongs to the running spec, or to its Ordered container.
var lab *harness.Lab

func openLab() {
	lab = must(harness.New())
	lab.AskBrokers = true
	DeferCleanup(lab.Close)
}

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Print(lab.Logs())
	}
})

// together runs steps at once, since a JVM takes seconds to start.
func together(steps ...func()) {
	var group sync.WaitGroup
	for _, step := range steps {
		group.Go(func() {
			defer GinkgoRecover()
			step()
		})
	}
	group.Wait()
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
