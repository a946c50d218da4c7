// Package outside runs stock clients on a host that cannot reach any broker's address, for the specs of the gateway and the tunnel.
package outside

import (
	"fmt"
	"os/exec"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

// The LAN is that of hack/local-cluster's nodes. Another suite must make its bridge, in a network namespace of its own.
const (
	Bridge   = "lan"
	BridgeIP = "10.200.0.1"
	IP       = "10.200.0.100"
)

// Host is a network namespace on the LAN, with no route beyond it. Whatever its Lab starts runs there.
type Host struct {
	*harness.Lab
	// NameServer is the address that its clients are given.
	NameServer string
}

// NewHost needs root. The host lasts until the calling spec, or its Ordered container, ends.
func NewHost() *Host {
	GinkgoHelper()
	lab := must(harness.New())
	DeferCleanup(func() error {
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Print(lab.Logs())
		}
		return lab.Close()
	})
	holder := strconv.Itoa(must(lab.Program("made", "unshare", "--net", "sh", "-c", "echo made; exec sleep infinity")).PID())
	lab.Launcher = []string{"nsenter", "--target", holder, "--net"}
	link := "outside" + holder
	Run("ip", "link", "add", link, "up", "master", Bridge, "type", "veth", "peer", "name", Bridge, "netns", holder)
	DeferCleanup(Run, "ip", "link", "delete", link)
	Run(append(lab.Launcher, "sh", "-ec", fmt.Sprintf("ip link set lo up; ip address add %s/24 dev %s; ip link set %[2]s up", IP, Bridge))...)
	return &Host{Lab: lab}
}

// Run runs a command to its end, and expects it to succeed.
func Run(command ...string) {
	GinkgoHelper()
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s: %s", command, output)
}

// ExpectCutOffFrom shows that the host needs a gateway, or a tunnel, for these addresses.
func (h *Host) ExpectCutOffFrom(addresses ...string) {
	GinkgoHelper()
	for _, address := range addresses {
		_, err := must(h.Command("brokers", "-n", address)).Wait()
		Expect(err).To(MatchError(MatchRegexp("connect: (network is unreachable|connection refused)")))
	}
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
