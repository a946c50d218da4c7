package kv

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/nameserver/internal/stamp"
)

// replica is a mergeable table on a disk of its own.
type replica struct {
	*Table
	path    string
	skew    time.Duration
	logged  *gbytes.Buffer
	changes int
}

// newReplica starts from a table that has no stamps, unless text is empty.
func newReplica(text string) *replica {
	r := &replica{path: filepath.Join(GinkgoT().TempDir(), tableKey), logged: gbytes.NewBuffer()}
	if text != "" {
		Expect(os.WriteFile(r.path, []byte(text), 0o600)).To(Succeed())
	}
	r.restart()
	return r
}

func (r *replica) restart() {
	GinkgoHelper()
	var err error
	r.Table, err = Open(InFile(r.path), Options{
		MaxBytes: roomy, Changed: func() { r.changes++ },
		Clock: stamp.NewClock(func() time.Time { return time.Now().Add(r.skew) }),
		Log:   funcr.New(func(_, line string) { fmt.Fprintln(r.logged, line) }, funcr.Options{}),
	})
	Expect(err).NotTo(HaveOccurred())
}

func (r *replica) served() string { return r.current.Load().namespaces.encode() }

func tableOf(body string) string { return `{"configTable":{` + body + `}}` }

// expectAgreement has two replicas merge at the same moment, and checks what they serve and store.
func expectAgreement(ctx context.Context, a, b *replica, body string) {
	GinkgoHelper()
	fromA, fromB := a.Writes(), b.Writes()
	Expect(a.Merge(ctx, fromB)).To(Succeed())
	Expect(b.Merge(ctx, fromA)).To(Succeed())
	digest := a.Digest()
	for _, r := range []*replica{a, b} {
		Expect(r.served()).To(MatchJSON(tableOf(body)))
		Expect(r.Digest()).To(Equal(digest))
		r.restart()
		Expect(r.Digest()).To(Equal(digest), "after a restart")
	}
}

var _ = Describe("Merging tables", func() {
	var a, b *replica
	BeforeEach(func() { a, b = newReplica(""), newReplica("") })

	It("brings over the puts and deletions that a replica missed, also after all have restarted", func(ctx SpecContext) {
		Expect(a.Digest()).To(And(Equal(b.Digest()), Not(BeZero())))
		Expect(a.Put(ctx, "ns", "k", "z")).To(Succeed())
		Expect(a.Put(ctx, "emptied", "", "v")).To(Succeed())
		Expect(a.Digest()).NotTo(Equal(b.Digest()))
		expectAgreement(ctx, a, b, `"ns":{"k":"z"},"emptied":{"":"v"}`)
		Expect(b.Put(ctx, "ns", "k", "later")).To(Succeed())
		Expect(a.Delete(ctx, "emptied", "")).To(Succeed())
		a.restart()
		b.restart()
		expectAgreement(ctx, a, b, `"ns":{"k":"later"},"emptied":{}`)
		expectAgreement(ctx, a, newReplica(""), `"ns":{"k":"later"},"emptied":{}`)
		Expect(os.ReadFile(b.path)).To(MatchJSON(tableOf(`"ns":{"k":"later"},"emptied":{}`)))
	})

	It("deletes a key that it has yet to hear of, and makes no namespace for that", func(ctx SpecContext) {
		Expect(a.Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(b.Delete(ctx, "ns", "k")).To(Succeed())
		Expect(b.Delete(ctx, "absent", "k")).To(Succeed())
		expectAgreement(ctx, a, b, `"ns":{}`)
	})

	It("lets a write beat what it has seen from a faster clock, before and after a restart", func(ctx SpecContext) {
		a.skew = time.Hour
		a.restart()
		Expect(a.Put(ctx, "ns", "k", "fast")).To(Succeed())
		Expect(b.Merge(ctx, a.Writes())).To(Succeed())
		Expect(b.Put(ctx, "ns", "k", "after")).To(Succeed())
		expectAgreement(ctx, a, b, `"ns":{"k":"after"}`)
		Expect(b.Put(ctx, "ns", "k", "a restart")).To(Succeed())
		expectAgreement(ctx, a, b, `"ns":{"k":"a restart"}`)
	})

	It("unites tables that have no stamps, below any stamped write, and logs a value that must go", func(ctx SpecContext) {
		Expect(a.Put(ctx, "ns", "put", "new")).To(Succeed())
		Expect(a.Delete(ctx, "ns", "deleted")).To(Succeed())
		one := newReplica(tableOf(`"ns":{"one":"1","both":"x","put":"old"},"empty":{}`))
		two := newReplica(tableOf(`"ns":{"two":"2","both":"y","deleted":"old"}`))
		expectAgreement(ctx, one, two, `"ns":{"one":"1","two":"2","both":"y","put":"old","deleted":"old"},"empty":{}`)
		Expect(one.logged).To(gbytes.Say(`"key"="both" "dropped"="x"`))
		expectAgreement(ctx, one, a, `"ns":{"one":"1","two":"2","both":"y","put":"new"},"empty":{}`)
	})

	It("gives the same table in any order and any number of times", func(ctx SpecContext) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		name := func() string { return []string{"", "a", "b\xff"}[random.IntN(3)] }
		for range 20 {
			writes := make([]Write, 24)
			for i := range writes {
				writes[i] = Write{name(), name(), name(), random.IntN(5) == 0, random.IntN(3) == 0, stamp.Stamp(random.IntN(3))}
			}
			atOnce, inPieces := newReplica(""), newReplica("")
			Expect(atOnce.Merge(ctx, writes)).To(Succeed())
			writes = append(writes, writes[:12]...)
			random.Shuffle(len(writes), func(i, j int) { writes[i], writes[j] = writes[j], writes[i] })
			for piece := range slices.Chunk(writes, 6) {
				Expect(inPieces.Merge(ctx, piece)).To(Succeed())
				inPieces.restart()
			}
			Expect(inPieces.Writes()).To(Equal(atOnce.Writes()))
			Expect(inPieces.served()).To(Equal(atOnce.served()))
			Expect(inPieces.Digest()).To(Equal(atOnce.Digest()))
		}
	})

	It("reports each change, and neither reports nor stores a merge that brings nothing", func(ctx SpecContext) {
		Expect(a.Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(a.Delete(ctx, "ns", "absent")).To(Succeed())
		Expect(a.changes).To(Equal(2))
		Expect(b.Merge(ctx, a.Writes())).To(Succeed())
		Expect(os.RemoveAll(filepath.Dir(b.path))).To(Succeed())
		Expect(b.Merge(ctx, a.Writes())).To(Succeed())
		Expect(b.changes).To(Equal(1))
		Expect(filepath.Dir(b.path)).NotTo(BeAnExistingFile())
	})

	It("takes none of a merge that is too large or has an invalid stamp", func(ctx SpecContext) {
		a.maxBytes = 100
		good := Write{Namespace: "ns", Key: "k", At: 1}
		Expect(a.Merge(ctx, []Write{good, {Value: strings.Repeat("v", 100)}})).To(MatchError(ErrTooLarge))
		Expect(a.Merge(ctx, []Write{good, {At: -1}})).To(MatchError(ContainSubstring("invalid stamp")))
		Expect(a.Merge(ctx, []Write{good, {At: stamp.Latest + 1}})).To(MatchError(ContainSubstring("invalid stamp")))
		Expect(a.Writes()).To(BeEmpty())
		Expect(a.clock.Next().Valid()).To(BeTrue())
	})

	It("remembers a deletion for 30 days, after which a replica that was away brings the key back", func(ctx SpecContext) {
		Expect(a.Put(ctx, "ns", "k", "v")).To(Succeed())
		away := a.Writes()
		Expect(a.Delete(ctx, "ns", "k")).To(Succeed())
		onDay := func(day time.Duration) map[string]string {
			a.skew = day * 24 * time.Hour
			a.restart()
			Expect(a.Put(ctx, "other", "k", "v")).To(Succeed())
			Expect(a.Merge(ctx, away)).To(Succeed())
			return entries(a.Table, "ns")
		}
		Expect(onDay(29)).To(BeEmpty())
		Expect(onDay(31)).To(HaveKey("k"))
	})

	It("keeps only the newest deletions that fit", func(ctx SpecContext) {
		var deletions []Write
		for i := range 3 {
			deletions = append(deletions, Write{Key: fmt.Sprint(i, strings.Repeat("k", maxDeletionBytes/3)), Deleted: true, At: stamp.Stamp(i + 1)})
		}
		Expect(a.Merge(ctx, deletions)).To(Succeed())
		var kept []stamp.Stamp
		for _, w := range a.Writes() {
			kept = append(kept, w.At)
		}
		Expect(kept).To(Equal([]stamp.Stamp{2, 3}))
	})

	It("is off without a clock", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		lone := mustOpen(InFile(filepath.Join(dir, tableKey)), roomy)
		Expect(lone.Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(lone.Merge(ctx, []Write{{Namespace: "ns", Key: "peer's", At: 1}})).To(Succeed())
		Expect(entries(lone, "ns")).To(HaveLen(1))
		Expect(lone.Digest()).To(BeZero())
		Expect(lone.Writes()).To(BeEmpty())
		Expect(os.ReadDir(dir)).To(HaveLen(1))
	})
})
