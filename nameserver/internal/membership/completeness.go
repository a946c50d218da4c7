package membership

import (
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

// strandTime is how long peers have to bear out that the last brokers have gone. It covers a poll that waits in vain.
const strandTime = 4 * time.Second

// touch records when a replica last heard from the world.
type touch struct {
	brokerHeard, brokerHeardElsewhere, peerHeard time.Time
	// reachableSince is from when, as far as the replica can tell, brokers could have reached it.
	reachableSince time.Time
	// unprovenSince is set while the replica is warm on its roster's word, or because nobody called. No peer takes that for whole.
	unprovenSince time.Time
	// setHadBrokers is what a peer said.
	setHadBrokers bool
}

func (t *touch) anyBrokerHeard(since time.Time) bool {
	return times.Later(t.brokerHeard, t.brokerHeardElsewhere).After(since)
}

func (r *Replica) lastInTouch() time.Time {
	return times.Later(r.started, times.Later(r.touch.brokerHeard, r.touch.peerHeard))
}

func (r *Replica) hadBrokers() bool {
	return len(r.claims) > 0 || r.touch.setHadBrokers || r.options.HadBrokers()
}

// isWhole reports whether a warm replica's routes are fit to copy. A table that is merely empty is not:
// it must have seen its brokers go.
func (r *Replica) isWhole() bool {
	return r.touch.unprovenSince.IsZero() && !r.anyClaim((*claim).isInDoubt) && r.anyClaim(func(c *claim) bool { return c.routed || c.isRevoked() })
}

// Join ends the start, once every peer has been polled and its topics merged. Without a whole peer
// the replica is cold, unless no broker has ever registered.
func (r *Replica) Join() {
	now := r.lock()
	defer r.unlock()
	doubt := Restarted
	if r.hasCopiedWholePeer(r.Epoch()) || !r.hadBrokers() {
		doubt = ""
	}
	r.touch.reachableSince = now
	r.begin(doubt, r.Epoch(), now)
	r.restoreDeposals(now)
	r.warmUp(now)
	r.news.publish()
}

// doubtSelf turns a warm replica cold when it can no longer know the routes.
func (r *Replica) doubtSelf(now time.Time) {
	switch epoch := r.Epoch(); {
	case epoch.IsCold():
	case r.isCutOff(now):
		r.begin(CutOff, epoch, now)
	case r.isStranded(now):
		r.begin(Stranded, epoch, now)
	}
}

// isCutOff reports that a whole period has passed with no word from anyone, and peers that do not even refuse.
func (r *Replica) isCutOff(now time.Time) bool {
	return now.Sub(r.lastInTouch()) > r.options.Grace && r.anyPeer((*peer).isSilent) && r.hadBrokers()
}

// isStranded reports that every broker seems to have gone, and nothing bears that out.
func (r *Replica) isStranded(now time.Time) bool {
	return r.routed > 0 && !r.anyClaim(func(c *claim) bool { return c.alive && (c.end == "" || now.Sub(c.endedAt) < strandTime) })
}

// warmUp turns a cold replica warm on evidence that it has every route. Time alone is none.
func (r *Replica) warmUp(now time.Time) {
	epoch := r.Epoch()
	if !epoch.IsCold() || epoch.doubt == joining || epoch.isReadingBacklog(now) {
		return
	}
	if !r.isReachable(now) {
		r.touch.reachableSince = now
	}
	switch {
	case r.hasCopiedWholePeer(epoch):
		r.dropDoubtful(now)
	case now.Sub(times.Later(epoch.since, r.touch.reachableSince)) >= r.options.Grace:
		if r.dropDoubtful(now); !r.touch.anyBrokerHeard(epoch.since) {
			r.touch.unprovenSince = now
		}
	case r.hasAccountedForRoster(epoch, now):
		r.dropDoubtful(now)
		r.touch.unprovenSince = now
	case r.hasConsultedPeers(epoch) && r.wasAwayBriefly(epoch):
	default:
		return
	}
	r.begin("", epoch, now)
}

// prove lets an unproven replica lend its routes as whole: once it has a whole peer's, or brokers have had a period.
func (r *Replica) prove(now time.Time) {
	switch since := r.touch.unprovenSince; {
	case since.IsZero():
	case r.routed == 0:
		r.touch.unprovenSince = now
	case r.hasCopiedWholePeer(r.Epoch()), now.Sub(since) >= r.options.Grace:
		r.touch.unprovenSince = time.Time{}
		r.news.publish()
	}
}

// isReachable reports whether brokers could reach this replica, as far as it can tell.
func (r *Replica) isReachable(now time.Time) bool {
	if !r.anyPeer((*peer).isSilent) || now.Sub(r.touch.brokerHeard) <= r.options.Grace {
		return true
	}
	// When all replicas have just moved, their old addresses are silent, and brokers have yet to call.
	return now.Sub(r.started) < r.options.Grace && r.anyPeer((*peer).answers)
}

func (r *Replica) hasCopiedWholePeer(epoch *Epoch) bool {
	return r.anyPeer(func(p *peer) bool { return p.isWholeAndCopied() && !p.askedAt.Before(epoch.since) })
}

// hasConsultedPeers reports that every peer has been polled since the doubt began, and none has more to give.
func (r *Replica) hasConsultedPeers(epoch *Epoch) bool {
	return !r.anyPeer(func(p *peer) bool { return p.askedAt.Before(epoch.since) || p.answers() && !p.copied })
}

// wasAwayBriefly allows a paused replica what a replica that is cut off is allowed: a period without news.
func (r *Replica) wasAwayBriefly(epoch *Epoch) bool {
	return epoch.doubt == Paused && (epoch.resumed.Sub(epoch.paused) <= r.options.Grace || !r.hadBrokers())
}

// dropDoubtful believes every end, once the replica knows that it was not itself at fault.
func (r *Replica) dropDoubtful(now time.Time) {
	r.expire(now)
	r.reviewAll(now)
	for _, c := range r.claims {
		isRoutedByWholePeer := r.anyPeer(func(p *peer) bool { return p.says[c.key()].routed && p.latest.Whole })
		if c.isInDoubt() && !isRoutedByWholePeer {
			c.alive, c.group.unsettled = false, true
		}
	}
	r.reviewAll(now)
}

// startOverIfAwayTooLong forgets everything, since peers no longer remember all that was deleted meanwhile.
func (r *Replica) startOverIfAwayTooLong(now time.Time) {
	if len(r.claims) == 0 || now.Sub(r.lastInTouch()) <= longestAbsence || !r.Epoch().IsCold() {
		return
	}
	for _, c := range r.claims {
		c.alive, c.end, c.hold = false, Lapsed, nil
	}
	for _, g := range r.groups {
		r.seat(g, now)
	}
	clear(r.claims)
	clear(r.groups)
	r.touch.setHadBrokers = true
	r.pauseMu.Lock()
	defer r.pauseMu.Unlock()
	epoch := *r.Epoch()
	epoch.doubt = Restarted
	r.epoch.Store(&epoch)
}
