package simulation

import (
	"slices"
	"time"
)

// The groups: a lone master, a master and a slave, and a pair whose slave may act, on a short lease.
var groupNames = []string{"lone", "paired", "acting"}

// story is a run of events in a world, with a judge that watches every step.
type story struct {
	*world
	judge *judge
	// endings undo faults when their time has come.
	endings []ending
}

type ending struct {
	at   time.Time
	undo func()
}

func newStory(seed uint64, size int, asks bool) *story {
	s := &story{world: newWorld(seed, size)}
	if s.asks = asks; asks && s.oneIn(3) {
		s.secretive = groupNames[s.random.IntN(len(groupNames))]
	}
	s.judge = newJudge(s.world)
	for _, n := range s.nodes {
		s.start(n)
	}
	for slices.ContainsFunc(s.nodes, func(n *node) bool { return !n.serves() }) {
		s.wait(step)
	}
	for _, name := range groupNames {
		topics := map[string]bool{"shared": true, name: true, name + "-extra": true}
		if s.launch(name, 0, topics, 0); name != "lone" {
			s.launch(name, 1, topics, 0)
		}
	}
	s.wait(6 * time.Second)
	return s
}

func (s *story) wait(d time.Duration) {
	for until := s.now.Add(d); s.now.Before(until); {
		due := slices.DeleteFunc(slices.Clone(s.endings), func(e ending) bool { return e.at.After(s.now) })
		s.endings = slices.DeleteFunc(s.endings, func(e ending) bool { return !e.at.After(s.now) })
		for _, e := range due {
			e.undo()
		}
		s.advance()
		s.judge.watch()
	}
}

func (s *story) after(d time.Duration, undo func()) {
	s.endings = append(s.endings, ending{s.now.Add(d), undo})
}

// finish waits for the faults to end, and then for every lease and audit.
func (s *story) finish() {
	for len(s.endings) > 0 || slices.ContainsFunc(s.conns, func(c *conn) bool { return len(c.queue) > 0 }) {
		s.wait(step)
	}
	s.note("calm")
	s.judge.calmSince = s.now
	s.wait(170 * time.Second)
	s.judge.conclude()
}
