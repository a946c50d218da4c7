package rules

import (
	"cmp"
	"slices"
	"time"
)

// View is what the nodes have heard, pooled at one moment.
type View struct {
	// Reports has one for each node that answered, this node's first.
	Reports []Report
	// Unreachable nodes did not answer, and may hear what the others do not. Down nodes refused, and hear nothing.
	Unreachable, Down int
}

// Report is what one node has heard, by group. It travels between nodes, and so holds ages and no times.
type Report map[string]GroupReport

// GroupReport is what one node has heard of one group.
type GroupReport struct {
	Sightings []Sighting      `json:"sightings,omitempty"`
	Proposals []HeardProposal `json:"proposals,omitempty"`
	// HeardElsewhere is how long ago another node last heard the master, as far as this one knows. Zero is never.
	// It tells a node that has restarted what it has forgotten.
	HeardElsewhere time.Duration `json:"vouched,omitempty"`
	// Challenged is how long this node has known of Challenge.
	Challenge  int64         `json:"-"`
	Challenged time.Duration `json:"-"`
}

// Heartbeat is a broker's sign of life.
type Heartbeat struct {
	Broker
	Progress
	// Confirmed is the offset that a master believes every member of its set has reached.
	Confirmed int64         `json:"confirmed"`
	Priority  int32         `json:"priority"`
	Timeout   time.Duration `json:"timeout"`
}

// Progress is how far a broker's log reaches.
type Progress struct {
	Epoch  int32 `json:"epoch"`
	Offset int64 `json:"offset"`
}

// Sighting is a broker's last heartbeat at one node, and what has happened since.
type Sighting struct {
	Heartbeat
	Silence time.Duration `json:"silence"`
	// Run is how long its heartbeats have been coming without a gap. It is zero during one.
	Run time.Duration `json:"run"`
	// Closed is set if the broker has closed its latest connection, and Leaving if it has unregistered.
	Closed  bool `json:"closed,omitempty"`
	Leaving bool `json:"leaving,omitempty"`
	// Refused is set for a broker that sends no heartbeats, because it keeps failing to register.
	Refused bool `json:"refused,omitempty"`
	// Port has been as it is for PortAge.
	Port    Port          `json:"-"`
	PortAge time.Duration `json:"-"`
	// Answered is set if Offset is the broker's answer to a question, and so later than the heartbeat.
	Answered bool `json:"-"`
}

// Port is what a connection to a broker has just met with.
type Port int8

// A port that was not tried, or did not answer, is unknown.
const (
	PortUnknown Port = iota
	PortAccepts
	PortRefuses
)

// HeardProposal is a proposal at one node.
type HeardProposal struct {
	Proposal
	Age     time.Duration `json:"age"`
	Outcome Outcome       `json:"outcome,omitempty"`
}

// Outcome is what became of a proposal. Most are recorded before there is one.
type Outcome string

// An Uncertain proposal's write timed out, and may land yet.
const (
	Stored    Outcome = "stored"
	Uncertain Outcome = "uncertain"
)

func (s Sighting) isCalling() bool { return !s.Closed && s.Silence < s.Timeout }
func (s Sighting) isAlive() bool   { return s.isCalling() && !s.Refused }
func (s Sighting) isSteady() bool  { return s.isAlive() && s.Run > 0 }

// evidence is a View of one group.
type evidence struct {
	group          *Group
	own            GroupReport
	sightings      []Sighting      // the latest first
	proposals      []HeardProposal // the latest first
	heardElsewhere time.Duration   // the least, or zero
	isQuorate      bool
}

func (v View) of(name string, g *Group) evidence {
	e := evidence{group: g, isQuorate: len(v.Reports)+v.Down > v.Unreachable}
	for i, report := range v.Reports {
		if i == 0 {
			e.own = report[name]
		}
		if ago := report[name].HeardElsewhere; ago > 0 {
			e.heardElsewhere = min(cmp.Or(e.heardElsewhere, ago), ago)
		}
		e.sightings = append(e.sightings, report[name].Sightings...)
		e.proposals = append(e.proposals, report[name].Proposals...)
	}
	slices.SortStableFunc(e.sightings, func(a, b Sighting) int { return cmp.Compare(a.Silence, b.Silence) })
	slices.SortStableFunc(e.proposals, func(a, b HeardProposal) int { return cmp.Compare(a.Age, b.Age) })
	return e
}

// find returns the latest sighting of a member, at its stored address, that passes a test.
func (e evidence) find(id ID, test func(Sighting) bool) (Sighting, bool) {
	for _, s := range e.sightings {
		if s.ID == id && s.Address == e.group.Members[id].Address && !s.Refused && test(s) {
			return s, true
		}
	}
	return Sighting{}, false
}

func (e evidence) shows(id ID, test func(Sighting) bool) bool {
	_, found := e.find(id, test)
	return found
}

func (e evidence) latest(id ID) (Sighting, bool) {
	return e.find(id, func(Sighting) bool { return true })
}
