package peer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/protocol"
)

var _ = DescribeTable("In seeded stories of restarts, partitions, deaths and edits, no route goes missing and all converge",
	func(firstSeed, stories int) {
		var tellers errgroup.Group
		tellers.SetLimit(2)
		for seed := firstSeed; seed < firstSeed+stories; seed++ {
			tellers.Go(func() error {
				s := newStory(uint64(seed))
				if err := s.tell(); err != nil {
					return fmt.Errorf("seed %d: %w, after:\n%s", seed, err, strings.Join(s.diary, "\n"))
				}
				return nil
			})
		}
		Expect(tellers.Wait()).To(Succeed())
	},
	Entry("a thousand", 0, 1000),
	Entry("four thousand more", Label("slow"), 1000, 4000),
)

func (s *story) tell() error {
	for range 14 {
		if err := s.tick(time.Duration(100+s.random.IntN(4400)) * time.Millisecond); err != nil {
			return err
		}
		if err := s.check(false); err != nil {
			return err
		}
		for acts := s.random.IntN(3); acts > 0 && s.now.After(s.quietUntil); acts-- {
			s.act()
			if err := s.settle(); err != nil {
				return err
			}
			if err := s.check(false); err != nil {
				return err
			}
		}
	}
	return s.converge()
}

// converge ends the faults, and waits out a lease and the time that borrowed topics have.
func (s *story) converge() error {
	s.heal()
	for _, n := range s.nodes {
		if n.replica == nil {
			s.start(n)
		}
	}
	for range 11 {
		if err := s.tick(15 * time.Second); err != nil {
			return err
		}
	}
	return s.check(true)
}

// check compares what each replica would answer with the truth.
func (s *story) check(converged bool) error {
	for _, n := range s.running() {
		maps.Copy(s.unsure, n.excused)
	}
	for _, n := range s.running() {
		if n.replica.Table.IsCold() {
			if !converged && s.mayBeCold(n) || converged && len(s.brokers) == 0 {
				continue
			}
			return fmt.Errorf("%s is cold for no reason", n.name)
		}
		for _, name := range groupNames {
			if !converged && (n.excused[name] || s.now.Before(s.relayedBy[name])) {
				continue
			}
			if err := s.checkGroup(n, name, converged); err != nil {
				return fmt.Errorf("%s, on %s: %w", n.name, name, err)
			}
		}
	}
	return nil
}

func (s *story) mayBeCold(n *node) bool {
	return !slices.ContainsFunc(s.nodes, func(peer *node) bool {
		return s.linked(n, peer) && !peer.replica.Table.IsCold() && n.links[peer].warm
	})
}

func (s *story) checkGroup(n *node, name string, converged bool) error {
	exact := converged || !s.stormy && !s.unsure[name]
	addresses := map[int64]string{}
	for _, group := range n.lookUp(name).Brokers {
		addresses = group.Addresses
	}
	for _, p := range s.membersOf(name) {
		if addresses[p.ID] != p.Addr {
			return fmt.Errorf("the live broker %d at %s is missing from %v", p.ID, p.Addr, addresses)
		}
		delete(addresses, p.ID)
	}
	for _, addr := range addresses {
		if converged || exact && !s.lingering[addr] {
			return fmt.Errorf("the dead broker at %s is routed", addr)
		}
	}
	if master := s.master(name); master != nil {
		return s.checkTopics(n, master, exact, !s.stormy && !s.unsure[name])
	}
	return nil
}

func (s *story) checkTopics(n *node, master *process, exact, editsKnown bool) error {
	lent, _ := n.replica.Table.LendTopics(master.Name)
	missing := maps.Clone(master.topics)
	for _, batch := range lent.Batches {
		for _, topic := range batch.Names {
			delete(missing, topic)
			writable := batch.Setting.Queues.Perm&protocol.PermWrite != 0
			switch {
			case !master.topics[topic] && exact:
				return fmt.Errorf("the deleted topic %s is routed", topic)
			case editsKnown && writable == s.wiped[master.Name][topic]:
				return fmt.Errorf("%s has writable=%t", topic, writable)
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("topics are missing: %v", missing)
	}
	return nil
}
