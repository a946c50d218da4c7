// Package inquiry asks brokers for what they would register, while they have registered with no replica.
// Whom to ask, and what follows from an answer, is in package membership.
package inquiry

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/registration"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/protocol"
)

// How long a broker is left alone.
const (
	afterFailure = 500 * time.Millisecond
	afterAnswer  = 2 * time.Second
	// afterDecline spares the broker's log of refusals.
	afterDecline = 30 * time.Second
)

// idlePause is how long a warm replica may take to notice that nobody holds a broker. That has a period's grace.
const idlePause = 2 * time.Second

// tablesAtOnce bounds the memory that a whole fleet's topics take while they are read.
const tablesAtOnce = 4

// Options configure an Inquirer. All are required.
type Options struct {
	Replica *membership.Replica
	// TLS is for brokers that enforce it, or with OnlyTLS for all.
	TLS      *tls.Config
	OnlyTLS  bool
	MaxBytes int
	Limits   registration.Limits
	Log      logr.Logger
}

// Inquirer puts a replica's questions to brokers.
type Inquirer struct {
	Options
	tables chan struct{}
	rooms  sync.Pool
}

// room is the memory for reading one table. Without reuse, collecting it would be a third of the work.
type room struct {
	frame  bytes.Buffer
	topics []route.Topic
}

// New returns an Inquirer that dials nobody until Run.
func New(options Options) *Inquirer {
	return &Inquirer{Options: options, tables: make(chan struct{}, tablesAtOnce), rooms: sync.Pool{New: func() any { return new(room) }}}
}

// attempt is how asking one address last went.
type attempt struct {
	problem string
	next    time.Time
}

// group is the asking of one broker name. Whoever holds its lock has a round under way.
type group struct {
	sync.Mutex
	attempts map[string]attempt
}

// Run asks until ctx ends. A start that finds a whole peer within the first pause asks nobody.
func (in *Inquirer) Run(ctx context.Context) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	groups := map[string]*group{}
	for pause := membership.PulseInterval; ; {
		if !times.Sleep(ctx, pause) {
			return
		}
		byName := map[string][]membership.Listing{}
		for _, question := range in.Replica.Questions() {
			byName[question.Name] = append(byName[question.Name], question)
		}
		asked := make(map[string]*group, len(byName))
		for name, members := range byName {
			g := cmp.Or(groups[name], &group{attempts: map[string]attempt{}})
			if asked[name] = g; g.TryLock() {
				rounds.Go(func() {
					defer g.Unlock()
					in.askInTurn(ctx, g, members)
				})
			}
		}
		if groups, pause = asked, membership.PulseInterval; len(asked) == 0 && !in.Replica.Epoch().IsCold() {
			pause = idlePause
		}
	}
}

// askInTurn begins with the master, so that a slave's copy of the topics is read only if there is none.
func (in *Inquirer) askInTurn(ctx context.Context, g *group, members []membership.Listing) {
	for _, broker := range members {
		last, asked := g.attempts[broker.Addr], time.Now()
		if asked.Before(last.next) {
			continue
		}
		err := in.ask(ctx, &broker, asked)
		if ctx.Err() != nil {
			return
		}
		if isRefusal(err) || errors.Is(err, errStranger) {
			in.Replica.TakeAbsence(broker, asked)
		}
		this := outcomeOf(err)
		if g.attempts[broker.Addr] = this; this.problem != "" && last.problem == "" {
			in.Log.Info("Cannot ask a broker for its routes", "broker", broker.Name, "id", broker.ID, "address", broker.Addr, "cause", this.problem)
		}
	}
}

func outcomeOf(err error) attempt {
	switch {
	case err == nil:
		return attempt{next: time.Now().Add(afterAnswer)}
	case errors.Is(err, errDeclined):
		return attempt{err.Error(), time.Now().Add(afterDecline)}
	}
	return attempt{err.Error(), time.Now().Add(afterFailure)}
}

func (in *Inquirer) ask(ctx context.Context, broker *membership.Listing, asked time.Time) error {
	conn, config, err := connect(ctx, broker.Addr, protocol.Command{Code: getBrokerConfig}, in.TLS, in.OnlyTLS)
	if err != nil {
		return err
	}
	defer conn.Close()
	account, err := readAccount(config, broker)
	if err != nil {
		return err
	}
	err = in.Replica.TakeAnswer(&membership.Answer{Broker: account.Broker, MayLead: account.isV5, Asked: asked})
	if errors.Is(err, membership.ErrTopicsNeeded) {
		return in.askForTopics(ctx, conn, &account)
	}
	return err
}

func (in *Inquirer) askForTopics(ctx context.Context, conn net.Conn, account *account) error {
	in.tables <- struct{}{} // every holder ends with ctx
	defer func() { <-in.tables }()
	room := in.rooms.Get().(*room)
	defer in.rooms.Put(room)
	answer := &membership.Answer{Broker: account.Broker, MayLead: account.isV5, Asked: time.Now()}
	reply, err := call(ctx, conn, protocol.Command{Code: getAllTopicConfig}, topicsTime, in.MaxBytes, &room.frame)
	if err != nil {
		return err
	}
	body, err := registration.OpenAnswer(reply.Body, in.Limits).Decode(room.topics, runtime.Gosched)
	if err != nil {
		return err
	}
	if body.Fingerprint.Size == 0 {
		return errors.New("its answer has no table of topics")
	}
	room.topics = body.Topics
	account.restrict(body.Topics)
	answer.Version, answer.Topics = body.Version, &body.TopicTable
	if account.isElected {
		epoch, err := askForEpoch(ctx, conn)
		if err != nil {
			return err
		}
		answer.Version.StateVersion = max(answer.Version.StateVersion, epoch)
	}
	return in.Replica.TakeAnswer(answer)
}
