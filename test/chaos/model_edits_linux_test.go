package chaos_test

import (
	"slices"
	"strings"
	"time"
)

// editsBefore returns the edits of a subject that an answer may show.
func (m *model) editsBefore(subject string, a answer) []*edit {
	return slices.DeleteFunc(slices.Clone(m.edits[subject]), func(e *edit) bool { return e.from > a.to })
}

func (m *model) judgeValues(a answer) {
	for key, all := range m.edits {
		if !all[0].stored {
			continue
		}
		allowed := []string{""}
		for _, e := range m.editsBefore(key, a) {
			if e.known[a.replica].cover(a.span) {
				allowed = nil
			}
			allowed = append(allowed, e.value)
		}
		switch i := slices.Index(allowed, a.value(key)); {
		case i < 0:
			m.blame(a, "misses a write to "+key)
		case a.value(key) != allowed[len(allowed)-1]:
			m.excuse("a write, still on its way")
		}
	}
}

// judgePermission judges the write permission of a group whose master the replica hears.
func (m *model) judgePermission(a answer, master *seat) {
	got, edits := a.value(master.group), m.editsBefore(master.group, a)
	if !slices.ContainsFunc(edits, func(e *edit) bool { return e.value == readOnly }) {
		if got == readOnly {
			m.blame(a, "invents a wipe of "+master.group)
		}
		return
	}
	last := edits[len(edits)-1]
	sound := m.tookEffect(last, master.group)
	switch {
	case got == readOnly && sound && master.from > last.to && m.calm(span{last.from, a.to}):
		m.blame(a, "keeps a wipe through the restart of "+master.String())
	case got == last.value:
		m.counts["answers that bear out a wipe or restore"]++
	case !sound:
		m.excuse("an edit of a group in flux")
	case !last.known[a.replica].cover(a.span):
		m.excuse("an edit on its way, or lost with its replicas")
	case last.value == readOnly && m.mayHaveEnded(master.group, span{last.from, a.to}):
		m.excuse("a wipe that ended as in Java")
	default:
		m.blame(a, "does not have "+master.group+" "+last.value)
	}
}

// tookEffect reports whether the replicas that took an edit knew the group as it then was.
func (m *model) tookEffect(e *edit, group string) bool {
	var changed time.Duration
	for _, at := range m.changed[group] {
		if at <= e.from {
			changed = at
		}
	}
	master := m.master(group, e.span)
	return master != nil && !slices.ContainsFunc(e.takers, func(r host) bool { return !m.hears(r, master, changed-1, e.span) })
}

// mayHaveEnded reports a new data version or member, or that some replica may have dropped the master and heard it anew.
func (m *model) mayHaveEnded(group string, during span) bool {
	return m.hindrances().touch(during.since(grace)) ||
		slices.ContainsFunc(m.changed[group], func(at time.Duration) bool { return during.touches(span{at, at}) })
}

func (m *model) judgeTopics(a answer) {
	shown := strings.Fields(a.text)
	for name, t := range m.topics {
		_, revived := m.follow(a, name, t.to)
		has, master := slices.Contains(shown, name), m.master(t.group, a.span)
		switch {
		case has && t.to < a.from:
			m.judgeDeletedTopic(a, name, revived)
		case has || !t.covers(a.span) || master == nil:
		case m.hears(a.replica, master, t.from, a.span):
			m.blame(a, "omits the live topic "+name)
		default:
			m.excuse("a topic whose master was not yet heard")
		}
	}
}

func (m *model) judgeDeletedTopic(a answer, name string, revived bool) {
	t, deletion := m.topics[name], m.edits[name][0]
	lastWord := a.since(2*longestPeriod + m.news(a.to))
	master := m.master(t.group, lastWord)
	switch {
	case master != nil && m.hears(a.replica, master, t.to, lastWord) && !m.mayArriveLate(t.span, lastWord):
		m.blame(a, "keeps the topic "+name+", which its broker no longer names")
	case m.wasInFlight(t):
		m.excuse("a deleted topic in a late registration")
	case deletion.known[a.replica].cover(a.span):
		m.blame(a, "has the deleted topic "+name)
	case revived && !m.down[a.replica].touch(span{t.to, a.to}) && m.calm(span{t.to, a.to}):
		m.blame(a, "revives the deleted topic "+name)
	default:
		m.excuse("a deletion on its way, or lost with its replicas")
	}
}

// wasInFlight reports whether a registration that names a topic may have been read after its deletion.
func (m *model) wasInFlight(t *topic) bool {
	deleted := span{t.to, t.to}
	return m.mayArriveLate(t.span, deleted) || slices.ContainsFunc(m.seats, func(s *seat) bool {
		return s.group == t.group && slices.ContainsFunc(s.registrations, func(r *registration) bool { return r.touches(deleted) })
	})
}
