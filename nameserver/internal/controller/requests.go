package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/controller/rules"
	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	// ballotPatience is how long an election that was asked for waits for a heartbeat or an answer that is on its way.
	ballotPatience = time.Second
	// closeTime lets the close of a connection be read, if it arrived with the request.
	closeTime = 10 * time.Millisecond
)

var errAbandoned = errors.New("the broker has stopped waiting for an answer")

// decide applies a rule to what all nodes hear of a group, and returns the group as stored, if it exists.
// The group comes with a refusal too.
func (c *Controller) decide(ctx context.Context, name string, rule func(*rules.State, rules.View) error) (*rules.Group, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	view := c.pool(ctx, name)
	state, err := c.ledger.update(ctx, func(s *rules.State) error { return rule(s, view) })
	if state == nil {
		return nil, unavailable(err)
	}
	return state.Group(name), err
}

func (c *Controller) read(ctx context.Context) (*rules.State, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	state, err := c.ledger.read(ctx)
	return state, unavailable(err)
}

// unavailable gives a failure of the store the code that Java's followers answer with.
func unavailable(err error) error {
	if err == nil || errors.Is(err, ErrStateTooLarge) {
		return err
	}
	return &rules.Refusal{Code: rules.Unavailable, Reason: "fail-over is unavailable: " + err.Error(), Cause: err}
}

// NextID returns the id that a new broker should apply for.
func (c *Controller) NextID(ctx context.Context, name string) (rules.ID, error) {
	state, err := c.read(ctx)
	if err != nil {
		return 0, err
	}
	return state.NextID(name), nil
}

// ApplyID gives a new broker its id.
func (c *Controller) ApplyID(ctx context.Context, cluster, name string, id rules.ID, checkCode string) error {
	_, err := c.decide(ctx, name, func(s *rules.State, view rules.View) error { return s.ApplyID(cluster, name, id, checkCode, view) })
	return err
}

// Register takes in a broker that is starting. It should follow the group's master only if masterLives.
func (c *Controller) Register(ctx context.Context, b rules.Broker, conn rules.ConnID) (g *rules.Group, masterLives bool, err error) {
	g, err = c.decide(ctx, b.Group, func(s *rules.State, view rules.View) (err error) {
		masterLives, err = s.Register(b, view)
		return err
	})
	if rules.CodeOf(err) == rules.NotRegistered {
		c.hear(func(h *rules.Hearing, now time.Time) { h.Knock(b, conn, now) })
	}
	return g, masterLives, err
}

// Group returns a group from memory if it can, so that brokers keep their roles while the store is away.
func (c *Controller) Group(ctx context.Context, name string) (*rules.Group, error) {
	if g := c.Remembered(name); g != nil {
		return g, nil
	}
	state, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	if g := state.Group(name); g != nil {
		return g, nil
	}
	return nil, rules.Refuse(rules.UnknownGroup, "there is no group %s", name)
}

// Remembered returns a group as it was last read, or nil. The caller must not change it.
func (c *Controller) Remembered(name string) *rules.Group { return c.ledger.latest().Group(name) }

// Elect holds an election that a broker or an admin asked for.
func (c *Controller) Elect(ctx context.Context, ballot rules.Ballot) (*rules.Group, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	ballot.Unclean = ballot.Unclean || c.options.Settings().ElectUnclean && !ballot.OnlySafe
	for began := time.Now(); ; {
		var mayChange bool
		g, err := c.decide(ctx, ballot.Group, func(s *rules.State, view rules.View) error {
			ballot.Time = time.Now()
			// A starting broker's request can overtake its one heartbeat.
			mayChange = c.inquire(s, ballot.Group, view) || !ballot.Designated && s.IsUnheard(ballot.Group, ballot.Caller, view)
			return s.Elect(ballot, view)
		})
		if rules.CodeOf(err) != rules.NoWinner || !mayChange || time.Since(began) > ballotPatience || !times.Sleep(ctx, busyInterval) {
			return g, err
		}
	}
}

// AlterSet stores a master's proposal, unless it has been abandoned: a master honours only its latest.
func (c *Controller) AlterSet(ctx context.Context, name string, p rules.Proposal, abandoned func() bool) (*rules.Group, error) {
	note := func(p rules.Proposal, outcome rules.Outcome) {
		c.hear(func(h *rules.Hearing, now time.Time) { h.Propose(c.ledger.latest(), name, p, outcome, now) })
	}
	note(p, "")
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	times.Sleep(ctx, closeTime)

	var before []rules.ID
	g, err := c.decide(ctx, name, func(s *rules.State, view rules.View) error {
		if abandoned() {
			return errAbandoned
		}
		if g := s.Group(name); g != nil {
			before = g.Set
		}
		return s.AlterSet(name, p, view)
	})
	switch {
	case err == nil:
		note(p, rules.Stored)
	case errors.Is(err, errUncertain):
		// If it lands after the master has moved on, the members that it adds may lack messages.
		p.Set = slices.DeleteFunc(slices.Clone(p.Set), func(id rules.ID) bool { return !slices.Contains(before, id) })
		note(p, rules.Uncertain)
	}
	return g, err
}

// Clean removes members of a group, or all of them.
func (c *Controller) Clean(ctx context.Context, name string, ids []rules.ID, evenIfAlive bool) error {
	_, err := c.decide(ctx, name, func(s *rules.State, view rules.View) error { return s.Clean(name, ids, evenIfAlive, view) })
	return err
}

// Rebuild makes a group's state anew from its running brokers. master is 0 for the one that is routed.
func (c *Controller) Rebuild(ctx context.Context, name string, master rules.ID) (*rules.Group, error) {
	return c.decide(ctx, name, func(s *rules.State, view rules.View) error {
		return s.Rebuild(name, master, c.options.RoutedMaster(name), view)
	})
}

// Export returns every group as stored.
func (c *Controller) Export(ctx context.Context) (*rules.State, error) {
	state, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	return state.Export(), nil
}

// Import takes every group of an export, or none.
func (c *Controller) Import(ctx context.Context, export *rules.State) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	state, err := c.ledger.update(ctx, func(s *rules.State) error { return s.Import(export) })
	if state == nil {
		return unavailable(err)
	}
	return err
}
