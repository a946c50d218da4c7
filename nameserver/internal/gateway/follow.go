package gateway

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/internal/words"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// stragglerWait is how long a poll waits for the other name servers, once one has answered.
	stragglerWait = 100 * time.Millisecond
	storeTimeout  = 5 * time.Second
	// catchUpTime leaves a Java client, which waits 3 s, time for its request.
	catchUpTime = time.Second
)

// poll asks every name server for its brokers. While none answers, the last word stands.
func (g *Gateway) poll(ctx context.Context) {
	results := g.own.Broadcast(ctx, &protocol.Command{Code: protocol.GetClusterInfo, Language: protocol.LanguageGo})
	answered, failed := make(chan struct{}, 1), make(chan error, 1)
	go func() {
		var failures error
		for result := range results {
			err := g.takeAnswer(result)
			if failures = errors.Join(failures, err); err == nil && len(answered) == 0 {
				answered <- struct{}{}
			}
		}
		failed <- failures
	}()
	select {
	case <-answered:
		select {
		case <-failed:
		case <-time.After(stragglerWait):
		}
	case err := <-failed:
		if len(answered) == 0 {
			g.noteTrouble(ctx, &g.pollFailing, "Cannot learn the brokers from any name server", err)
			return
		}
	}
	g.noteTrouble(ctx, &g.pollFailing, "", nil)
	brokers := g.census.brokers()
	if g.publish(func(d *directory) *directory { return d.withBrokers(brokers, time.Now()) }) {
		g.assigning.hasten()
	}
}

func (g *Gateway) takeAnswer(result client.Result) error {
	if result.Err != nil {
		return result.Err
	}
	return g.census.take(result.Address, result.Reply.Body, time.Now())
}

// assign gives the brokers their ports. It runs apart from poll, so that a slow store holds up no fail-over.
func (g *Gateway) assign(ctx context.Context) {
	before := g.directory.Load()
	if !before.polled {
		return
	}
	var granted map[ports.Seat]int
	if g.Ports != nil {
		limited, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		seats := slices.DeleteFunc(slices.Collect(maps.Keys(before.addresses)), func(seat ports.Seat) bool {
			return g.Map().outside(listing{seat, before.addresses[seat]}) != ""
		})
		var err error
		granted, err = g.Ports.Assign(limited, seats)
		g.noteTrouble(ctx, &g.storeFailing, "Cannot store the ports, so new brokers get none", err)
	}
	g.publish(func(d *directory) *directory { return d.withPorts(granted) })
	g.reportUnserved(before.withPorts(granted))
	if !before.assigned {
		close(g.ready)
	}
}

// publish reports whether the change made a difference.
func (g *Gateway) publish(change func(*directory) *directory) bool {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	before := g.directory.Load()
	after := change(before)
	g.directory.Store(after)
	if before.polled && after.isLike(before) {
		return false
	}
	g.relay.Review()
	for seat, port := range after.ports {
		if address := after.addresses[seat]; address != "" && (address != before.addresses[seat] || port != before.ports[seat]) {
			g.Log.Info("Relaying a broker", "broker", seat.Name, "id", seat.ID, "port", port, "address", address)
		}
	}
	return true
}

// complaint is the last that was logged about brokers with no outside address.
type complaint struct {
	about string
	at    time.Time
}

// reportUnserved repeats its complaint, since nothing else tells outside clients why a broker is missing.
func (g *Gateway) reportUnserved(d *directory) {
	var unserved []string
	for seat, address := range d.addresses {
		if g.outsideAddress(d, listing{seat, address}) == "" {
			unserved = append(unserved, seat.String())
		}
	}
	slices.Sort(unserved)
	g.metrics.CountBrokers(len(d.addresses)-len(unserved), len(unserved))
	if list := words.List(unserved); list != g.complaint.about || time.Since(g.complaint.at) > time.Minute {
		if g.complaint.about, g.complaint.at = list, time.Now(); list != "" {
			g.Log.Error(errors.New(g.remedy()), "Brokers are left out of outside clients' routes", "brokers", list)
		}
	}
}

func (g *Gateway) remedy() string {
	switch {
	case g.Ports == nil:
		return "the gateway's address map has no line for them"
	case g.storeFailing.Load():
		return "the gateway cannot store their ports"
	}
	return "the gateway has run out of ports: widen " + g.Ports.Range.String()
}

// outsideAddress returns what outside clients are told for a broker, or "" if they cannot reach it.
func (g *Gateway) outsideAddress(d *directory, l listing) string {
	l.Seat = d.seatShownAs(l)
	if mapped := g.Map().outside(l); mapped != "" {
		return mapped
	}
	if port, isGranted := d.ports[l.Seat]; isGranted {
		return net.JoinHostPort(g.Advertise, strconv.Itoa(port))
	}
	return ""
}

// catchUp returns the directory once it has had a chance to learn what a client or a name server already knows.
func (g *Gateway) catchUp(ctx context.Context, isEnough func(*directory) bool) *directory {
	ctx, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	for _, step := range []*rounds{g.polling, g.assigning} {
		if isEnough(g.directory.Load()) {
			break
		}
		select {
		case <-step.hasten():
		case <-ctx.Done():
		}
	}
	return g.directory.Load()
}

func (g *Gateway) resolve(ctx context.Context, port int) string {
	g.Ports.NoteCall(port)
	return g.catchUp(ctx, func(d *directory) bool { return d.brokerBehind(port) != "" }).brokerBehind(port)
}

func (g *Gateway) holds(port int, address string) bool {
	return g.directory.Load().allows(port, address)
}

// noteTrouble logs only its beginning.
func (g *Gateway) noteTrouble(ctx context.Context, failing *atomic.Bool, message string, err error) {
	if ctx.Err() == nil && !failing.Swap(err != nil) && err != nil {
		g.Log.Error(err, message)
	}
}
