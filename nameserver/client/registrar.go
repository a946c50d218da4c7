package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// RegistrarOptions tune a Registrar. The zero value acts as a stock Java broker does.
type RegistrarOptions struct {
	// Period is the time between registrations. The default is 30 s.
	Period time.Duration
	// Compress shrinks registrations, at the price of the topics' SysFlag.
	Compress bool
	// OneWay asks for no reply to registrations, so that no refusal is seen and Registered stays empty.
	// A broker with exactly one topic still asks, since its first registration is always refused.
	OneWay bool
	// QueryFirst asks each server for its data version, and registers only if that is out of date.
	QueryFirst bool
	// Heartbeat, if set, is the time between heartbeats.
	Heartbeat time.Duration
	// Lease is how long servers keep a silent broker. Their default is 120 s.
	Lease time.Duration
	// StragglerWait, if set, is how long Register waits for the other servers once one has accepted. They are still sent the
	// registration. Without it, one hung server holds Register up for the Client's timeout.
	StragglerWait time.Duration
	// OnRegistered, if set, gets the answer to each registration in the background, on a goroutine of its own.
	OnRegistered func(Registered)
}

// Registered is what name servers tell a broker that registers.
type Registered struct {
	// MasterAddress and MasterHAAddress are set for a slave whose master is registered.
	MasterAddress, MasterHAAddress string
	// OrderTopics is the ORDER_TOPIC_CONFIG namespace, or nil if no server sent one.
	OrderTopics map[string]string
}

// Registrar keeps one broker registered with every name server of a Client, including those that join the list.
// A name server drops a broker whose connection ends, so keep that Client open for as long as the broker runs.
type Registrar struct {
	client  *Client
	options RegistrarOptions

	open       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	// mu is held while requests get in line, so that servers see a broker's states in order.
	mu      sync.Mutex
	version protocol.DataVersion
	current *brokerRequests
}

// NewRegistrar returns a Registrar that is idle until the first Register.
func NewRegistrar(client *Client, options RegistrarOptions) *Registrar {
	r := &Registrar{client: client, options: options}
	r.open, r.stop = context.WithCancel(client.open)
	_, listChanged := client.list()
	r.background.Go(func() { r.keepRegistered(listChanged) })
	if options.Heartbeat > 0 {
		r.background.Go(func() { every(r.open, options.Heartbeat, r.heartbeat) })
	}
	return r
}

// Register sends a new state of the broker to all servers at once, and waits for their answers.
// It fails if none accepts; even then the Registrar tries again every period.
// Call it again whenever something changes. Servers keep a topic that is left out: see Client.DeleteTopic.
func (r *Registrar) Register(ctx context.Context, broker Broker) (Registered, error) {
	sending := ctx
	if r.options.StragglerWait > 0 {
		sending = r.client.open // it may outlast this call
	}
	results, err := r.adopt(sending, broker)
	if err != nil {
		return Registered{}, err
	}
	if r.options.StragglerWait > 0 {
		results = r.withoutStragglers(ctx, results)
	}
	registered, _, err := r.collect(results)
	return registered, err
}

// withoutStragglers returns the results that come in time, and reports the rest in the background.
func (r *Registrar) withoutStragglers(ctx context.Context, results <-chan Result) <-chan Result {
	timely := make(chan Result, cap(results)+1)
	defer close(timely)
	defer func() { go r.report(results) }()
	for patience := (<-chan time.Time)(nil); ; {
		select {
		case result, more := <-results:
			if !more {
				return timely
			}
			if timely <- result; result.Err == nil && patience == nil {
				patience = time.After(r.options.StragglerWait)
			}
		case <-patience:
			return timely
		case <-ctx.Done():
			timely <- Result{Address: "the servers that are left", Err: context.Cause(ctx)}
			return timely
		}
	}
}

// Close stops the Registrar and unregisters the broker from every server.
func (r *Registrar) Close(ctx context.Context) (err error) {
	r.stop()
	r.background.Wait()
	r.mu.Lock()
	last := r.current
	r.current = nil
	r.mu.Unlock()
	if last != nil {
		_, err = r.client.write(ctx, last.unregister)
	}
	return err
}

func (r *Registrar) adopt(ctx context.Context, broker Broker) (<-chan Result, error) {
	if err := broker.validate(); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open.Err() != nil {
		return nil, ErrClosed
	}
	if r.current != nil && r.current.identity != broker.identity() {
		return nil, errors.New("a broker's Cluster, Name and Address cannot change: use another Registrar")
	}
	r.version = protocol.DataVersion{Counter: r.version.Counter + 1, Timestamp: time.Now().UnixMilli()}
	r.current = broker.requests(r.version, r.options)
	return r.registerEverywhere(ctx, r.current, false), nil
}

func (r *Registrar) keepRegistered(listChanged <-chan struct{}) {
	ticker := time.NewTicker(positiveOr(r.options.Period, defaultPeriod))
	defer ticker.Stop()
	for {
		select {
		case <-r.open.Done():
			return
		case <-ticker.C:
		case <-listChanged:
			_, listChanged = r.client.list()
		}
		r.mu.Lock()
		if r.current != nil {
			// Not r.open: Close must queue behind a registration in flight, not abandon it.
			go r.report(r.registerEverywhere(r.client.open, r.current, r.options.QueryFirst))
		}
		r.mu.Unlock()
	}
}

func (r *Registrar) heartbeat() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current != nil {
		r.client.Broadcast(r.open, r.current.heartbeat)
	}
}

func (r *Registrar) registerEverywhere(ctx context.Context, requests *brokerRequests, queryFirst bool) <-chan Result {
	return r.client.withEach(ctx, len(requests.register.Body), func(s *server) Result {
		if queryFirst {
			if result := s.call(ctx, requests.query); result.Err == nil && !result.Reply.Fields.Bool("changed") {
				return Result{Address: s.address}
			}
		}
		result := s.call(ctx, requests.register)
		if requests.introduce != nil && result.Reply != nil && result.Reply.Code == protocol.SystemError {
			s.call(ctx, requests.introduce)
			return s.call(ctx, requests.register)
		}
		return result
	})
}

// report passes on the answers to a registration in the background.
func (r *Registrar) report(results <-chan Result) {
	registered, answered, _ := r.collect(results) // failures are logged where they happen
	if answered && r.options.OnRegistered != nil && r.open.Err() == nil {
		r.options.OnRegistered(registered)
	}
}

// collect merges all answers, since a server that has just started may not know the master yet.
func (r *Registrar) collect(results <-chan Result) (registered Registered, answered bool, err error) {
	accepted := false
	for result := range results {
		if result.Err == nil && result.Reply != nil {
			answered, result.Err = true, registered.merge(result.Reply)
		}
		if result.Err != nil && result.Reply != nil {
			r.client.options.Log.Error(result.Err, "A registration failed", "address", result.Address)
		}
		accepted = accepted || result.Err == nil
		err = errors.Join(err, result.failure())
	}
	if !accepted {
		return Registered{}, false, err
	}
	return registered, answered, nil
}

func (r *Registered) merge(reply *protocol.Command) (err error) {
	if r.MasterAddress == "" {
		r.MasterAddress, r.MasterHAAddress = reply.Fields.Get("masterAddr"), reply.Fields.Get("haServerAddr")
	}
	if r.OrderTopics == nil && len(reply.Body) > 0 {
		r.OrderTopics, err = protocol.DecodeKVTable(reply.Body)
	}
	return err
}
