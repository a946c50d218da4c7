package command_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("What a kill left of a write", func() {
	// leave makes a temporary file as every release has.
	leave := func(path string) string {
		file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
		Expect(err).NotTo(HaveOccurred())
		Expect(file.Close()).To(Succeed())
		return file.Name()
	}
	var path string
	BeforeEach(func() { path = filepath.Join(GinkgoT().TempDir(), "kv[1]*.json") })

	It("is removed at the next start, beside each file and behind a link", func() {
		target := testbed.File("{}")
		Expect(os.Symlink(target, path)).To(Succeed())
		leftovers := []string{leave(target), leave(target), leave(path), leave(path + ".stamps"), leave(path + ".had-brokers")}
		await(serve("--kvConfigPath", path).Out, readyLine)
		for _, leftover := range leftovers {
			Expect(leftover).NotTo(BeAnExistingFile())
		}
		Expect(testbed.Content(path)).To(Equal("{}"))
	})

	It("is told from a user's files", func() {
		theirs := []string{leave(path + ".bak"), leave(filepath.Join(filepath.Dir(path), "kv1.json"))}
		for _, suffix := range []string{".tmp", "..tmp", ".old.tmp", ".007.tmp", ".+7.tmp", ".20260101120000.tmp", ".123", ".123.tmp.bak"} {
			testbed.Rewrite(path+suffix, "mine")
			theirs = append(theirs, path+suffix)
		}
		Expect(os.Mkdir(path+".1.tmp", 0o700)).To(Succeed())
		Expect(os.Symlink(theirs[0], path+".2.tmp")).To(Succeed())
		ours := leave(path)
		await(serve("--kvConfigPath", path).Out, readyLine)
		Expect(ours).NotTo(BeAnExistingFile())
		for _, file := range append(theirs, path+".1.tmp", path+".2.tmp") {
			Expect(file).To(BeAnExistingFile())
		}
	})

	It("is removed from beside the config file when an update is stored", func() {
		file := testbed.File("")
		leftover := leave(file)
		server := testbed.Dial(await(serve("-c", file).Out, readyLine))
		Expect(server.Call(testbed.WithBody(testbed.Request(protocol.UpdateConfig), "orderMessageEnable=true"))).To(testbed.BeAccepted())
		Expect(leftover).NotTo(BeAnExistingFile())
	})
})
