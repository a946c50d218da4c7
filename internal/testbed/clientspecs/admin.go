package clientspecs

import (
	"context"
	"crypto/tls"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

func (w *world) describeAdmin() {
	It("lists brokers and topics", func(ctx context.Context) {
		broker := w.broker("a", 0)
		w.register(ctx, broker)

		info, err := w.admin.ClusterInfo(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Clusters[w.cluster]).To(ConsistOf(broker.Name))
		Expect(info.Brokers[broker.Name].Addresses).To(Equal(map[int64]string{0: broker.Address}))
		Expect(w.admin.Topics(ctx, w.cluster)).To(Equal([]string{w.topic, w.topic + "-other"}))
		Expect(w.admin.Topics(ctx, "")).To(ContainElement(w.topic))
	})

	It("puts, gets, lists and deletes a value, which stays the text it was", func(ctx context.Context) {
		const value = "a \"b\"\n<订单>\\"
		Expect(w.admin.PutKV(ctx, w.cluster, "key", value)).To(ConsistOf(client.WriteResult{Address: w.address}))
		Expect(w.admin.GetKV(ctx, w.cluster, "key")).To(Equal(value))
		Expect(w.admin.ListKV(ctx, w.cluster)).To(Equal(map[string]string{"key": value}))

		Expect(w.admin.DeleteKV(ctx, w.cluster, "key")).To(HaveLen(1))
		Expect(w.admin.GetKV(ctx, w.cluster, "key")).Error().To(MatchError(client.ErrNotFound))
	})

	It("wipes and restores write permission", func(ctx context.Context) {
		broker := w.broker("a", 0)
		w.register(ctx, broker)

		Expect(w.admin.WipeWritePerm(ctx, broker.Name)).To(ConsistOf(HaveField("Topics", 2)))
		Expect(w.queues(ctx)).To(ConsistOf(HaveField("Perm", protocol.PermRead)))
		Expect(w.admin.RestoreWritePerm(ctx, broker.Name)).To(ConsistOf(HaveField("Topics", 2)))
		Expect(w.queues(ctx)).To(ConsistOf(HaveField("Perm", readWrite)))
	})

	It("deletes a topic", func(ctx context.Context) {
		w.register(ctx, w.broker("a", 0))
		Expect(w.admin.DeleteTopic(ctx, w.topic, w.cluster)).To(HaveLen(1))
		Expect(w.routeError(ctx)).To(MatchError(client.ErrNotFound))
	})

	It("speaks TLS and binary headers", func(ctx context.Context) {
		conn, err := client.Dial(ctx, w.address, client.Options{TLS: &tls.Config{InsecureSkipVerify: true}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		request := &protocol.Command{Code: protocol.GetRoute, Encoding: protocol.Binary}
		request.Fields.Set("topic", w.topic)
		Expect(conn.Call(ctx, request)).To(HaveField("Remark", ContainSubstring(w.topic)))
	})
}
