package ports_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/internal/store"
)

func TestPorts(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A gateway's ports")
}

const hold = time.Hour

var (
	twoPorts = ports.Range{From: 10900, To: 10903}
	a, b, c  = ports.Seat{Name: "a"}, ports.Seat{Name: "b"}, ports.Seat{Name: "c"}
	errAway  = errors.New("the store is away")
)

// world is a clock, and a document that is shared as a ConfigMap is. The cluster suite has a real one.
type world struct {
	now    time.Time
	stored store.Content
	writes int
}

type replica struct {
	store.Document
	*world
	keeper   *ports.Keeper
	isCutOff bool
	// beforeSwap runs once, between a read and a write.
	beforeSwap func()
}

func (r *replica) Boot() (store.Content, error) { return r.stored, nil }

func (r *replica) Read(context.Context, store.Content) (store.Content, error) {
	if r.isCutOff {
		return store.Content{}, errAway
	}
	return r.stored, nil
}

func (r *replica) Swap(_ context.Context, old store.Content, text string) (store.Content, error) {
	if meanwhile := r.beforeSwap; meanwhile != nil {
		r.beforeSwap = nil
		meanwhile()
	}
	if old.Version != r.stored.Version {
		return store.Content{}, store.ErrConflict
	}
	r.stored, r.writes = store.Content{Text: text, Version: old.Version + 1}, r.writes+1
	return r.stored, nil
}

func (w *world) start(within ports.Range) *replica {
	GinkgoHelper()
	r := &replica{world: w}
	var err error
	r.keeper, err = ports.Open(ports.Options{Range: within, Hold: hold, Document: r, Now: func() time.Time { return w.now }})
	Expect(err).NotTo(HaveOccurred())
	return r
}

func (r *replica) assign(seats ...ports.Seat) map[ports.Seat]int {
	GinkgoHelper()
	granted, err := r.keeper.Assign(context.Background(), seats)
	Expect(err == nil || r.isCutOff).To(BeTrue(), "%v", err)
	return granted
}

// run has the replica see the same seats for a while.
func (r *replica) run(length time.Duration, seats ...ports.Seat) (granted map[ports.Seat]int) {
	GinkgoHelper()
	for end := r.now.Add(length); r.now.Before(end); {
		r.now = r.now.Add(time.Minute)
		granted = r.assign(seats...)
	}
	return granted
}

var _ = Describe("A range", func() {
	It("never has one broker's port where another range has a VIP port", func() {
		for from := 10900; from < 10908; from++ {
			within := ports.Range{From: from, To: 10920}
			for _, port := range within.BrokerPorts() {
				Expect(within.Contains(port - ports.VIPOffset)).To(BeTrue())
				Expect(ports.Range{From: 10800, To: 11000}.BrokerPorts()).NotTo(ContainElement(port - ports.VIPOffset))
			}
		}
		Expect(ports.Range{From: 10908, To: 10915}.BrokerPorts()).To(Equal([]int{10910, 10911, 10914, 10915}))
	})
})

var _ = Describe("A port", func() {
	var w *world
	BeforeEach(func() { w = &world{now: time.Date(2026, 12, 1, 8, 0, 0, 0, time.UTC)} })

	It("is read from the first format", func() {
		w.stored.Text = "\uFEFF" + Content("testdata/v1/ports.json")
		Expect(w.start(twoPorts).assign()).To(Equal(map[ports.Seat]int{{Name: "broker-a"}: 10902, {Name: "broker-a", ID: 1}: 10903}))
	})

	DescribeTable("is not given anew over a ledger that cannot be read", func(text, cause string) {
		path := File(text)
		Expect(ports.Open(ports.Options{Range: twoPorts, Document: store.File(path), Now: time.Now})).Error().
			To(MatchError(And(ContainSubstring(path), ContainSubstring(cause))))
	},
		Entry(nil, `{"version":1,"ports":[`, "is damaged"),
		Entry(nil, `{"version":1,"ports":[{"name":"a","port":2},{"name":"b","port":2}]}`, "repeats a port"),
		Entry(nil, `{"version":2,"ports":{}}`, "has version 2"),
	)

	It("stays with its seat across a restart, however long", func() {
		before := w.start(twoPorts).assign(a, b)
		w.now = w.now.Add(100 * hold)
		Expect(w.start(twoPorts).assign(c, b)).To(Equal(map[ports.Seat]int{b: before[b]}))
		Expect(w.start(twoPorts).assign(c, b, a)).To(Equal(before))
	})

	It("goes to masters first, and names who waits", func() {
		Expect(w.start(twoPorts).assign(a, ports.Seat{Name: "a", ID: 1}, b)).To(And(HaveKey(a), HaveKey(b), HaveLen(2)))
		Expect(w.stored.Text).To(ContainSubstring(`"waiting":[{"name":"a","id":1}]`))
	})

	It("goes to another seat only when nobody has called it for the hold time", func() {
		r := w.start(twoPorts)
		port := r.run(hold, a, b)[a]
		for range 300 {
			r.keeper.NoteCall(port - ports.VIPOffset)
			Expect(r.run(time.Minute, b, c)).NotTo(HaveKey(c))
		}
		Expect(r.run(hold, b, c)).NotTo(HaveKey(c))
		Expect(r.run(hold/4, b, c)).To(And(HaveKeyWithValue(c, port), Not(HaveKey(a))))
	})

	It("is written seldom", func() {
		w.start(twoPorts).run(hold, a, b, c)
		Expect(w.writes).To(BeNumerically("<=", 7))
	})

	It("is the same at two replicas that assign at once", func() {
		first, second := w.start(twoPorts), w.start(twoPorts)
		first.beforeSwap = func() { second.assign(b, c) }
		Expect(first.assign(a)).To(And(Equal(second.assign(b, c)), Not(HaveKey(a))))
	})

	It("is put back if the ledger is lost", func() {
		r := w.start(ports.Range{From: 10900, To: 10907})
		r.assign(c)
		before, text := r.assign(a, b, c), w.stored.Text
		w.stored = store.Content{}
		Expect(r.run(time.Minute, a)).To(Equal(before))
		Expect(w.stored.Text).To(Equal(text))
	})

	It("outlasts the store, which a new seat waits for", func() {
		r := w.start(twoPorts)
		before := r.assign(a)
		r.isCutOff = true
		Expect(r.run(3*hold, a, b)).To(Equal(before))
		r.isCutOff = false
		Expect(r.assign(a, b)).To(And(HaveLen(2), HaveKeyWithValue(a, before[a])))
	})

	It("is not fought over by replicas with different ranges", func() {
		old, moved := w.start(twoPorts), w.start(ports.Range{From: 20000, To: 20007})
		for range 2 {
			Expect(old.assign(a, b, c)).To(HaveLen(2))
			Expect(moved.assign(a, b, c)).To(HaveLen(3))
		}
		settled := w.writes
		old.run(time.Minute, a, b, c)
		moved.run(time.Minute, a, b, c)
		Expect(w.writes).To(Equal(settled))
	})

	It("never leads to two seats within the hold time, through restarts and cuts", func() {
		reached := map[string]int{}
		for seed := range uint64(8) {
			dice, within := rand.New(rand.NewPCG(seed, 0)), ports.Range{From: 10900, To: 10907}
			w := &world{now: w.now}
			replicas, seats := []*replica{w.start(within), w.start(within)}, map[ports.Seat]bool{}
			type use struct {
				seat ports.Seat
				at   time.Time
			}
			last := map[int]use{}
			for range 2000 {
				w.now = w.now.Add(time.Minute)
				switch seat, i := (ports.Seat{Name: fmt.Sprint(dice.IntN(8))}), dice.IntN(2); dice.IntN(60) {
				case 0:
					seats[seat] = true
				case 1:
					delete(seats, seat)
				case 2:
					replicas[i] = w.start(within)
				case 3:
					replicas[0].isCutOff = !replicas[0].isCutOff
				}
				for _, r := range replicas {
					granted := r.assign(slices.Collect(maps.Keys(seats))...)
					for seat := range seats {
						port, isGranted := granted[seat]
						if !isGranted {
							reached[fmt.Sprint("waiting, cut off: ", r.isCutOff)]++
							continue
						}
						if before, wasUsed := last[port]; wasUsed && before.seat != seat {
							reached["reused"]++
							Expect(w.now.Sub(before.at)).To(BeNumerically(">", hold), "seed %d", seed)
						}
						last[port] = use{seat, w.now}
					}
				}
			}
		}
		Expect(reached).To(And(HaveLen(3), HaveEach(BeNumerically(">", 10))))
	})
})
