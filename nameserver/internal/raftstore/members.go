package raftstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"namesrv.dev/operator/nameserver/internal/times"
)

// A member of raft is one disk of a node: NAME/RANDOM. A node that has lost its disk has forgotten its votes, and so
// returns as another member. That id is its raft address too, so that the configuration alone says where nodes are.

const (
	joinInterval   = 100 * time.Millisecond
	memberInterval = time.Second
)

func newMember(name string) raft.ServerID { return raft.ServerID(name + "/" + rand.Text()) }

func nameOf(member raft.ServerID) string {
	return string(member[:max(strings.LastIndexByte(string(member), '/'), 0)])
}

func (o Options) nodeOf(member raft.ServerID) (Node, bool) {
	if at := slices.IndexFunc(o.Nodes, func(n Node) bool { return n.Name == nameOf(member) }); at >= 0 {
		return o.Nodes[at], true
	}
	return Node{}, false
}

// checkList refuses a list with which the members could never elect a leader.
func (s *Store) checkList() error {
	var all, unlisted []string
	for _, member := range s.members() {
		all = append(all, nameOf(member))
		if _, isListed := s.options.nodeOf(member); !isListed {
			unlisted = append(unlisted, nameOf(member))
		}
	}
	if len(unlisted) > 0 && 2*len(unlisted) >= len(all) {
		return fmt.Errorf("%s is shared by the nodes %q, which have no majority without %q: list those again, "+
			"or export the groups and import them into empty directories (docs/controller.md)", s.disk.dir, all, unlisted)
	}
	return nil
}

func (s *Store) keepMembers(ctx context.Context) {
	var complaint string
	for ctx.Err() == nil {
		var awaiting, problem error
		pause := memberInterval
		switch {
		case !slices.Contains(s.members(), s.disk.member):
			awaiting, pause = s.found(ctx), joinInterval
		case s.raft.State() == raft.Leader:
			problem = s.admitListed(ctx)
		case s.Leader() == Node{}:
			awaiting = s.whyNoLeader(ctx)
		}
		s.mu.Lock()
		s.awaiting = awaiting
		s.mu.Unlock()

		if problem != nil && problem.Error() != complaint && ctx.Err() == nil {
			complaint = problem.Error()
			s.options.Log.Info("Warning: the controller's members are not as listed", "cause", complaint)
		}
		times.Sleep(ctx, pause)
	}
}

// found starts the log, once every listed node has shown that it has none. A majority would not do: the rest may be
// all that is left of an earlier log. It says what this node is waiting for.
func (s *Store) found(ctx context.Context) error {
	var servers []raft.Server
	var absent error
	for _, node := range s.options.Nodes {
		theirs, err := s.greet(ctx, node)
		if len(theirs.Members) > 0 {
			return errors.New("this node is waiting for the leader to admit it, which takes a majority of the members")
		}
		absent = cmp.Or(absent, err)
		servers = append(servers, raft.Server{ID: theirs.Member, Address: raft.ServerAddress(theirs.Member)})
	}
	if absent != nil {
		return fmt.Errorf("the first start needs every listed node: %w", absent)
	}
	if founder := slices.MinFunc(s.options.Nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) }); founder.Name != s.options.Self {
		return fmt.Errorf("node %s is about to start the log", founder.Name)
	}
	return s.raft.BootstrapCluster(raft.Configuration{Servers: servers}).Error()
}

// admitListed takes one step towards the listed nodes being the members.
func (s *Store) admitListed(ctx context.Context) (problem error) {
	members, isComplete := s.members(), true
	for _, node := range s.options.Nodes {
		theirs, err := s.greet(ctx, node)
		earlier := slices.IndexFunc(members, func(m raft.ServerID) bool { return nameOf(m) == node.Name })
		switch {
		case err != nil:
			isComplete = isComplete && earlier >= 0
		case slices.Contains(members, theirs.Member):
		case len(theirs.Members) > 0 && !slices.ContainsFunc(theirs.Members, func(m raft.ServerID) bool { return slices.Contains(members, m) }):
			isComplete, problem = false, fmt.Errorf("node %s has the log of other nodes: stop it, and empty its directory", node.Name)
		case earlier >= 0:
			return s.change(ctx, "Removing a node's lost disk from the controller", members[earlier], s.remove)
		default:
			return s.change(ctx, "Admitting a node to the controller", theirs.Member, s.add)
		}
	}
	for _, member := range members {
		if _, isListed := s.options.nodeOf(member); !isListed && isComplete {
			return s.change(ctx, "Removing a node that is no longer listed from the controller", member, s.remove)
		}
	}
	return problem
}

func (s *Store) add(member raft.ServerID) raft.Future {
	return s.raft.AddVoter(member, raft.ServerAddress(member), 0, commitTime)
}

func (s *Store) remove(member raft.ServerID) raft.Future {
	return s.raft.RemoveServer(member, 0, commitTime)
}

func (s *Store) change(ctx context.Context, news string, member raft.ServerID, step func(raft.ServerID) raft.Future) error {
	s.options.Log.Info(news, "node", nameOf(member))
	ctx, cancel := context.WithTimeout(ctx, commitTime)
	defer cancel()
	_, err := await(ctx, s, func() raft.Future { return step(member) })
	return err
}
