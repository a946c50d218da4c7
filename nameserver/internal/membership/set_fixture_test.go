package membership

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// set is replicas on one fake clock, which poll each other at every tick.
type set struct {
	now      *time.Time
	replicas []*fixture
	// silent and down replicas do not poll, and cannot be polled.
	silent, down map[*fixture]bool
	// paused ones are silent, and are given no pulse.
	paused map[*fixture]bool
}

func newSet(size int) *set {
	s := &set{now: new(time.Unix(1e9, 0)), silent: map[*fixture]bool{}, down: map[*fixture]bool{}, paused: map[*fixture]bool{}}
	for range size {
		s.add()
	}
	s.wait(time.Second)
	return s
}

// add starts a replica.
func (s *set) add() *fixture {
	f := newFixture(s.now, true)
	s.replicas = append(s.replicas, f)
	s.poll(f)
	f.Join()
	return f
}

func (s *set) poll(f *fixture) {
	GinkgoHelper()
	for i, peer := range s.replicas {
		switch name := fmt.Sprint("r", i); {
		case peer == f:
		case s.silent[f], s.silent[peer], s.paused[peer]:
			f.MissPeer(name, true, *s.now)
		case s.down[peer]:
			f.MissPeer(name, false, *s.now)
		default:
			f.Hear(name, peer.Bulletin(0), *s.now)
			wanted, _ := f.Wanted(name)
			for _, group := range wanted {
				Expect(f.MergeTopics(name, group, peer.Replica.Topics(group))).To(Succeed())
			}
			f.Wanted(name)
		}
	}
}

func (s *set) wait(d time.Duration) {
	GinkgoHelper()
	for until := s.now.Add(d); s.now.Before(until); {
		*s.now = s.now.Add(PulseInterval)
		for _, f := range s.replicas {
			if !s.paused[f] && !s.down[f] {
				f.Pulse()
				f.Sweep()
				s.poll(f)
				f.Tick()
				f.heard()
			}
		}
	}
}

// register sends a registration to some replicas, on a connection that each opens at its first use.
func (s *set) register(r *Registration, at ...*fixture) *Registration {
	GinkgoHelper()
	for _, f := range at {
		sent := *r
		f.register(&sent)
	}
	return r
}

// keepRegistering waits, while a broker registers every 30 s.
func (s *set) keepRegistering(d time.Duration, r *Registration, at ...*fixture) {
	GinkgoHelper()
	for ; d > 0; d -= 30 * time.Second {
		s.register(r, at...)
		s.wait(min(d, 30*time.Second))
	}
}
