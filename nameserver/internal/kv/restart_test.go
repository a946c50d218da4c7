package kv

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/nameserver/internal/store"
)

// failing is a document on a disk that takes only so many more writes.
type failing struct {
	store.Document
	left *int
}

func (f failing) Swap(ctx context.Context, old store.Content, text string) (store.Content, error) {
	if *f.left--; *f.left < 0 {
		return store.Content{}, errors.New("the disk is gone")
	}
	return f.Document.Swap(ctx, old, text)
}

var _ = Describe("Restarting a mergeable table", func() {
	const start = `"ns":{"k":"old","gone":"v"},"other":{"k":"v"}`
	var a, b *replica
	edit := func(body string, age time.Duration) {
		Expect(os.WriteFile(a.path, []byte(tableOf(body)), 0o600)).To(Succeed())
		Expect(os.Chtimes(a.path, time.Time{}, time.Now().Add(-age))).To(Succeed())
	}
	BeforeEach(func(ctx SpecContext) {
		a, b = newReplica(tableOf(`"ns":{"gone":"v"},"other":{"k":"v"}`)), newReplica("")
		Expect(a.Put(ctx, "ns", "k", "old")).To(Succeed())
		Expect(a.Delete(ctx, "ns", "back")).To(Succeed())
		expectAgreement(ctx, a, b, start)
	})

	DescribeTable("takes an edit of the file for new writes and deletions", func(ctx SpecContext, age time.Duration) {
		edit(`"ns":{"k":"edited","back":"v"},"empty":{}`, age)
		a.restart()
		expectAgreement(ctx, a, b, `"ns":{"k":"edited","back":"v"},"empty":{}`)
		Expect(a.clock.Next()).To(BeNumerically("<", time.Now().Add(time.Minute).UnixNano()))
	},
		Entry("made just now", time.Duration(0)),
		Entry("restored with an old time", 2*deletionLifetime),
		Entry("dated in the future", -2*deletionLifetime),
	)

	It("dates an edit by the file, between a peer's earlier and later writes", func(ctx SpecContext) {
		Expect(b.Put(ctx, "ns", "earlier", "peer's")).To(Succeed())
		edit(`"ns":{"earlier":"edited","later":"edited"}`, 0)
		Expect(b.Put(ctx, "ns", "later", "peer's")).To(Succeed())
		a.restart()
		expectAgreement(ctx, a, b, `"ns":{"earlier":"edited","later":"peer's"}`)
	})

	It("keeps an edit that undoes the last write, made by a server that knows no stamps", func(ctx SpecContext) {
		Expect(a.Put(ctx, "ns", "new", "v")).To(Succeed())
		Expect(b.Merge(ctx, a.Writes())).To(Succeed())
		Expect(mustOpen(InFile(a.path), roomy).Delete(ctx, "ns", "new")).To(Succeed())
		a.restart()
		expectAgreement(ctx, a, b, start)
	})

	DescribeTable("deletes nothing on a new disk", func(ctx SpecContext, lose func(string) error) {
		Expect(lose(a.path)).To(Succeed())
		a.restart()
		expectAgreement(ctx, a, b, start)
	},
		Entry("no table", os.Remove),
		Entry("a table of no bytes", func(path string) error { return os.Truncate(path, 0) }),
	)

	DescribeTable("never dates a merged write anew after a crash", func(ctx SpecContext, writes int, stored bool) {
		Expect(b.Put(ctx, "ns", "k", "stale")).To(Succeed())
		Expect(b.Delete(ctx, "ns", "gone")).To(Succeed())
		stale, want := b.Writes(), map[bool]string{false: a.served(), true: b.served()}[stored]
		Expect(b.Put(ctx, "ns", "k", "newest")).To(Succeed())
		Expect(b.Put(ctx, "ns", "gone", "newest")).To(Succeed())

		a.place.table, a.place.stamps = failing{a.place.table, &writes}, failing{a.place.stamps, &writes}
		Expect(a.Merge(ctx, stale) == nil).To(Equal(stored))
		Expect(a.served()).To(Equal(want))
		Expect(os.Chtimes(a.path, time.Time{}, time.Now())).To(Succeed())
		a.restart()
		Expect(a.served()).To(Equal(want))
		expectAgreement(ctx, a, b, `"ns":{"k":"newest","gone":"newest"},"other":{"k":"v"}`)
	},
		Entry("before any file", 0, false),
		Entry("before the table", 1, false),
		Entry("after the table", 2, true),
	)

	DescribeTable("starts without its stamps, says so, and loses nothing", func(ctx SpecContext, text, line string) {
		Expect(a.Put(ctx, "other", "mine", "v")).To(Succeed())
		Expect(os.Remove(a.path + stampsSuffix)).To(Succeed())
		if text != "" {
			Expect(os.WriteFile(a.path+stampsSuffix, []byte(text), 0o600)).To(Succeed())
		}
		a.logged = gbytes.NewBuffer()
		a.restart()
		Expect(a.logged).To(gbytes.Say(line))
		expectAgreement(ctx, a, b, `"ns":{"k":"old","gone":"v"},"other":{"k":"v","mine":"v"}`)
	},
		Entry("missing", "", "no stamps yet"),
		Entry("cut off", `{"version":1,"wri`, "unexpected end"),
		Entry("of a later release", `{"version":2}`, "version 2"),
		Entry("out of range", `{"version":1,"writes":[{"at":-1}]}`, "invalid stamp"),
	)

	It("opens version 1 of the stamps file", func() {
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(dir, os.DirFS("testdata/v1"))).To(Succeed())
		a.path = filepath.Join(dir, tableKey)
		a.restart()
		const at = 1_790_000_000_000_000_000
		Expect(a.Writes()).To(Equal([]Write{
			{Namespace: "emptied", OfNamespace: true, At: at + 1},
			{Namespace: "emptied", Key: "k", Deleted: true, At: at + 1},
			{Namespace: "ns", OfNamespace: true, At: at + 2},
			{Namespace: "ns", Key: "pending", Value: "v", At: at + 2},
			{Namespace: "ns", Key: "stamped", Value: "v", At: at},
			{Namespace: "ns", Key: "unstamped", Value: "v"},
		}))
	})
})
