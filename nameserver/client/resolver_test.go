package client_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A resolver", func() {
	It("fails over, and keeps its routes when every server is down", func(ctx context.Context) {
		a, b := testbed.StartReplica(), testbed.StartReplica()
		testbed.Register(testbed.Connect(patient, a.Address, b.Address), testbed.Broker("broker-a"), client.RegistrarOptions{})
		resolver := client.NewResolver(testbed.Connect(patient, a.Address, b.Address), client.ResolverOptions{})
		Expect(resolver.PublishQueues(ctx, "orders")).To(HaveLen(4))

		a.Stop()
		Expect(resolver.Refresh(ctx, "orders")).To(Succeed())
		b.Stop()
		Expect(resolver.Refresh(ctx, "orders")).NotTo(Succeed())
		Expect(resolver.ConsumeQueues(ctx, "orders")).To(HaveLen(8))
	})

	It("does not take an outage for a missing topic", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Refuse(protocol.SystemError, "name server not ready"))
		resolver := client.NewResolver(testbed.Connect(patient, fake.Address), client.ResolverOptions{})
		Expect(resolver.PublishQueues(ctx, "orders")).Error().To(MatchError(ContainSubstring("not ready")))
		Expect(fake.Requests()).To(HaveLen(1), "the default topic is not asked for")
	})
})
