package stamp

import (
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A clock", func() {
	const start = Stamp(1000 * time.Second)
	var now time.Time
	var clock *Clock
	BeforeEach(func() {
		now = time.Unix(1000, 0)
		clock = NewClock(func() time.Time { return now })
	})

	It("starts at the machine's time, and keeps its pace", func() {
		Expect(clock.Next()).To(Equal(start))
		now = now.Add(time.Minute)
		Expect(clock.Next()).To(Equal(start.Add(time.Minute)))
	})

	It("advances while time stands still or goes back", func() {
		Expect([]Stamp{clock.Next(), clock.Next()}).To(Equal([]Stamp{start, start + 1}))
		now = now.Add(-time.Minute)
		Expect(clock.Next()).To(Equal(start + 2))
	})

	It("runs on from a later stamp that it witnesses", func() {
		now = now.Add(time.Minute)
		clock.Witness(start.Add(time.Hour))
		Expect(clock.Next()).To(Equal(start.Add(time.Hour) + 1))
		now = now.Add(time.Second)
		Expect(clock.Next()).To(Equal(start.Add(time.Hour + time.Second)))
	})

	It("is not held back by an earlier stamp", func() {
		clock.Witness(start.Add(-time.Minute))
		Expect(clock.Next()).To(Equal(start))
	})

	It("dates a moment on the set's time, and never below zero", func() {
		Expect(clock.At(now.Add(-time.Second))).To(Equal(start.Add(-time.Second)))
		Expect(clock.At(time.Time{})).To(BeZero())
		clock.Witness(start.Add(time.Hour))
		Expect(clock.At(now)).To(Equal(start.Add(time.Hour)))
	})

	It("gives concurrent callers different stamps", func() {
		stamps := make([]Stamp, 100)
		var callers sync.WaitGroup
		for i := range stamps {
			callers.Go(func() { stamps[i] = clock.Next() })
		}
		callers.Wait()
		distinct := map[Stamp]bool{}
		for _, s := range stamps {
			distinct[s] = true
		}
		Expect(distinct).To(HaveLen(len(stamps)))
	})
})

var _ = DescribeTable("A stamp is valid from zero to Latest", func(s Stamp, valid bool) {
	Expect(s.Valid()).To(Equal(valid))
},
	Entry("before", Stamp(-1), false),
	Entry("zero", Stamp(0), true),
	Entry("Latest", Latest, true),
	Entry("after", Latest+1, false),
)
