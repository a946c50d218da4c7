package e2e_test

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// coldStartBound is for a crowded machine, and yet too short for a replica that waits for the next registration.
const coldStartBound = 15 * time.Second

// start is the log of a replica's running container, with the kubelet's time on each line.
type start struct{ replica, log string }

func (s site) startOf(replica string) start {
	GinkgoHelper()
	return start{replica, s.kubectl("logs", replica, "--timestamps")}
}

// timeOf finds the first line that holds the text.
func (st start) timeOf(text string) time.Time {
	GinkgoHelper()
	line := regexp.MustCompile(`(?m)^(\S+) .*` + regexp.QuoteMeta(text)).FindStringSubmatch(st.log)
	Expect(line).NotTo(BeNil(), "no %q in the log of %s:\n%s", text, st.replica, st.log)
	at, err := time.Parse(time.RFC3339Nano, line[1])
	Expect(err).NotTo(HaveOccurred())
	return at
}

// began is more exact than the pod's status, which has whole seconds.
func (st start) began() time.Time {
	GinkgoHelper()
	return st.timeOf("Starting")
}

func (st start) expectPromptAnswer(asker string, answered time.Time) {
	GinkgoHelper()
	since := func(at time.Time) time.Duration { return at.Sub(st.began()).Round(time.Millisecond) }
	AddReportEntry(st.replica+" after its start", fmt.Sprintf("gave routes at %v, and %s had the first answer at %v",
		since(st.timeOf("Giving routes")), asker, since(answered)))
	Expect(since(answered)).To(And(BeNumerically(">", 0), BeNumerically("<", coldStartBound)), st.log)
}

// expectAsked shows that the routes came from asking, and neither from a registration nor from a replica that lived on.
func expectAsked(starts []start) {
	GinkgoHelper()
	var logs strings.Builder
	for _, st := range starts {
		logs.WriteString(st.log + "\n")
	}
	Expect(logs.String()).To(MatchRegexp("Broker joined.*reason=asked"))
	Expect(logs.String()).NotTo(MatchRegexp("Broker joined.*reason=registered"))
}
