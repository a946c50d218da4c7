package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// history is what truly happened in a story, and what the replicas said meanwhile.
type history struct {
	began time.Time
	mu    sync.Mutex
	end   time.Duration

	down, paused [3]spans
	severed      [clients][clients]spans
	// backlog lasts from a cut between a replica and the brokers until TCP has delivered.
	backlog [3]spans
	// gaveUp is when a broker closed its connection to a replica, for want of a reply.
	gaveUp [3]spans
	stalls spans

	seats  []*seat
	topics map[string]*topic
	// changed is when each group got a new data version or a new member.
	changed map[string][]time.Duration
	edits   map[string][]*edit
	answers []answer
	events  []string
	counts  tally
}

// seat is the time for which an address was one id of a group.
type seat struct {
	span
	group, address string
	id             int64
	lease          time.Duration
	registrations  []*registration
}

func (s *seat) place() string  { return fmt.Sprint(s.group, "/", s.id) }
func (s *seat) String() string { return s.place() + "=" + s.address }

type registration struct {
	span
	replica        host
	full, accepted bool
}

type topic struct {
	span
	group string
}

type edit struct {
	span
	value  string
	takers []host
	stored bool
	// known is when each replica must have had it.
	known [3]spans
}

func newHistory() *history {
	return &history{
		began: time.Now(), counts: tally{},
		topics: map[string]*topic{}, changed: map[string][]time.Duration{}, edits: map[string][]*edit{},
	}
}

func (h *history) now() time.Duration { return time.Since(h.began) }

func (h *history) record(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

func (h *history) tell(kind, format string, args ...any) {
	h.record(func() {
		h.counts["did: "+kind]++
		h.events = append(h.events, fmt.Sprintf("%8.2fs %s %s\n", h.now().Seconds(), kind, fmt.Sprintf(format, args...)))
	})
}

func (h *history) story() string {
	return fmt.Sprintf("%sIt began at %s. Backlogs: %v. Stalls: %v\n", strings.Join(h.events, ""), h.began.Format("15:04:05.000"), h.backlog, h.stalls)
}

// changes lists each answer that differs from the one before it.
func (h *history) changes() string {
	var text strings.Builder
	last := map[string]string{}
	for _, a := range h.answers {
		if key := fmt.Sprint(a.replica, a.question); last[key] != a.String() {
			last[key] = a.String()
			fmt.Fprintf(&text, "%8.2fs %s\n", a.to.Seconds(), last[key])
		}
	}
	return text.String()
}

// slack is what to add to a deadline for the machine's recent stalls.
func (h *history) slack(now time.Duration) (sum time.Duration) {
	for _, stall := range h.stalls {
		if stall.touches(span{now - patience, now}) {
			sum += 2 * (stall.to - stall.from)
		}
	}
	return sum
}

// tally counts the states that were reached.
type tally map[string]int

func (t tally) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&text, "\n%8d %s", t[name], name)
	}
	return text.String()
}
