package restarts_test

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("Replicas of the last release and of this code", Ordered, ContinueOnFailure, func() {
	var (
		release  Binary
		replicas set
	)
	BeforeAll(func() { release = buildRelease() })

	BeforeEach(func() {
		secret := File("a-secret-of-this-set")
		replicas = nil
		for _, replica := range NewSet(3, func(c *nameserver.Config) { c.PeerSecretFile = secret }) {
			replicas = append(replicas, release.Run(replica))
		}
	})

	AfterEach(func() {
		for _, replica := range replicas {
			Expect(replica.Log("Cannot follow a peer")()).NotTo(ContainElement(MatchRegexp(`bad bulletin|bad topics|impossible|HTTP 4\d\d|peer secret`)))
		}
	})

	DescribeTable("keep routes, wipes and values through a roll forward and back", func(ctx context.Context, period time.Duration) {
		for _, name := range []string{"a", "b", "c"} {
			Register(replicas.connect(), Broker(name), client.RegistrarOptions{Period: period})
			Register(replicas.connect(), slaveOf(Broker(name)), client.RegistrarOptions{Period: period})
		}
		values := map[string]string{}
		editAndRoll := func(group string, to Binary) {
			GinkgoHelper()
			admin := replicas.connect()
			values[group] = "wiped"
			Expect(admin.WipeWritePerm(ctx, group)).To(HaveLen(3))
			Expect(admin.PutKV(ctx, "space", group, values[group])).To(HaveLen(3))
			whole := replicas.route()
			Expect(whole.Queues).To(HaveLen(3))
			var readOnly []string
			for _, queues := range whole.Queues {
				if queues.Perm == protocol.PermRead {
					readOnly = append(readOnly, queues.BrokerName)
				}
			}
			Expect(readOnly).To(ConsistOf(slices.Collect(maps.Keys(values))))

			replicas.expectAnswers(Equal(whole), func() {
				for i := range replicas {
					replicas.replace(i, to)
					for _, replica := range replicas {
						Expect(set{replica}.connect().ListKV(ctx, "space")).To(Equal(values))
					}
				}
				Consistently(replicas.route, 2*time.Second, 200*time.Millisecond).Should(Equal(whole))
			})
		}
		editAndRoll("a", program)
		editAndRoll("b", release)
	},
		Entry("when all that a new replica has is lent", time.Hour),
		Entry("while brokers register again and again", 300*time.Millisecond),
	)

	// The release refuses a whole bulletin for one reason of departure that it does not know.
	DescribeTable("tell each other of every way in which a broker leaves", func(ctx context.Context, lender, borrower int) {
		replicas.replace(0, program)
		first := set{replicas[lender]}
		first.register(Broker("stays"), client.RegistrarOptions{})
		expectRouted := func(addresses ...string) {
			GinkgoHelper()
			Eventually(replicas[borrower].Routed).Should(ConsistOf(append(addresses, Broker("stays").Address)))
			replicas.awaitFollowing()
		}
		join := func(broker client.Broker, options client.RegistrarOptions) (*client.Client, *client.Registrar) {
			GinkgoHelper()
			connection := first.connect()
			options.Period = time.Hour
			registrar := Register(connection, broker, options)
			expectRouted(broker.Address)
			return connection, registrar
		}

		By("unregistering")
		_, registrar := join(Broker("a"), client.RegistrarOptions{})
		Expect(registrar.Close(ctx)).To(Succeed())
		expectRouted()

		By("being deposed, and closing its connection")
		join(Broker("b"), client.RegistrarOptions{})
		successor := Broker("b")
		successor.Address, successor.StateVersion = "successor.invalid:10911", 1
		connection, _ := join(successor, client.RegistrarOptions{})
		Expect(connection.Close()).To(Succeed())
		expectRouted()

		By("outstaying its lease")
		join(Broker("c"), client.RegistrarOptions{Lease: 3 * time.Second})
		expectRouted()
	},
		Entry("from this code to the release", 0, 1),
		Entry("from the release to this code", 1, 0),
	)
})

// replace restarts a replica as another program, and waits as a rollout does.
func (s set) replace(i int, with Binary) {
	GinkgoHelper()
	s[i].End(syscall.SIGTERM)
	s[i] = with.Run(s[i].Replica)
	Eventually(s[i].Get).WithArguments("/readyz").Should(HavePrefix("200"))
	s.awaitFollowing()
}

// awaitFollowing finds the refusals that the log hides: it has only the first of a run of problems with a peer.
func (s set) awaitFollowing() {
	GinkgoHelper()
	for _, replica := range s {
		Eventually(replica.Metric(`namesrv_peers{state="warm"}`)).Should(BeEquivalentTo(len(s) - 1))
	}
}

// buildRelease builds the commit in hack/released-commit, with the flags of Build so that they share a cache.
func buildRelease() Binary {
	GinkgoHelper()
	const root = "../.."
	commit, err := os.ReadFile(root + "/hack/released-commit")
	Expect(err).NotTo(HaveOccurred())
	source := GinkgoT().TempDir()
	run := func(dir string, command ...string) {
		GinkgoHelper()
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath")
		output, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s: %s\nThis needs git, tar and a clone with its history.", command, output)
	}
	run(root, "git", "archive", "--output", filepath.Join(source, "source.tar"), strings.TrimSpace(string(commit)))
	run(source, "tar", "-xf", "source.tar")
	run(source, "go", "build", "-buildvcs=false", "-o", "released", "./nameserver/cmd/nameserver")
	return Binary(filepath.Join(source, "released"))
}
