package testbed

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// PeakMemory returns the most bytes that a running process has had resident.
func PeakMemory(session *gexec.Session) int {
	GinkgoHelper()
	_, rest, _ := strings.Cut(Content(fmt.Sprintf("/proc/%d/status", session.Command.Process.Pid)), "VmHWM:")
	var kibibytes int
	Expect(fmt.Sscan(rest, &kibibytes)).To(Equal(1))
	return kibibytes << 10
}
