package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/controller"
	"namesrv.dev/operator/nameserver/internal/controller/rules"
)

const poolTime = 300 * time.Millisecond

var errNoAnswer = errors.New("no answer")

// host is where a node runs. It outlives the node's restarts.
type host struct {
	place place
	node  *node // nil while it is down
}

// node is a real controller, and its way to the store, the other nodes and the brokers.
// Its timers cannot be stopped, so a frozen one stands still at its next input or output.
type node struct {
	*controller.Controller
	w       *world
	place   place
	ctx     context.Context
	cancel  context.CancelFunc
	dead    bool
	changed chan struct{}
}

func (w *world) startNode(h *host) {
	n := &node{w: w, place: h.place, changed: make(chan struct{}, 1)}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	self := controller.Node{ID: string(h.place), Address: string(h.place)}
	n.Controller = controller.New(controller.Options{
		Store: n, Nodes: n, Brokers: n, MaxBrokers: 100, Log: logr.Discard(), RoutedMaster: w.routedMaster,
		Directory: func() controller.Directory { return controller.Directory{Self: self, Leader: self} },
		Settings:  func() controller.Settings { return controller.Settings{NotifyBrokers: true} },
	})
	h.node = n
	w.running.Go(func() { n.Run(n.ctx) })
}

func (h *host) crash() {
	if n := h.node; n != nil {
		n.dead, h.node = true, nil
		n.cancel()
	}
}

// enter begins a call from the controller's code into the world, and the function that it returns ends it.
func (n *node) enter() (leave func()) {
	n.w.Lock()
	n.w.sleepWhile(frozen(n.place))
	return func() {
		n.w.sleepWhile(frozen(n.place))
		n.w.Unlock()
	}
}

// serve runs a request, and has its reply judged.
func (n *node) serve(request func() reply) (r reply) {
	began := time.Now()
	if n.w.unlocked(func() { r = request() }); n.dead {
		return noReply
	}
	n.w.judge.answered(n, r, time.Since(began))
	if refusal, ok := errors.AsType[*rules.Refusal](r.err); ok {
		n.w.counts[fmt.Sprint("refusal ", int(refusal.Code))]++
	}
	return r
}

// Ask is as controller.HTTPNodes'.
func (n *node) Ask(ctx context.Context, groups []string) (view rules.View) {
	defer n.enter()()
	ctx, cancel := context.WithTimeout(ctx, poolTime)
	defer cancel()
	w, asking := n.w, sync.WaitGroup{}
	for _, h := range w.hosts {
		if h.place == n.place {
			continue
		}
		asking.Go(func() {
			w.Lock()
			defer w.Unlock()
			switch arrived := w.travel(ctx, n.place, h.place); {
			case arrived && h.node == nil:
				view.Down++
			case arrived:
				if report := onTheWire(h.node.Report(groups)); w.travel(ctx, h.place, n.place) {
					view.Reports = append(view.Reports, report)
					return
				}
				fallthrough
			default:
				view.Unreachable++
			}
		})
	}
	w.unlocked(asking.Wait)
	return view
}

// onTheWire drops what a report's JSON does. To encode each one would be slow.
func onTheWire(report rules.Report) rules.Report {
	for name, g := range report {
		for i, s := range g.Sightings {
			g.Sightings[i] = rules.Sighting{Heartbeat: s.Heartbeat, Silence: s.Silence, Run: s.Run, Closed: s.Closed, Leaving: s.Leaving, Refused: s.Refused}
		}
		report[name] = rules.GroupReport{Sightings: g.Sightings, Proposals: g.Proposals, HeardElsewhere: g.HeardElsewhere}
	}
	return report
}

// dial returns the broker that listens at an address.
func (n *node) dial(ctx context.Context, address string) (*broker, rules.Port) {
	w := n.w
	at := slices.IndexFunc(w.machines, func(m *machine) bool { return m.address == address })
	if at < 0 || n.dead || w.holds(cut(n.place, w.machines[at].place)) {
		w.wait(ctx, callTime)
		return nil, rules.PortUnknown
	}
	switch m := w.machines[at]; {
	case !w.wait(ctx, w.latency(n.place, m.place)):
		return nil, rules.PortUnknown
	case m.broker == nil || m.broker.stopping:
		return nil, rules.PortRefuses
	default:
		return m.broker, rules.PortAccepts
	}
}

func (n *node) TryPort(ctx context.Context, address string) rules.Port {
	defer n.enter()()
	_, port := n.dial(ctx, address)
	return port
}

func (n *node) Offset(ctx context.Context, of rules.Broker) (int64, error) {
	defer n.enter()()
	if b, _ := n.dial(ctx, of.Address); b != nil && n.w.travel(ctx, n.place, b.place) && !b.dead {
		n.w.counts["a broker is asked for its offset"]++
		return int64(len(b.disk.log)), nil
	}
	return 0, errNoAnswer
}

func (n *node) Tell(ctx context.Context, address string, g *rules.Group) error {
	defer n.enter()()
	n.w.judge.shown(g)
	b, _ := n.dial(ctx, address)
	if b == nil || !n.w.travel(ctx, n.place, b.place) {
		return errNoAnswer
	}
	if n.w.judge.told(b, g); !b.pause(n.w.chance(n.place, b.place, 150*time.Millisecond)) {
		return errNoAnswer
	}
	b.takeRole(g)
	return nil
}

// routedMaster is the name server's route, which the highest epoch owns.
func (w *world) routedMaster(string) (route rules.Route) {
	w.Lock()
	defer w.Unlock()
	for _, b := range w.brokers() {
		if b.office != nil && int64(b.epoch) > route.Epoch {
			route = rules.Route{Address: b.address, Epoch: int64(b.epoch)}
		}
	}
	return route
}
