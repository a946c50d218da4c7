package nameserver_test

import (
	"crypto/tls"
	"io"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/internal/config"
	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
)

// verifyNothing is how stock Java peers connect.
var verifyNothing = &tls.Config{InsecureSkipVerify: true}

func peerSecret(secret string) Setting {
	return func(c *nameserver.Config) { c.PeerSecretFile = File(secret) }
}

// tap relays connections to address, and keeps all that passes either way.
func tap(address string) (relay string, seen *gbytes.Buffer) {
	listener, seen := Listen(), gbytes.NewBuffer()
	pass := func(from, to net.Conn) {
		_, _ = io.Copy(io.MultiWriter(seen, to), from) // ends with either connection
		to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", address); err != nil {
				near.Close()
			} else {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return listener.Addr().String(), seen
}

var _ = Describe("TLS", func() {
	expectServed := func(replica *Replica, wire *Wire, served bool) {
		GinkgoHelper()
		reply, err := wire.Call(Registration("a", Names(200)...))
		if served {
			Expect(reply, err).To(BeAccepted())
			return
		}
		Expect(err).To(HaveOccurred())
		replica.ExpectRefusal(wire, "tls", "")
		Expect(replica.Metric("namesrv_topics")()).To(BeZero())
	}

	It("resumes a session, until the certificate is renewed", func() {
		certificate := NewCertificate()
		replica, config := StartReplica(certificate.Enforce), certificate.ClientConfig()
		config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
		resumes := func() (bool, error) {
			wire := Dial(replica.Address).Secured(config)
			_, err := wire.Call(Lookup("orders"))
			return wire.Conn.(*tls.Conn).ConnectionState().DidResume, err
		}
		Expect(resumes()).To(BeFalse())
		Expect(resumes()).To(BeTrue())

		renewed := NewCertificate()
		Rewrite(certificate.KeyFile, Content(renewed.KeyFile))
		Rewrite(certificate.CertFile, Content(renewed.CertFile))
		Eventually(func() error { _, err := resumes(); return err }).Should(MatchError(ContainSubstring("unknown authority")))
	})

	DescribeTable("serves whom its mode says", func(mode string, secured, served bool) {
		replica := StartReplica(func(c *nameserver.Config) { c.TLSServerMode = mode })
		wire := Dial(replica.Address)
		if secured {
			wire = wire.Secured(verifyNothing)
		}
		expectServed(replica, wire, served)
	},
		EntryDescription("%s, TLS %t: served %t"),
		Entry(nil, config.TLSDisabled, false, true),
		Entry(nil, config.TLSDisabled, true, false),
		Entry(nil, config.TLSPermissive, false, true),
		Entry(nil, config.TLSPermissive, true, true),
		Entry(nil, config.TLSEnforcing, false, false),
		Entry(nil, config.TLSEnforcing, true, true),
	)

	DescribeTable("verifies client certificates", func(need, shown string, served bool) {
		trusted := NewCertificate()
		replica := StartReplica(trusted.Enforce, func(c *nameserver.Config) { c.TLSServerNeedClientAuth, c.TLSServerAuthClient = need, false })
		client := trusted.ClientConfig()
		switch shown {
		case "no":
			client.GetClientCertificate = nil
		case "a stranger's":
			client.GetClientCertificate = NewCertificate().ClientConfig().GetClientCertificate
		}
		expectServed(replica, Dial(replica.Address).Secured(client), served)
	},
		EntryDescription("%s, %s certificate: served %t"),
		Entry(nil, config.ClientAuthRequire, "a trusted", true),
		Entry(nil, config.ClientAuthRequire, "a stranger's", false),
		Entry(nil, config.ClientAuthRequire, "no", false),
		Entry(nil, config.ClientAuthOptional, "a stranger's", false),
		Entry(nil, config.ClientAuthOptional, "no", true),
	)

	It("takes a new certificate once its key matches, and drops no connection", func() {
		old, renewed := NewCertificate(), NewCertificate()
		oldClient, newClient := old.ClientConfig(), renewed.ClientConfig()
		oldClient.GetClientCertificate, newClient.GetClientCertificate = nil, nil
		replica := StartReplica(old.Enforce, func(c *nameserver.Config) { c.TLSServerNeedClientAuth = config.ClientAuthNone })
		failing := replica.Metric(`namesrv_reload_failing{file="certificates"}`)
		broker := Dial(replica.Address).Secured(oldClient)
		Expect(broker.Call(Registration("a"))).To(BeAccepted())
		Expect(replica.Metric("namesrv_certificate_expiry_timestamp_seconds")()).To(BeNumerically("~", time.Now().Add(time.Hour).Unix(), 60))

		Rewrite(old.CertFile, Content(renewed.CertFile))
		Eventually(failing).Should(BeEquivalentTo(1))
		Eventually(replica.Log("level=ERROR", "Cannot reload", old.CertFile)).Should(HaveLen(1))
		replica.Options.TLS = oldClient
		Expect(replica.Routed()).To(ConsistOf(addressA))

		Rewrite(old.KeyFile, Content(renewed.KeyFile))
		Eventually(failing).Should(BeZero())
		replica.Options.TLS = newClient
		Expect(replica.Routed()).To(ConsistOf(addressA))
		Expect(broker.Call(Lookup("orders"))).To(BeAccepted())
	})

	Describe("when enforced", func() {
		var (
			certificate Certificate
			secret      Setting
			lender      *Replica
		)
		BeforeEach(func() {
			certificate, secret = NewCertificate(), peerSecret("a-secret-of-this-set")
			lender = StartSet(1, certificate.Enforce, secret)[0]
			lender.Options.TLS = certificate.ClientConfig()
			Expect(Dial(lender.Address).Secured(lender.Options.TLS).Call(Registration("a"))).To(BeAccepted())
		})
		showRoutes := Or(ContainSubstring("orders"), ContainSubstring(addressA))

		It("lets no route out of the HTTP port in the clear", func() {
			for _, path := range []string{"/", "/?topic=orders", "/v1/peer/bulletin", "/v1/peer/topics?group=a"} {
				Expect(lender.Get(path)).To(And(HavePrefix("403 "), Not(showRoutes)), path)
			}
			for _, path := range []string{"/healthz", "/readyz", "/metrics", "/v1/summary"} {
				Expect(lender.Get(path)).To(And(HavePrefix("200 "), Not(showRoutes)), path)
			}
		})

		It("shows the status page to a client with a certificate, and lends it nothing", func() {
			site := "https://" + lender.HTTPAddress
			Expect(lender.Fetch(site)).To(showRoutes)
			Expect(lender.Fetch(site + "/v1/peer/bulletin")).To(HavePrefix("403 "))
			lender.Options.TLS = verifyNothing
			Expect(lender.Fetch(site)).Error().To(HaveOccurred())
		})

		It("lets no route travel between replicas in the clear", func() {
			relay, seen := tap(lender.HTTPAddress)
			borrower := StartReplica(certificate.Enforce, secret, Peers(relay))
			borrower.Options = lender.Options
			Expect(borrower.Routed()).To(ConsistOf(addressA))
			Expect(string(seen.Contents())).NotTo(Or(BeEmpty(), showRoutes, ContainSubstring("a-secret")))

			By("checking that the tap would have seen them")
			open := StartSet(1)[0]
			registerOn(open, "a")
			relay, seen = tap(open.HTTPAddress)
			StartReplica(Peers(relay))
			Expect(string(seen.Contents())).To(showRoutes)
		})
	})
})
