// Package raftstore keeps one document on the disks of a few nodes, with hashicorp/raft: read, watch, and
// compare-and-swap. Any node takes any call, and passes it to the leader.
package raftstore

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/hashicorp/raft"

	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	// leaderTime is how long a leader may be silent. A new one is elected within about three times that.
	leaderTime    = 500 * time.Millisecond
	retryInterval = 25 * time.Millisecond
)

var errNoLeader = errors.New("the controller's nodes have no leader")

// Node is one entry of the configured list.
type Node struct{ Name, Address string }

// Options configure a Store.
type Options struct {
	// Group is the name that the nodes share, and Self this one's name among Nodes.
	Group, Self string
	Nodes       []Node
	// Path may be shared by the nodes of one machine: each has a directory in it.
	Path string
	// TLS returns what nodes authenticate each other with, at either end, or nil for nothing.
	TLS func() *tls.Config
	Log logr.Logger
}

// Store is one node.
type Store struct {
	options Options
	disk    *disk
	link    *link
	calls   *http.ServeMux
	machine *machine
	raft    *raft.Raft

	// asking is held for reading by each call that raft has yet to answer, which it may never do once it is shut down.
	asking sync.RWMutex

	mu       sync.Mutex
	awaiting error // why this node is no member, or has no leader
}

// Open reads this node's directory, or makes it, and takes part in elections. Close ends that.
func Open(options Options) (*Store, error) {
	d, err := openDisk(options)
	if err != nil {
		return nil, err
	}
	return openOn(d, options)
}

func openOn(d *disk, options Options) (*Store, error) {
	s := &Store{options: options, disk: d, calls: http.NewServeMux(), machine: newMachine()}
	s.link = newLink(options, d.member, s.calls)
	s.serveCalls()

	config := raft.DefaultConfig()
	config.LocalID, config.LogOutput, config.LogLevel = d.member, debugWriter{options.Log}, "WARN"
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = leaderTime, leaderTime, leaderTime
	config.CommitTimeout = leaderTime // a read tells the followers of a commit sooner
	// Every entry holds the whole document, so few are kept.
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = 15*time.Second, 64, 32
	config.MaxAppendEntries, config.ShutdownOnRemove = 4, false
	network := &persistentTransport{NetworkTransport: raft.NewNetworkTransport(s.link.raftLayer(), 2, 4*leaderTime, config.LogOutput)}
	err := d.load(func() (err error) {
		s.raft, err = raft.NewRaft(config, s.machine, d, d, d.snapshots, network)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, network.Close(), d.Close())
	}
	network.raft.Store(s.raft)
	if err := s.checkList(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Run answers the other nodes, and keeps the members as they are listed, until ctx ends.
func (s *Store) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { s.link.serveCalls(ctx) })
	running.Go(func() { s.paceElections(ctx) })
	s.keepMembers(ctx)
	running.Wait()
}

// Resign hands the lead to another node, if this one has it.
func (s *Store) Resign() {
	if s.raft.State() == raft.Leader {
		_ = s.raft.LeadershipTransfer().Error() // failing that, the others notice that it has gone
	}
}

// Close may be called more than once.
func (s *Store) Close() {
	s.link.close()
	s.disk.abandonWrites()
	s.asking.Lock()
	defer s.asking.Unlock()
	_ = s.raft.Shutdown().Error() // always nil
	_ = s.disk.Close()            // every write was synced
}

// Leader returns the zero Node while there is none.
func (s *Store) Leader() Node {
	_, leader := s.raft.LeaderWithID()
	node, _ := s.options.nodeOf(leader)
	return node
}

// Read returns the document with every write that was acknowledged before the call.
func (s *Store) Read(ctx context.Context, _ store.Content) (store.Content, error) {
	for {
		doc, err := s.atLeader(ctx, nil)
		if err == nil {
			return s.content(doc), nil
		}
		if !times.Sleep(ctx, retryInterval) {
			return store.Content{}, s.explain(err)
		}
	}
}

// Swap replaces old for good, or returns store.ErrConflict. After any other error the write may still land.
func (s *Store) Swap(ctx context.Context, old store.Content, text string) (store.Content, error) {
	doc, err := s.atLeader(ctx, &swap{Replaces: old.Version, Text: text})
	if err != nil {
		return store.Content{}, err
	}
	return s.content(doc), nil
}

// Watch calls changed at once, and after each write that reaches this node.
func (s *Store) Watch(ctx context.Context, changed func() error) error {
	for {
		_, written := s.machine.current()
		if err := changed(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-written:
		}
	}
}

func (s *Store) content(doc document) store.Content {
	return store.Content{Text: doc.Text, Exists: doc.Version > 0, Source: s.disk.dir, Version: doc.Version}
}

// explain prefers a cause that an admin can act on.
func (s *Store) explain(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Leader() == (Node{}) {
		return cmp.Or(s.awaiting, errNoLeader)
	}
	return fmt.Errorf("the controller's leader has not confirmed a read: %w", err)
}

// debugWriter takes raft's complaints, which repeat many times a second while a node is down.
type debugWriter struct{ log logr.Logger }

func (w debugWriter) Write(line []byte) (int, error) {
	w.log.V(1).Info("Raft", "line", string(line))
	return len(line), nil
}
