package raftstore

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/hashicorp/raft"

	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	documentPath = "/v1/raft/document"
	greetingPath = "/v1/raft/greeting"

	// commitTime bounds what a leader does for another node, or for the list of members.
	commitTime = 2 * time.Second
)

// Handle serves a path to the other nodes' Post. It is called before Run.
func (s *Store) Handle(path string, handler http.Handler) { s.calls.Handle(path, handler) }

// Others returns the addresses of the other nodes.
func (s *Store) Others() (addresses []string) {
	for _, node := range s.options.Nodes {
		if node.Name != s.options.Self {
			addresses = append(addresses, node.Address)
		}
	}
	return addresses
}

func (s *Store) serveCalls() {
	s.calls.HandleFunc(documentPath, s.serveDocument)
	s.calls.HandleFunc(greetingPath, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(s.greeting()) // fails only if the caller has gone
	})
}

func (s *Store) serveDocument(w http.ResponseWriter, r *http.Request) {
	var command *swap
	var doc document
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCallBytes)).Decode(&command)
	if err == nil {
		doc, err = s.asLeader(r.Context(), command)
	}
	switch {
	case errors.Is(err, store.ErrConflict):
		w.WriteHeader(http.StatusConflict)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		_ = json.NewEncoder(w).Encode(doc) // fails only if the caller has gone
	}
}

// atLeader has the leader carry out a swap, or with none a read.
func (s *Store) atLeader(ctx context.Context, command *swap) (doc document, err error) {
	switch leader := s.Leader(); leader.Name {
	case "":
		return doc, errNoLeader
	case s.options.Self:
		return s.asLeader(ctx, command)
	default:
		if command == nil {
			// A read that hangs on a frozen leader is tried again on the next. One that is only slow is waited for.
			var cancel context.CancelFunc
			ctx, cancel = s.whileLedBy(ctx, leader)
			defer cancel()
		}
		body, _ := json.Marshal(command) // no field can fail
		if body, err = s.Post(ctx, leader.Address, documentPath, body); err != nil {
			return doc, err
		}
		err = json.Unmarshal(body, &doc)
		return doc, err
	}
}

func (s *Store) whileLedBy(ctx context.Context, leader Node) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for times.Sleep(ctx, retryInterval) {
			if s.Leader() != leader {
				cancel(errNoLeader)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s *Store) asLeader(ctx context.Context, command *swap) (document, error) {
	if command == nil {
		// A barrier commits only under the true leader, and returns once all before it is applied.
		_, err := await(ctx, s, func() raft.Future { return s.raft.Barrier(commitTime) })
		doc, _ := s.machine.current()
		return doc, err
	}
	entry, _ := json.Marshal(command) // no field can fail
	future, err := await(ctx, s, func() raft.ApplyFuture { return s.raft.Apply(entry, commitTime) })
	if err != nil {
		return document{}, err
	}
	outcome := future.Response().(applied)
	return outcome.doc, outcome.err
}

// await stops waiting when ctx ends, which raft's futures cannot.
func await[Future raft.Future](ctx context.Context, s *Store, start func() Future) (none Future, err error) {
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	done := make(chan Future, 1)
	go func() {
		s.asking.RLock()
		defer s.asking.RUnlock()
		future := start()
		_ = future.Error() // waits; it is asked again below
		done <- future
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case future := <-done:
		return future, future.Error()
	}
}
