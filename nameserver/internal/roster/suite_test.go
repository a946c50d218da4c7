package roster

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/nameserver/internal/membership"
)

func TestRoster(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultConsistentlyDuration(500 * time.Millisecond)
	RunSpecs(t, "The roster")
}

type listing = membership.Listing

func broker(name string) listing { return listing{Cluster: "east", Name: name, Addr: name + ":10911"} }

func text(listings ...listing) string { return byAddress(listings).encode() }

// replica has the brokers that a spec gives it. It starts cold.
type replica struct {
	log  *gbytes.Buffer
	stop func()
	// What it recalled; read them once started has closed.
	recalled   []listing
	conclusive bool
	started    chan struct{}

	mu       sync.Mutex
	listings []listing
	complete bool
	revised  chan struct{}
}

func start(place Place) *replica {
	r := &replica{log: gbytes.NewBuffer(), started: make(chan struct{}), revised: make(chan struct{})}
	keeper := Open(Options{Place: place, Replica: r, HadBrokers: func() bool { return true }, Log: logr.FromSlogHandler(slog.NewTextHandler(r.log, nil))})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { keeper.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	DeferCleanup(r.stop)
	<-r.started
	return r
}

func (r *replica) Recall(listings []listing, conclusive bool) {
	r.recalled, r.conclusive = listings, conclusive
	close(r.started)
}

func (r *replica) Roster() ([]listing, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listings, r.complete
}

func (r *replica) Revision() (uint64, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return 0, r.revised
}

const cold, warm = false, true

func (r *replica) has(complete bool, listings ...listing) *replica {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listings, r.complete = listings, complete
	close(r.revised)
	r.revised = make(chan struct{})
	return r
}
