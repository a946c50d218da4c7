package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/cli"
)

func TestCLI(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "Command line")
}

// No spec may reach a name server that the user has set up, or the default one.
var _ = BeforeEach(func() {
	GinkgoT().Setenv("NAMESRV_ADDR", testbed.DeadAddress())
	GinkgoT().Setenv("CONTROLLER_ADDR", "")
	GinkgoT().Setenv("KUBERNETES_SERVICE_HOST", "")
	GinkgoT().Setenv("HOME", GinkgoT().TempDir())
	GinkgoT().Setenv("NAMESRV_ACCESS_KEY", "")
	GinkgoT().Setenv("NAMESRV_SECRET_KEY", "")
})

type outcome struct {
	Status   int
	Out, Err string
}

func run(args ...string) outcome { return runWithInput("", args...) }

func runWithInput(input string, args ...string) outcome {
	var out, errs strings.Builder
	root := &cobra.Command{Use: "nameserver"}
	root.AddCommand(cli.Commands()...)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&out)
	root.SetErr(&errs)
	status := cli.Run(context.Background(), root, args)
	return outcome{status, out.String(), errs.String()}
}

// printLines matches a success with exactly this output.
func printLines(lines ...string) OmegaMatcher {
	return Equal(outcome{Out: strings.Join(lines, "\n") + "\n"})
}

func printJSON(text string) OmegaMatcher {
	return And(HaveField("Status", 0), HaveField("Out", MatchJSON(text)))
}

func exitWith(status int, cause string) OmegaMatcher {
	return And(HaveField("Status", status), HaveField("Err", And(MatchRegexp(`^nameserver: .*\n$`), ContainSubstring(cause))))
}

func register(broker client.Broker, addresses ...string) {
	GinkgoHelper()
	testbed.Register(testbed.Connect(client.Options{}, addresses...), broker, client.RegistrarOptions{})
}
