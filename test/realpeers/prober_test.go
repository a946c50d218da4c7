package realpeers_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// tally counts what came of lookups. A connection that is refused or closed gives no answer, which is allowed.
type tally struct {
	whole, unanswered int
	wrong             []string
}

func (t tally) String() string {
	return fmt.Sprintf("%d whole answers, %d wrong, %d calls unanswered", t.whole, len(t.wrong), t.unanswered)
}

// prober asks every replica for routes, all the time, and judges each answer.
type prober struct {
	truth map[string]protocol.Route

	mu    sync.Mutex
	tally tally
}

func startProber(replicas []*harness.NameServer, truth map[string]protocol.Route) *prober {
	p := &prober{truth: truth}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, replica := range replicas {
		running.Go(func() { p.probe(ctx, replica.Addr) })
	}
	DeferCleanup(func() {
		stop()
		running.Wait()
	})
	return p
}

func (p *prober) count() tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tally
}

func (p *prober) wrongAnswers() []string { return p.count().wrong }

func (p *prober) probe(ctx context.Context, addr string) {
	for ctx.Err() == nil {
		conn, err := client.Dial(ctx, addr, client.Options{})
		if err == nil {
			for err == nil {
				err = p.askAll(ctx, conn, addr)
				pause()
			}
			conn.Close()
		}
		p.mu.Lock()
		p.tally.unanswered++
		p.mu.Unlock()
		pause()
	}
}

// pause bounds the load.
func pause() { time.Sleep(10 * time.Millisecond) }

func (p *prober) askAll(ctx context.Context, conn *client.Conn, addr string) error {
	for topic, whole := range p.truth {
		request := &protocol.Command{Code: protocol.GetRoute}
		request.Fields.Set("topic", topic)
		reply, err := conn.Call(ctx, request)
		if err != nil {
			return err
		}
		route, err := protocol.DecodeRoute(reply.Body)
		p.mu.Lock()
		if err == nil && reflect.DeepEqual(sorted(route), whole) {
			p.tally.whole++
		} else {
			p.tally.wrong = append(p.tally.wrong,
				fmt.Sprintf("%s %s, %s: code %d %s", time.Now().Format(time.StampMilli), addr, topic, reply.Code, reply.Body))
		}
		p.mu.Unlock()
	}
	return nil
}

func sorted(route protocol.Route) protocol.Route {
	slices.SortFunc(route.Brokers, func(a, b protocol.BrokerGroup) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(route.Queues, func(a, b protocol.Queues) int { return strings.Compare(a.BrokerName, b.BrokerName) })
	return route
}
