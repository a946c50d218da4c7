package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// model judges a finished story. It knows what replicas could have heard, and nothing of how they work.
type model struct {
	*history
	// presence is what each replica has said so far of each broker and topic.
	presence map[subject]*presence
	wrongs   map[string]*wrong
}

type subject struct {
	replica host
	word    string
}

type wrong struct {
	first answer
	last  time.Duration
	count int
}

// judge returns the wrong answers, if any, and adds to the counts.
func judge(h *history, counts tally) string {
	m := &model{history: h, presence: map[subject]*presence{}, wrongs: map[string]*wrong{}}
	m.allowForStalls()
	for _, edits := range m.edits {
		for _, e := range edits {
			m.spread(e)
		}
	}
	for _, a := range m.answers {
		if a.to < m.end {
			m.judge(a)
		}
	}
	for name, count := range m.counts {
		counts[name] += count
	}
	var text strings.Builder
	for _, why := range slices.SortedFunc(maps.Keys(m.wrongs), func(a, b string) int { return int(m.wrongs[a].first.to - m.wrongs[b].first.to) }) {
		w := m.wrongs[why]
		fmt.Fprintf(&text, "WRONG from %s to %s, %d times: %s\n      %s\n", w.first.to, w.last, w.count, why, w.first)
	}
	return text.String()
}

func (m *model) judge(a answer) {
	switch {
	case a.question == readiness:
		m.judgeReadiness(a)
	case a.err != nil:
		m.judgeSilence(a)
	case a.question == values:
		m.counts["answers judged"]++
		m.judgeValues(a)
	default:
		m.counts["answers judged"]++
		m.judgeIsolation(a)
		map[question]func(answer){members: m.judgeMembers, route: m.judgeRoute, topics: m.judgeTopics}[a.question](a)
	}
}

func (m *model) blame(a answer, why string) {
	why = fmt.Sprint(a.replica, " ", why)
	if m.wrongs[why] == nil {
		m.wrongs[why] = &wrong{first: a}
	}
	m.wrongs[why].last = a.to
	m.wrongs[why].count++
	m.counts["WRONG answers"]++
}

func (m *model) excuse(why string) { m.counts["excused: "+why]++ }

// allowForStalls takes a replica for paused while the machine stalled for long, or it was too slow to reply.
func (m *model) allowForStalls() {
	m.counts["stalls of the machine"] += len(m.stalls)
	for _, a := range m.answers {
		if a.timedOut() && m.awake(a.replica, a.span) {
			m.counts["slow replies, taken for pauses"]++
			m.paused[a.replica] = append(m.paused[a.replica], a.span)
		}
	}
	for _, stall := range m.stalls {
		for _, r := range replicas {
			if stall.to-stall.from > time.Second {
				m.paused[r] = append(m.paused[r], stall)
			}
		}
	}
}

// presence follows one word through one replica's answers.
type presence struct {
	shown bool
	// dropped is when it last went, and returns is how often it came back though it was truly gone.
	dropped time.Duration
	returns int
}

// follow notes whether an answer has a word, and reports whether that revives something that ended at gone.
func (m *model) follow(a answer, word string, gone time.Duration) (p *presence, revived bool) {
	key := subject{a.replica, word}
	if m.presence[key] == nil {
		m.presence[key] = &presence{}
	}
	p, shown := m.presence[key], a.has(word)
	if p.shown && !shown {
		p.dropped = a.from
	}
	if revived = shown && !p.shown && p.dropped > gone; revived {
		p.returns++
	}
	p.shown = shown
	return p, revived
}
