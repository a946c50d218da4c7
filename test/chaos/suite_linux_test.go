// Package chaos_test runs three replicas of the real program in network namespaces, under kills, pauses and cuts.
package chaos_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Brokers run ten times as fast as stock ones. The server's own times cannot be scaled.
const (
	period         = 3 * time.Second
	lease          = 12 * time.Second
	requestTimeout = 2400 * time.Millisecond
	// An acting-master pair is scaled less, so that a busy machine does not end its lease.
	shortLease = 4 * time.Second
	heartbeat  = 400 * time.Millisecond

	grace = period + 5*time.Second
	// longestPeriod is the most that any broker leaves between registrations.
	longestPeriod = time.Minute
	noticeCut     = 3500 * time.Millisecond
	inTouchTime   = 2 * time.Second
	returnTime    = 5 * time.Second

	// margin is added to a promised time, and patience is for what has none.
	margin   = 2 * time.Second
	patience = 30 * time.Second
)

var (
	binary string
	chosen Report
)

func TestChaos(t *testing.T) {
	RegisterFailHandler(Fail)
	config, _ := GinkgoConfiguration()
	config.Timeout = 0x7fff * time.Hour // Ginkgo's hour would end the soak
	chosen = PreviewSpecs("Chaos", config)
	RunSpecs(t, "Chaos", config)
}

var _ = BeforeSuite(func() {
	Expect(os.Geteuid()).To(BeZero(), "only root can make network namespaces")
	for tool, source := range map[string]string{"ip": "iproute2", "tc": "iproute2", "nft": "nftables"} {
		Expect(exec.LookPath(tool)).Error().NotTo(HaveOccurred(), "install %s", source)
	}
	var err error
	binary, err = filepath.Abs(cmp.Or(os.Getenv("CHAOS_BINARY"), "../../bin/nameserver"))
	Expect(err).NotTo(HaveOccurred())
	Expect(binary).To(BeARegularFile(), "run `make build`, or set CHAOS_BINARY")
	startStories()
})
