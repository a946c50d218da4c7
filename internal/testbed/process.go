package testbed

import (
	"os/exec"
	"slices"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

// Binary is the path of the nameserver program.
type Binary string

// Build makes the program as a release does, with the version 1.2.3. Call it from BeforeSuite.
func Build() Binary {
	GinkgoHelper()
	path, err := gexec.BuildWithEnvironment("namesrv.dev/operator/nameserver/cmd/nameserver",
		[]string{"CGO_ENABLED=0", "GOFLAGS=-trimpath"}, "-buildvcs=false", "-ldflags=-s -X main.version=1.2.3")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(gexec.CleanupBuildArtifacts)
	return Binary(path)
}

// Process is a replica in a process of its own, which signals can reach.
type Process struct {
	*Replica
	*gexec.Session
	command []string
}

// Run starts r as a process. The launcher, such as {"prlimit", "--nofile=64"}, must exec its arguments.
func (b Binary) Run(r *Replica, launcher ...string) *Process {
	GinkgoHelper()
	p := &Process{Replica: r, command: slices.Concat(launcher, []string{string(b), "-c", File(r.Config.String())})}
	p.Start()
	return p
}

// Start runs the process again after it has ended, and returns once it listens.
func (p *Process) Start() {
	GinkgoHelper()
	session, err := gexec.Start(exec.Command(p.command[0], p.command[1:]...), nil, p.logWriter())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait() })
	p.Session, p.Stop = session, func() { p.End(syscall.SIGTERM) }
	Eventually(session).Should(gbytes.Say("boot success"))
}

// End sends a signal, and waits for the process to end.
func (p *Process) End(signal syscall.Signal) { p.Signal(signal).Wait() }
