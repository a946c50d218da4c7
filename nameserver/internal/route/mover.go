package route

import "unique"

// mover changes some of one group's topics. It works out what a request does to a shared placement only once.
type mover[Request Queues | Setting] struct {
	table *Table
	group *group
	// settle returns the zero Setting to take a topic off the group.
	settle func(old Setting, asked Request) Setting

	shapes  shapes
	settled map[step[Request]]unique.Handle[shape]
	// moves counts as a user of its placements, so that none is changed in place while it is remembered.
	moves map[*placement]*move[Request]
}

type step[Request comparable] struct {
	from  unique.Handle[shape]
	asked Request
}

// move is what a request does to the topics of one placement.
type move[Request comparable] struct {
	asked    Request
	to       *placement
	old, new unique.Handle[shape]
	// other is the move of another request, from the same placement.
	other *move[Request]
}

// maxRequestsRemembered keeps the search for a move short, where every topic asks for something else.
const maxRequestsRemembered = 64

func newMover[Request Queues | Setting](t *Table, g *group, settle func(Setting, Request) Setting) *mover[Request] {
	return &mover[Request]{
		table: t, group: g, settle: settle,
		shapes: shapes{}, settled: map[step[Request]]unique.Handle[shape]{}, moves: map[*placement]*move[Request]{},
	}
}

// apply changes a topic, and returns its shapes on the group before and after. The caller sees to the group's list of topics.
func (m *mover[Request]) apply(t *topic, asked Request) (before, after unique.Handle[shape]) {
	all, from := m.table.placements, t.placement
	done, tried := m.moves[from], 0
	for ; done != nil && done.asked != asked; tried++ {
		done = done.other
	}
	if done != nil {
		t.placement, before, after = done.to.use(), done.old, done.new
		all.release(from)
	} else {
		isShared := from == nil || from.users > 1
		before = from.shapeOn(m.group)
		if after = m.shapeFor(step[Request]{before, asked}); after != before {
			t.placement = all.with(from, m.group, after)
		}
		if isShared && tried < maxRequestsRemembered {
			m.moves[from.use()] = &move[Request]{asked, t.placement.use(), before, after, m.moves[from]}
		}
	}
	m.group.retally(t, before, after)
	if t.placement == nil {
		m.table.topics.forget(t)
	}
	return before, after
}

func (m *mover[Request]) shapeFor(s step[Request]) unique.Handle[shape] {
	to, isKnown := m.settled[s]
	if !isKnown {
		var old Setting
		if s.from != noShape {
			old = s.from.Value().Setting
		}
		if setting := m.settle(old, s.asked); setting != (Setting{}) {
			to = m.shapes.of(setting)
		}
		m.settled[s] = to
	}
	return to
}

func (m *mover[Request]) finish() {
	for from, done := range m.moves {
		for ; done != nil; done = done.other {
			m.table.placements.release(from)
			m.table.placements.release(done.to)
		}
	}
}
