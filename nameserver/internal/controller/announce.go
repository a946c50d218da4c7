package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/controller/rules"
	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	// How long the others wait for a deposed master to step down, if it seems to be dead and if it is alive.
	deadMasterTime = 200 * time.Millisecond
	liveMasterTime = time.Second
	noticeTime     = 3 * time.Second
	// repeatDelay is when every node repeats an election's notices, in case the one that held it has died.
	repeatDelay = 1500 * time.Millisecond
)

func (c *Controller) writesSettled() { c.hear((*rules.Hearing).Settle) }

// stateChanged gets no state before for the first that is read.
func (c *Controller) stateChanged(before, after *rules.State, writtenHere bool) {
	c.hear(func(h *rules.Hearing, now time.Time) { h.Follow(cmp.Or(before, after), after, now) })
	signal(c.wake)
	if before == nil {
		return
	}
	c.logChanges(before, after)
	for _, election := range after.ElectionsSince(before) {
		c.options.Log.Info("Elected a master", "group", election.Group, "master", election.To, "epoch", election.Epoch,
			"previous", election.From, "cause", string(election.Cause), "unclean", election.Unclean)
		c.errands.start(fmt.Sprint("election ", election.Number), func(ctx context.Context) {
			if writtenHere {
				c.announce(ctx, election, false)
			}
			if times.Sleep(ctx, repeatDelay) {
				c.announce(ctx, election, true)
			}
		})
	}
}

func (c *Controller) logChanges(before, after *rules.State) {
	for name, is := range after.Groups {
		was, log := cmp.Or(before.Groups[name], &rules.Group{}), c.options.Log.WithValues("group", name)
		switch {
		case is.Doubt != "" && was.Doubt == "":
			log.Info("Warning: a group elects nobody until it is rebuilt", "cause", is.Doubt)
		case is.Vacant && !was.Vacant:
			log.Info("A group has no master", "previous", was.Master)
		case is.Epoch == was.Epoch && !slices.Equal(is.Set, was.Set):
			log.Info("A sync-state set changed", "set", fmt.Sprint(is.Set), "setEpoch", is.SetEpoch)
		}
	}
}

// announce tells the deposed master first, even if it seems dead: one that runs on acknowledges messages that it will
// have to discard.
func (c *Controller) announce(ctx context.Context, election rules.Election, isRepeat bool) {
	g := c.Remembered(election.Group)
	if g == nil || g.Epoch != election.Epoch || !g.HasMaster() || !c.options.Settings().NotifyBrokers {
		return
	}
	deposed, others := c.ledger.latest().Audience(election, isRepeat, c.pool(ctx, election.Group))
	tell := func(b rules.Broker) {
		if c.hasNewOwner(b) {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, noticeTime)
		defer cancel()
		if err := c.options.Brokers.Tell(ctx, b.Address, g); err != nil && isRepeat && b.ID != election.From {
			c.options.Log.Info("Cannot tell a broker of its group's master; it will ask", "address", b.Address, "cause", err.Error())
		}
	}

	var telling sync.WaitGroup
	defer telling.Wait()
	if deposed != nil {
		told, patience := make(chan struct{}), deadMasterTime
		if election.Cause == rules.Requested {
			patience = liveMasterTime
		}
		telling.Go(func() { defer close(told); tell(*deposed) })
		select {
		case <-told:
		case <-time.After(patience):
		}
	}
	for _, b := range others {
		telling.Go(func() { tell(b) })
	}
}

// hasNewOwner guards a reused address. A notice names no group, and any broker would obey it.
func (c *Controller) hasNewOwner(b rules.Broker) (has bool) {
	c.hear(func(h *rules.Hearing, _ time.Time) { has = h.HasNewOwner(b) })
	return has
}
