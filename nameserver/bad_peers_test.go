package nameserver_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
)

func webServer(serve http.HandlerFunc) string {
	server := httptest.NewServer(serve)
	DeferCleanup(server.Close)
	return server.Listener.Addr().String()
}

func saying(body string) func() string {
	return func() string { return webServer(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }) }
}

// stranger has a route to lend.
func stranger(settings ...Setting) string {
	replica := StartSet(1, settings...)[0]
	registerOn(replica, "b")
	return replica.HTTPAddress
}

var _ = Describe("A replica", func() {
	expectToServeAlone := func(replica *Replica, cause string) {
		GinkgoHelper()
		Expect(replica.Get("/readyz")).To(Equal("200 ok\n"))
		registerOn(replica, "a")
		Eventually(replica.Metric(`namesrv_peers{state="unreachable"}`)).Should(BeEquivalentTo(1))
		Expect(replica.Log("Cannot follow a peer")()).To(ConsistOf(ContainSubstring(cause)))
		Expect(replica.Routed()).To(ConsistOf(addressA))
	}

	DescribeTable("serves alone, and says why once, when its peer", func(peer func() string, cause string) {
		expectToServeAlone(StartReplica(Peers(peer()), func(c *nameserver.Config) { c.MaxFrameBytes = 1 << 20 }), cause)
	},
		Entry("is down", DeadAddress, "connection refused"),
		Entry("is a web site", saying("<html>"), "bad bulletin"),
		Entry("is another JSON service", saying(`{"status":"ok"}`), "not from a name server"),
		Entry("sends an impossible bulletin", saying(`{"boot":"x","state":"warm","groups":[{"name":"b"}]}`), "has no members"),
		Entry("sends too much", saying(strings.Repeat(" ", 2<<20)), "too large"),
		Entry("is a remoting port", func() string { return StartReplica().Address }, ""),
		Entry("has no peers itself", func() string { return StartReplica().HTTPAddress }, "HTTP 404"),
		Entry("has a secret", func() string { return stranger(peerSecret("a-secret-of-another-set")) }, "HTTP 403"),
		Entry("redirects to one with routes", func() string {
			return webServer(http.RedirectHandler("http://"+stranger()+"/v1/peer/bulletin", http.StatusFound).ServeHTTP)
		}, "HTTP 302"),
	)

	DescribeTable("with a secret takes no routes from a replica", func(theirs func() string, cause string) {
		expectToServeAlone(StartReplica(Peers(theirs()), peerSecret("a-secret-of-this-set")), cause)
	},
		Entry("with another", func() string { return stranger(peerSecret("a-secret-of-another-set")) }, "another set of name servers"),
		Entry("with none", func() string { return stranger() }, "another set of name servers"),
	)

	It("keeps its port shut while it waits for a hung peer, and then serves alone", func() {
		replica := NewReplica(Peers(HungAddress()))
		stop := Background(func(ctx context.Context) {
			server, err := nameserver.New(replica.Config, logr.Discard())
			Expect(err).NotTo(HaveOccurred())
			Expect(server.Run(ctx)).To(Succeed())
		})
		Eventually(replica.Get).WithArguments("/readyz").Should(Equal("503 starting\n"))
		Expect(connectTo(replica.Address)).To(MatchError(syscall.ECONNREFUSED))
		stop()

		replica.Start()
		expectToServeAlone(replica, "deadline exceeded")
	})

	It("copies from its good peer among bad ones", func() {
		replica := StartReplica(Peers(HungAddress(), DeadAddress(), saying("<html>")(), stranger()))
		Expect(replica.Routed()).To(ConsistOf(addressB))
	})
})
