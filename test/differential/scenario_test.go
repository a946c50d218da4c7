package differential_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

// scenario does something to a server, and says what came of it.
type scenario func(s session) string

// playOnBoth gives each server the same made-up names and addresses.
func playOnBoth(java, ours *harness.NameServer, play scenario) (javaOutcome, ourOutcome string) {
	start := serial
	javaOutcome = play(dial(java))
	end := serial
	serial = start
	ourOutcome = play(dial(ours))
	serial = max(serial, end)
	return javaOutcome, ourOutcome
}

// alike declares a scenario whose outcome is the same on both servers. It must contain sign,
// which shows that the scenario did what it set out to.
func alike(name, sign string, play scenario) {
	It(name, Offset(1), func() {
		javaOutcome, ourOutcome := playOnBoth(java, ours, play)
		Expect(javaOutcome).To(ContainSubstring(sign), "Java's outcome")
		Expect(ourOutcome).To(Equal(javaOutcome))
	})
}

// outcomes holds a pattern for each server's side of a deliberate difference.
type outcomes struct{ java, ours string }

// differs declares a deliberate difference. Its name is that of its row in docs/compatibility.md.
func differs(name string, want outcomes, play scenario) {
	documented(name, func() { want.expect(playOnBoth(java, ours, play)) })
}

func (want outcomes) expect(javaOutcome, ourOutcome string) {
	GinkgoHelper()
	GinkgoWriter.Printf("Java: %.500s\nours: %.500s\n", javaOutcome, ourOutcome)
	Expect(javaOutcome).To(MatchRegexp(want.java), "Java's outcome")
	Expect(ourOutcome).To(MatchRegexp(want.ours), "our outcome")
	Expect(ourOutcome).NotTo(Equal(javaOutcome))
}

var testedDifferences []string

func documented(name string, body func(), labels ...string) {
	testedDifferences = append(testedDifferences, name)
	It(name, Offset(2), Label(labels...), body)
}

var _ = It("The manual lists each deliberate difference once", func() {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/compatibility.md"))), "\n## What differs\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed []string
	for _, row := range regexp.MustCompile(`(?m)^\| ([^|]+) \|`).FindAllStringSubmatch(section, -1) {
		if row[1] != "When" {
			listed = append(listed, row[1])
		}
	}
	Expect(listed).To(ConsistOf(testedDifferences))
})

// sendRaw writes bytes on a new connection, and describes the first reply or says "closed".
func (s session) sendRaw(data []byte) string {
	GinkgoHelper()
	conn := must(net.Dial("tcp", s.server.Addr))
	defer conn.Close()
	Expect(conn.SetDeadline(time.Now().Add(patience))).To(Succeed())
	_, _ = conn.Write(data) // the server may hang up half way
	reply, err := protocol.Read(conn, 1<<20)
	Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeFalse(), "the server neither answered nor hung up")
	if err != nil {
		return "closed"
	}
	return fmt.Sprint("opaque ", reply.Opaque, " ", describe(reply))
}

// frame puts any header in a frame.
func frame(encoding protocol.Encoding, header string) []byte {
	data := binary.BigEndian.AppendUint32(nil, uint32(4+len(header)))
	data = binary.BigEndian.AppendUint32(data, uint32(encoding)<<24|uint32(len(header)))
	return append(data, header...)
}
