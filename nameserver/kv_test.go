package nameserver_test

import (
	"context"
	"os"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The key-value config", func() {
	It("is on disk when a write is acknowledged, and is read again at the next start", func(ctx context.Context) {
		replica := StartReplica()
		admin := Connect(client.Options{}, replica.Address)
		Expect(admin.PutKV(ctx, "space", "key", "value")).To(HaveLen(1))
		Expect(Content(replica.Config.KVConfigPath)).To(MatchJSON(`{"configTable":{"space":{"key":"value"}}}`))
		replica.Stop()
		replica.Start()
		Expect(admin.GetKV(ctx, "space", "key")).To(Equal("value"))
	})

	It("refuses a write that cannot be stored, and does not show it", func() {
		replica := StartReplica()
		Expect(os.Mkdir(replica.Config.KVConfigPath, 0o700)).To(Succeed())
		wire := Dial(replica.Address)
		Expect(wire.Call(PutKV("key", "value"))).To(BeAnswered(protocol.SystemError, replica.Config.KVConfigPath))
		Expect(wire.Call(Request(protocol.GetKVList, "namespace", "space"))).To(BeAnswered(protocol.QueryNotFound, ""))
	})

	It("refuses an import that the command line would not have sent", func() {
		const table = `{"configTable":{"space":{"key":"value"}}}`
		replica := StartReplica(func(c *nameserver.Config) { c.KVConfigPath = File(table) })
		wire := Dial(replica.Address)
		Expect(wire.Call(Request(request.ImportKV, "mode", "replace"))).To(BeAnswered(protocol.SystemError, "it is empty"))
		Expect(wire.Call(WithBody(Request(request.ImportKV), `{"configTable":{}}`))).To(BeAnswered(protocol.SystemError, "the field mode"))
		Expect(wire.Call(Request(request.ExportKV))).To(HaveField("Body", MatchJSON(table)))
	})

	It("stops the start if its file is damaged", func() {
		const damaged = `{"configTable":{"space":`
		file := File(damaged)
		_, err := nameserver.New(NewReplica(func(c *nameserver.Config) { c.KVConfigPath = file }).Config, logr.Discard())
		Expect(err).To(MatchError(And(ContainSubstring(file), ContainSubstring("unexpected EOF"))))
		Expect(Content(file)).To(Equal(damaged))
	})
})
