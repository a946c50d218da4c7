// Package controller fails brokers' masters over. It joins package rules to a store, the other nodes and the brokers.
//
// Nodes are alike: any one answers any request and holds any election. What keeps them consistent is that every
// write is a compare-and-swap.
package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/controller/rules"
	"namesrv.dev/operator/nameserver/internal/store"
)

// answerTime bounds every request. A broker waits 3 s, and then closes the connection that its life hangs on.
const answerTime = 1800 * time.Millisecond

// Store keeps the state. A store.Document is one.
type Store interface {
	// Read returns what is stored now: no write that was acknowledged before the call is missing.
	Read(ctx context.Context, held store.Content) (store.Content, error)
	// Swap replaces old, or returns store.ErrConflict. After any other error the write may still land.
	Swap(ctx context.Context, old store.Content, text string) (store.Content, error)
	// Watch calls changed whenever another node may have written. It is started again when it returns.
	Watch(ctx context.Context, changed func() error) error
}

// Settings are read at each use, since an admin may change them.
type Settings struct {
	ElectUnclean  bool
	NotifyBrokers bool
}

// Options configure a Controller. All are required.
type Options struct {
	Store   Store
	Nodes   Nodes
	Brokers Brokers
	// Directory says where brokers should send their requests.
	Directory func() Directory
	Settings  func() Settings
	// RoutedMaster returns a group's master in the name server's routes. It serves only to rebuild a group.
	RoutedMaster func(group string) rules.Route
	MaxBrokers   int
	Log          logr.Logger
}

// Controller is one node.
type Controller struct {
	options  Options
	started  time.Time
	ledger   *ledger
	wake     chan struct{}
	errands  *errands
	resigned atomic.Bool
	status   statusCache

	mu      sync.Mutex
	hearing *rules.Hearing
}

// New returns a node that does nothing by itself until Run.
func New(options Options) *Controller {
	c := &Controller{
		options: options, started: time.Now(), wake: make(chan struct{}, 1), errands: newErrands(),
		hearing: rules.NewHearing(options.MaxBrokers), status: statusCache{turn: make(chan struct{}, 1)},
	}
	c.ledger = newLedger(options.Store, c, options.Log)
	return c
}

// Run follows the store and watches the masters until ctx ends.
func (c *Controller) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { c.ledger.follow(ctx) })
	c.watch(ctx)
	running.Wait()
	c.errands.stop()
}

// hear changes what this node has heard.
func (c *Controller) hear(note func(h *rules.Hearing, now time.Time)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	note(c.hearing, time.Now())
}

// Beat records a heartbeat.
func (c *Controller) Beat(beat rules.Heartbeat, conn rules.ConnID) (err error) {
	c.hear(func(h *rules.Hearing, now time.Time) { err = h.Beat(beat, conn, now) })
	return err
}

// Closed records that a broker has closed a connection.
func (c *Controller) Closed(conn rules.ConnID) {
	c.hear(func(h *rules.Hearing, _ time.Time) {
		if h.Close(conn) {
			signal(c.wake)
		}
	})
}

// Leaving records that a broker has unregistered from the name server.
func (c *Controller) Leaving(group, address string) {
	c.hear(func(h *rules.Hearing, _ time.Time) { h.Leave(group, address) })
	signal(c.wake)
}

// Staying records that a broker has registered with the name server, and so is not shutting down.
func (c *Controller) Staying(group, address string) {
	c.hear(func(h *rules.Hearing, _ time.Time) { h.Stay(group, address) })
}

// Report returns what this node has heard of some groups, or of all.
func (c *Controller) Report(groups []string) (report rules.Report) {
	c.hear(func(h *rules.Hearing, now time.Time) { report = h.Report(groups, now) })
	return report
}

func (c *Controller) ownView(groups ...string) rules.View {
	return rules.View{Reports: []rules.Report{c.Report(groups)}}
}

// pool asks the other nodes what they hear.
func (c *Controller) pool(ctx context.Context, groups ...string) rules.View {
	view := c.options.Nodes.Ask(ctx, groups)
	view.Reports = append([]rules.Report{c.Report(groups)}, view.Reports...)
	c.hear(func(h *rules.Hearing, now time.Time) { h.Learn(c.ledger.latest(), view, now) })
	return view
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
