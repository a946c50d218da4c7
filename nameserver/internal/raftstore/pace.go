package raftstore

import (
	"cmp"
	"context"
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	paceInterval = 100 * time.Millisecond
	maxDoublings = 4
)

// paceElections doubles an election's time for each that fails, since votes on slow disks may never fit in the usual
// time. Without a majority none is held. It also logs each new leader.
func (s *Store) paceElections(ctx context.Context) {
	var leader Node
	ledTerm := s.raft.CurrentTerm()
	for times.Sleep(ctx, paceInterval) {
		if current := s.Leader(); current != leader {
			leader = current
			s.options.Log.Info("The controller's leader changed", "leader", cmp.Or(leader.Name, "none"))
		}
		term := s.raft.CurrentTerm()
		if leader != (Node{}) {
			ledTerm = term
		}
		config := s.raft.ReloadableConfig()
		config.ElectionTimeout = leaderTime << min(term-ledTerm, maxDoublings)
		_ = s.raft.ReloadConfig(config) // refuses only a time below leaderTime
	}
}
