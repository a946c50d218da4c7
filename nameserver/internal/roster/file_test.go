package roster

import (
	"context"
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/nameserver/internal/store"
)

// fullDisk has room for an empty file only.
type fullDisk struct{ store.Document }

func (d fullDisk) Swap(ctx context.Context, old store.Content, text string) (store.Content, error) {
	if text != "" {
		return store.Content{}, syscall.ENOSPC
	}
	return d.Document.Swap(ctx, old, text)
}

var _ = Describe("A roster in a file", func() {
	var kvPath string
	a, b := broker("a"), broker("b")
	BeforeEach(func() { kvPath = filepath.Join(GinkgoT().TempDir(), "kvConfig.json") })
	write := func(text string) { Expect(os.WriteFile(kvPath+suffix, []byte(text), 0o600)).To(Succeed()) }
	stored := func() string {
		text, _ := os.ReadFile(kvPath + suffix)
		return string(text)
	}

	It("opens the sample of version 1, and writes the same", func() {
		sample, err := os.ReadFile("testdata/v1/kvConfig.json.roster")
		Expect(err).NotTo(HaveOccurred())
		write("\uFEFF" + string(sample) + "\r\n")
		r := start(InFile(kvPath))
		Expect(r.conclusive).To(BeTrue())
		Expect(r.recalled).To(Equal([]listing{
			{Cluster: "east", Name: "a", Addr: "10.0.0.1:10911", StateVersion: 7, Deposed: true},
			{Cluster: "east", Name: "a", Addr: "10.0.0.2:10911", Zone: "west", StateVersion: 7},
			{Cluster: "east", Name: "b", ID: 1, Addr: "10.0.0.3:10911", FilterServers: []string{"10.0.0.3:41000"}, Refuses: true},
		}))
		Expect(text(r.recalled...)).To(Equal(string(sample)))
	})

	DescribeTable("that is spoilt is not gone by, and is replaced only by a complete one", func(content, cause string) {
		write(content)
		r := start(InFile(kvPath)).has(cold, a)
		Expect(r.conclusive).To(BeFalse())
		Expect(r.log).To(gbytes.Say("Cannot go by the roster.*" + cause))
		Consistently(stored).Should(Equal(content))
		r.has(warm, a, b)
		Eventually(stored).Should(Equal(text(a, b)))
	},
		Entry("empty", "", "there is no roster"),
		Entry("cut short", text(a)[:30], "damaged"),
		Entry("other JSON", "{}", "damaged"),
		Entry("without brokers", `{"version":1}`, "damaged"),
		Entry("with a nameless broker", `{"version":1,"brokers":[{"address":"a:1"}]}`, "damaged"),
		Entry("from a later release", `{"version":2,"brokers":[]}`, "has version 2"),
	)

	It("gains a broker at once, and loses one only when the replica has them all", func() {
		write(text(a))
		r := start(InFile(kvPath)).has(cold, b)
		Eventually(stored).Should(Equal(text(a, b)))
		r.has(warm, b)
		Eventually(stored).Should(Equal(text(b)))
	})

	It("keeps the mark of a broker that refuses, through a change of its role", func() {
		marked, slave := a, a
		marked.Refuses, slave.ID = true, 1
		write(text(marked))
		start(InFile(kvPath)).has(warm, slave)
		Eventually(stored).Should(ContainSubstring(`"id":1,"address":"a:10911","refuses":true`))
	})

	It("is withdrawn when a broker cannot be added", func() {
		write(text(a))
		r := start(Place{roster: fullDisk{store.File(kvPath + suffix)}}).has(warm, a, b)
		Eventually(r.log).Should(gbytes.Say("Cannot store the roster.*no space left"))
		Expect(start(InFile(kvPath)).conclusive).To(BeFalse())
	})
})
