package rules

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"
)

// strangerLife is how long a broker that is no member is remembered.
const strangerLife = time.Minute

// ErrTooManyBrokers means that a new broker is not heard, since too many are.
var ErrTooManyBrokers = errors.New("the controller hears too many brokers")

// ConnID names a connection. A later one has a higher id.
type ConnID uint64

// Hearing is what one node has heard. It is never stored, and its caller does the locking.
type Hearing struct {
	room   int // for more brokers
	groups map[string]*heardGroup
}

type heardGroup struct {
	brokers                        []*trace
	proposals                      []timedProposal // the latest last
	heardElsewhereAt, challengedAt time.Time
	challenge                      int64
}

// NewHearing returns one that holds at most so many brokers.
func NewHearing(brokers int) *Hearing { return &Hearing{brokers, map[string]*heardGroup{}} }

// Beat records a heartbeat. A broker's life hangs on its latest connection, so an older one may close unnoticed.
func (h *Hearing) Beat(beat Heartbeat, conn ConnID, now time.Time) error {
	t, err := h.admit(beat.Broker)
	if err != nil || conn < t.conn && !t.Closed && !t.Refused {
		return err
	}
	t.hear(Sighting{Heartbeat: beat, Leaving: t.Leaving && conn == t.conn}, conn, now)
	return nil
}

// Knock records a broker that was refused for having an id that the state lacks.
func (h *Hearing) Knock(b Broker, conn ConnID, now time.Time) {
	if t, err := h.admit(b); err == nil && !t.at(now).isAlive() {
		t.hear(Sighting{Heartbeat: Heartbeat{Broker: b, Progress: t.Progress, Timeout: DefaultTimeout}, Refused: true}, conn, now)
	}
}

func (h *Hearing) admit(b Broker) (*trace, error) {
	if t := h.find(b); t != nil {
		return t, nil
	}
	if h.room == 0 {
		return nil, ErrTooManyBrokers
	}
	h.room--
	t, g := &trace{Sighting: Sighting{Heartbeat: Heartbeat{Broker: b}}}, cmp.Or(h.groups[b.Group], &heardGroup{})
	g.brokers, h.groups[b.Group] = append(g.brokers, t), g
	return t, nil
}

func (h *Hearing) find(b Broker) *trace {
	for _, t := range cmp.Or(h.groups[b.Group], &heardGroup{}).brokers {
		if t.ID == b.ID && t.Address == b.Address {
			return t
		}
	}
	return nil
}

// Close records that a broker closed a connection, and reports whether anyone's life hung on it.
func (h *Hearing) Close(conn ConnID) (mattered bool) {
	for _, g := range h.groups {
		for _, t := range g.brokers {
			if t.conn == conn {
				t.Closed, mattered = true, true
			}
		}
	}
	return mattered
}

// Leave records that a broker has unregistered from the name server, which is the first step of its shutdown.
func (h *Hearing) Leave(group, address string) {
	for _, t := range cmp.Or(h.groups[group], &heardGroup{}).brokers {
		t.Leaving = t.Leaving || t.Address == address
	}
}

// Stay records that a broker has registered with the name server, and so is not shutting down after all.
func (h *Hearing) Stay(group, address string) {
	for _, t := range cmp.Or(h.groups[group], &heardGroup{}).brokers {
		t.Leaving = t.Leaving && t.Address != address
	}
}

// HasNewOwner reports whether another broker has been heard at a broker's address since it was.
func (h *Hearing) HasNewOwner(b Broker) bool {
	own := cmp.Or(h.find(b), &trace{})
	for _, g := range h.groups {
		if slices.ContainsFunc(g.brokers, func(t *trace) bool { return t.Address == b.Address && t.heardAt.After(own.heardAt) }) {
			return true
		}
	}
	return false
}

// NotePort records what a connection to a broker met with, and reports whether that is news.
func (h *Hearing) NotePort(b Broker, port Port, now time.Time) (isNews bool) {
	if t := h.find(b); t != nil {
		if isNews = t.Port != port; isNews {
			t.portSince = now
		}
		t.Port, t.portAt = port, now
	}
	return isNews
}

// NoteOffset records a broker's answer to how far its log reaches. It is no sign of life.
func (h *Hearing) NoteOffset(b Broker, offset int64) {
	if t := h.find(b); t != nil {
		t.Offset, t.Answered = offset, true
	}
}

// Learn remembers that other nodes hear a master, for the time when they restart.
func (h *Hearing) Learn(state *State, view View, now time.Time) {
	for name := range view.Reports[0] {
		stored, g := state.Group(name), h.groups[name]
		if stored == nil || g == nil {
			continue
		}
		g.noteChallenge(stored.Challenge, now)
		if s, isAlive := view.of(name, stored).find(stored.Master, Sighting.isAlive); isAlive && now.Add(-s.Silence).After(g.heardElsewhereAt) {
			g.heardElsewhereAt = now.Add(-s.Silence)
		}
	}
}

// Follow notes the challenges that a change of the state raised or answered.
func (h *Hearing) Follow(before, after *State, now time.Time) {
	for name, g := range h.groups {
		was, is := cmp.Or(before.Group(name), &Group{}), cmp.Or(after.Group(name), &Group{})
		switch {
		case is.Epoch != was.Epoch:
			g.heardElsewhereAt = time.Time{}
		case was.Challenge != 0 && is.Challenge != was.Challenge:
			g.heardElsewhereAt = now
		}
		g.noteChallenge(is.Challenge, now)
	}
}

func (g *heardGroup) noteChallenge(challenge int64, now time.Time) {
	if challenge != g.challenge {
		g.challenge, g.challengedAt = challenge, now
	}
}

// Forget drops the brokers that have gone and are no members.
func (h *Hearing) Forget(state *State, now time.Time) {
	for name, g := range h.groups {
		stored := cmp.Or(state.Group(name), &Group{})
		h.room += len(g.brokers)
		g.brokers = slices.DeleteFunc(g.brokers, func(t *trace) bool {
			return now.Sub(t.heardAt) > strangerLife && stored.Members[t.ID].Address != t.Address
		})
		h.room -= len(g.brokers)
		if len(g.brokers) == 0 && len(stored.Members) == 0 {
			delete(h.groups, name)
		}
	}
}

// Report returns what has been heard of some groups, or of all if none is named.
func (h *Hearing) Report(names []string, now time.Time) Report {
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(h.groups))
	}
	report := Report{}
	for _, name := range names {
		if g := h.groups[name]; g != nil {
			report[name] = g.report(now)
		}
	}
	return report
}

func (g *heardGroup) report(now time.Time) (report GroupReport) {
	for _, t := range g.brokers {
		report.Sightings = append(report.Sightings, t.at(now))
	}
	for _, p := range slices.Backward(g.proposals) {
		if p.Outcome != Uncertain {
			p.Age = now.Sub(p.at)
		}
		report.Proposals = append(report.Proposals, p.HeardProposal)
	}
	if !g.heardElsewhereAt.IsZero() {
		report.HeardElsewhere = max(now.Sub(g.heardElsewhereAt), 1)
	}
	report.Challenge, report.Challenged = g.challenge, now.Sub(g.challengedAt)
	return report
}
