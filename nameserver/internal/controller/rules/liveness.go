package rules

import (
	"cmp"
	"time"
)

const (
	// DefaultTimeout is a stock broker's controllerHeartBeatTimeoutMills.
	DefaultTimeout = 10 * time.Second
	// returnTime is how long a broker whose connection broke has to open another: three heartbeats.
	returnTime = 3 * time.Second
	// restartTime is less than any broker takes to restart.
	restartTime = 2 * time.Second
	// challengeTime is how long nodes that cannot be asked have to answer a challenge.
	challengeTime = 2 * time.Second
)

// isAlive reports whether some node hears a member.
func (e evidence) isAlive(id ID) bool { return e.shows(id, Sighting.isAlive) && !e.hasStopped(id) }

func (e evidence) mayHaveRestarted(id ID) bool {
	return !e.shows(id, func(s Sighting) bool { return s.isSteady() && s.Silence < restartTime })
}

// isLeaving believes no sighting that later ones have outrun, since the broker may have restarted.
func (e evidence) isLeaving(id ID) bool {
	last, _ := e.latest(id)
	return last.Leaving && last.isAlive() || e.shows(id, func(s Sighting) bool { return s.Leaving && s.isSteady() })
}

// hasStopped is true of a broker that is shutting down: its heartbeats go on for seconds after its last message.
func (e evidence) hasStopped(id ID) bool { return e.isLeaving(id) && e.portIs(id, PortRefuses) }

func (e evidence) hasClosed(id ID) bool {
	return e.shows(id, func(s Sighting) bool { return s.Closed })
}

func (e evidence) portIs(id ID, port Port) bool {
	return e.shows(id, func(s Sighting) bool { return s.Port == port })
}

// death says what shows that the master is dead, or returns "". A master that is not alive need not be dead.
func (e evidence) death() Cause {
	master := e.group.Master
	last, wasHeard := e.latest(master)
	silence, timeout := e.witnessedSilence()
	if wasHeard {
		silence, timeout = min(silence, last.Silence), last.Timeout
	}
	switch {
	case e.hasStopped(master):
		return Stopped
	case e.isAlive(master):
		return ""
	case e.hasClosed(master) && e.portIs(master, PortRefuses):
		return Exited
	case silence >= timeout:
		return Silent
	case silence >= returnTime && e.hasClosed(master) && !e.portIs(master, PortAccepts):
		return Disconnected
	}
	return ""
}

// witnessedSilence counts only the time in which a node heard another member steadily. So a node that has just
// started, stood still or been cut off holds none of that against the master. The timeout is the witness's.
func (e evidence) witnessedSilence() (silence, timeout time.Duration) {
	for _, s := range e.sightings {
		if s.ID != e.group.Master && e.group.has(s.ID) && s.isSteady() && s.Run > silence {
			silence, timeout = s.Run, s.Timeout
		}
	}
	if e.heardElsewhere > 0 {
		silence = min(silence, e.heardElsewhere)
	}
	return silence, cmp.Or(timeout, DefaultTimeout)
}

// isProof reports whether a cause shows that the master's process has ended, whoever may still hear it.
func (c Cause) isProof() bool { return c == Stopped || c == Exited }

// isConfirmed reports whether the other nodes have had their say on a master that seems dead. If most cannot be
// asked, this node may be the one that is cut off, and it asks them through the store.
func (s *State) isConfirmed(e evidence) bool {
	if e.isQuorate {
		return true
	}
	if e.group.Challenge == 0 {
		e.group.Challenge = s.Revision + 1
		return false
	}
	return e.own.Challenge == e.group.Challenge && e.own.Challenged >= challengeTime
}
