package limits_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The server survives running out of", func() {
	It("file descriptors, and keeps some for probes and files in a flood of listenPort", func() {
		server := serve(NewReplica(), "prlimit", "--nofile=128")
		admin := Dial(server.Address)
		flood := gather(server.Address, 300)
		Eventually(server.Refusals("too_many_connections")).Should(BeNumerically(">", 200))
		Expect(server.Get("/healthz")).To(Equal("200 ok\n"))
		Expect(admin.Call(PutKV("key", "value"))).To(BeAccepted())
		flood.leave()
		Eventually(server.Metric("namesrv_connections")).Should(BeEquivalentTo(3))
	})

	It("room on the HTTP port, and goes on answering probes there", func() {
		server := serve(NewReplica(), "prlimit", "--nofile=128")
		gather(server.HTTPAddress, 300)
		gather(server.HTTPAddress, 300).push([]byte("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"))
		Expect(Dial(server.Address).Call(PutKV("key", "value"))).To(BeAccepted())
		Eventually(server.Get).WithArguments("/healthz").Should(Equal("200 ok\n"))
		Expect(server.Refusals("too_many_connections")()).To(BeNumerically(">", 500))
		Expect(server.Log("too many open files")()).To(BeEmpty())
	})

	It("file descriptors altogether, and recovers", func() {
		server := serve(NewReplica(), "prlimit", "--nofile=128")
		admin := Dial(server.Address)
		Expect(admin.Call(PutKV("key", "old"))).To(BeAccepted())
		allow := func(files uint64) {
			Expect(unix.Prlimit(server.Command.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: files, Max: 128}, nil)).To(Succeed())
		}
		allow(3)
		Expect(admin.Call(PutKV("key", "newer"))).To(BeAnswered(protocol.SystemError, "too many open files"))
		waiting := Dial(server.Address)
		Eventually(server.Log("msg=Refused", "too many open files")).ShouldNot(BeEmpty())

		allow(128)
		Expect(waiting.Call(Lookup("orders"))).To(BeAccepted())
		Eventually(admin.Call).WithArguments(PutKV("key", "newer")).Should(BeAccepted())
	})

	It("disk under the key-value file, and recovers", func() {
		replica := NewReplica()
		dir := filepath.Dir(replica.Config.KVConfigPath)
		// The disk is in a namespace of the server's own, which needs no root.
		server := serve(replica, "unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=64k tmpfs "$0" && exec "$@"`, dir)
		disk := fmt.Sprintf("/proc/%d/root%s/", server.Command.Process.Pid, dir)
		admin := Dial(server.Address)
		Expect(admin.Call(PutKV("key", "old"))).To(BeAccepted())
		Expect(os.WriteFile(disk+"filler", make([]byte, mebibyte), 0o600)).To(MatchError(syscall.ENOSPC))

		Expect(admin.Call(PutKV("key", "new"))).To(BeAnswered(protocol.SystemError, "no space left on device"))
		Expect(admin.Call(Request(protocol.GetKVList, "namespace", "space"))).To(HaveField("Body", MatchJSON(`{"table":{"key":"old"}}`)))
		Expect(Content(disk + "kvConfig.json")).To(MatchJSON(`{"configTable":{"space":{"key":"old"}}}`))

		Expect(os.Remove(disk + "filler")).To(Succeed())
		Expect(admin.Call(PutKV("key", "new"))).To(BeAccepted())
	})
})
