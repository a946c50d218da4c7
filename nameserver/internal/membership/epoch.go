package membership

import (
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	// PulseInterval is how often a replica with peers must be given a Pulse and a Tick.
	PulseInterval = 250 * time.Millisecond
	// pauseLimit is the gap between pulses that counts as a pause. Peers give up on a replica soon after it.
	pauseLimit = 3 * time.Second
	// stallLimit is the gap that can make a poll time out, though its answer came in time.
	stallLimit = time.Second
)

// Doubt says why a replica is cold.
type Doubt string

// The doubts.
const (
	joining   Doubt = "it is copying its peers' routes"
	Restarted Doubt = "it has started, and no peer has all the routes"
	Paused    Doubt = "it was paused, and may have missed changes"
	CutOff    Doubt = "it hears no broker and no peer"
	Stranded  Doubt = "its brokers have gone silent, here and at every peer that answers"
)

// Epoch is one unbroken time of being warm, or of being cold for one reason. A cold replica must give no routes.
// What was read from the routes holds if the same warm epoch stood before the read and after it.
type Epoch struct {
	doubt Doubt
	since time.Time
	// paused and resumed are set if the epoch began with a pause.
	paused, resumed time.Time
}

// IsCold reports which kind of epoch it is.
func (e *Epoch) IsCold() bool { return e.doubt != "" }

// isReadingBacklog reports whether what arrives may have been sent at any time in a pause.
func (e *Epoch) isReadingBacklog(now time.Time) bool {
	return !e.resumed.IsZero() && now.Sub(e.resumed) < settleTime
}

// earliestOpening allows for a connection that waited through a pause to be accepted.
func (e *Epoch) earliestOpening(accepted time.Time) time.Time {
	if accepted.After(e.paused) && e.isReadingBacklog(accepted) {
		return e.paused
	}
	return accepted
}

// Epoch returns the epoch as it was last known.
func (r *Replica) Epoch() *Epoch { return r.epoch.Load() }

// CheckedEpoch returns the current epoch, even to the first lookup after a pause. It never waits for a change.
func (r *Replica) CheckedEpoch() *Epoch {
	if r.options.HasPeers {
		r.noticePause(r.options.Now())
	}
	return r.Epoch()
}

// IsCold reports whether routes must be withheld, from clients that can reach a replica that has started.
func (r *Replica) IsCold() bool {
	epoch := r.CheckedEpoch()
	return epoch.IsCold() && epoch.doubt != joining
}

// Pulse shows that the process runs. It needs a goroutine of its own, which a long change cannot hold up.
func (r *Replica) Pulse() {
	now := r.options.Now()
	r.noticePause(now)
	r.lastPulse.Store(int64(now.Sub(r.started)))
}

func (r *Replica) noticePause(now time.Time) {
	lastPulse := func() time.Time { return r.started.Add(time.Duration(r.lastPulse.Load())) }
	if !r.options.HasPeers || now.Sub(lastPulse()) <= stallLimit {
		return
	}
	r.pauseMu.Lock()
	defer r.pauseMu.Unlock()
	r.lastStall = times.Later(r.lastStall, now)
	if now.Sub(lastPulse()) <= pauseLimit {
		return
	}
	next := &Epoch{doubt: Paused, since: now, paused: lastPulse(), resumed: now}
	if old := r.Epoch(); old.doubt == Paused {
		next.paused = old.paused
	} else if old.IsCold() {
		next.doubt = old.doubt
	}
	r.epoch.Store(next) // before the pulse, so that no one sees that without this
	r.lastPulse.Store(int64(now.Sub(r.started)))
}

// hasStalledSince reports whether the process has stood still since a moment, even too briefly to turn cold.
func (r *Replica) hasStalledSince(moment time.Time) bool {
	r.pauseMu.Lock()
	defer r.pauseMu.Unlock()
	return r.lastStall.After(moment)
}

// begin starts a new epoch, unless a pause has ended the one that the decision was made in.
func (r *Replica) begin(doubt Doubt, old *Epoch, now time.Time) {
	r.pauseMu.Lock()
	if r.Epoch() == old {
		r.epoch.Store(&Epoch{doubt: doubt, since: now})
	}
	r.pauseMu.Unlock()
	r.announceEpoch(now)
}

func (r *Replica) announceEpoch(now time.Time) {
	if doubt := r.Epoch().doubt; doubt != r.announced && doubt != joining {
		r.announced = doubt
		cold := r.coldness(now)
		r.announce(func(l Listener) { l.DoubtChanged(cold) })
		r.news.publish()
	}
}
