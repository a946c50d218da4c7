package logging_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/logging"
)

func TestLogging(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Logging")
}

var _ = Describe("The logger", func() {
	const awkward = "a\nlevel=ERROR \"b\" \x1b[2J"

	DescribeTable("shows levels down to", func(level, expected string) {
		var out strings.Builder
		log := logging.New(&out, "text", level)
		log.Error(errors.New("cause"), "first")
		log.Info("second")
		log.V(1).Info("third")
		Expect(out.String()).To(MatchRegexp("^" + expected + "$"))
	},
		Entry(nil, "error", `\S+ level=ERROR msg=first err=cause\n`),
		Entry(nil, "info", `.*first.*\n\S+ level=INFO msg=second\n`),
		Entry(nil, "debug", `.*first.*\n.*second\n\S+ level=DEBUG msg=third\n`),
	)

	It("quotes a name in text", func() {
		var out strings.Builder
		logging.New(&out, "text", "info").Info("came", "broker", awkward)
		Expect(out.String()).To(HaveSuffix(`msg=came broker="a\nlevel=ERROR \"b\" \x1b[2J"` + "\n"))
	})

	It("keeps a name whole in JSON", func() {
		var out strings.Builder
		logging.New(&out, "json", "info").Info("came", "broker", awkward)
		var line map[string]string
		Expect(json.Unmarshal([]byte(out.String()), &line)).To(Succeed())
		Expect(line).To(HaveKeyWithValue("broker", awkward))
	})
})
