package e2e_test

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// traffic is a program of peers/ that keeps asking or sending, and prints the outcome of each attempt.
type traffic struct {
	name    string
	input   io.Closer
	session *gexec.Session
}

// startTraffic returns once an attempt has succeeded.
func (s site) startTraffic(name, pod string, command ...string) traffic {
	GinkgoHelper()
	remote := exec.Command("kubectl", s.kubectlArgs(append([]string{"exec", "--stdin", pod, "--"}, command...)...)...)
	input, err := remote.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	session, err := gexec.Start(remote, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill() })

	t := traffic{name, input, session}
	t.awaitSuccess("")
	return t
}

// startLookups asks each server of the list for the topic, which one broker holds.
func (s site) startLookups(list string) traffic {
	GinkgoHelper()
	return s.startTraffic("lookups", toolbox, "probe", "lookups", list, topic, "1")
}

// startNewcomers is startLookups with a new client for each lookup.
func (s site) startNewcomers(list string) traffic {
	GinkgoHelper()
	return s.startTraffic("new clients", toolbox, "probe", "newcomers", list, topic, "1")
}

func (s site) startGoProducers(source, prefix string) traffic {
	GinkgoHelper()
	return s.startTraffic("Go producers", toolbox, "probe", "produce", source, topic, prefix)
}

func (t traffic) attempts(outcome, containing string) (lines []string) {
	for line := range strings.Lines(string(t.session.Out.Contents())) {
		if strings.HasPrefix(line, outcome+" ") && strings.Contains(line, containing) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (t traffic) attemptsSince(moment time.Time, outcome, containing string) []string {
	return slices.DeleteFunc(t.attempts(outcome, containing), func(attempt string) bool { return timeOf(attempt).Before(moment) })
}

// timeOf reads the time from a line of the probe.
func timeOf(attempt string) time.Time {
	GinkgoHelper()
	at, err := time.Parse(time.RFC3339Nano, strings.Fields(attempt)[1])
	Expect(err).NotTo(HaveOccurred())
	return at
}

// awaitSuccess waits for one more successful attempt whose line holds the text.
func (t traffic) awaitSuccess(containing string) {
	GinkgoHelper()
	before := len(t.attempts("ok", containing))
	Eventually(func() bool {
		Expect(t.session).NotTo(gexec.Exit(), t.name)
		t.expectNothingWrong()
		return len(t.attempts("ok", containing)) > before
	}).Should(BeTrue(), "%s: no success", t.name)
}

func (t traffic) expectNothingWrong() {
	GinkgoHelper()
	Expect(t.attempts("wrong", "")).To(BeEmpty(), t.name)
}

type tally struct{ OK, Unanswered int }

// finish fails on any wrong answer. Attempts that reached no server are only counted.
func (t traffic) finish() tally {
	GinkgoHelper()
	t.awaitSuccess("")
	Expect(t.input.Close()).To(Succeed())
	Eventually(t.session).Should(gexec.Exit(0))
	t.expectNothingWrong()
	counts := tally{len(t.attempts("ok", "")), len(t.attempts("unanswered", ""))}
	AddReportEntry(t.name, fmt.Sprintf("%d succeeded, %d got no answer, none was wrong", counts.OK, counts.Unanswered))
	return counts
}
