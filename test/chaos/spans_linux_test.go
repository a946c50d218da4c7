package chaos_test

import (
	"slices"
	"time"
)

// never is the end of what still lasts.
const never = 1000 * time.Hour

// span is a stretch of time, counted from the start of a story.
type span struct{ from, to time.Duration }

func (s span) touches(other span) bool { return s.from <= other.to && other.from <= s.to }
func (s span) covers(other span) bool  { return s.from <= other.from && other.to <= s.to }

// since is s, begun earlier.
func (s span) since(length time.Duration) span { return span{s.from - length, s.to} }

type spans []span

func (s spans) open() bool { return len(s) > 0 && s[len(s)-1].to == never }

func (s *spans) begin(now time.Duration) {
	if !s.open() {
		*s = append(*s, span{now, never})
	}
}

func (s spans) end(now time.Duration) {
	if s.open() {
		s[len(s)-1].to = now
	}
}

func (s spans) touch(other span) bool { return slices.ContainsFunc(s, other.touches) }

func (s spans) cover(other span) bool {
	return slices.ContainsFunc(s, func(one span) bool { return one.covers(other) })
}

// clearAfter returns when a stretch of this length, from start or later, has first passed with none of s in it.
func (s spans) clearAfter(start, length time.Duration) time.Duration {
	for {
		i := slices.IndexFunc(s, func(one span) bool { return one.to > start && one.from <= start+length })
		if i < 0 {
			return start + length
		}
		start = s[i].to
	}
}
