package membership

import "time"

// peerCopy is how a group's topics stand with one peer's.
type peerCopy struct {
	// merged is the generation that was last taken from the peer's run called boot.
	boot   string
	merged uint64
	// differsSince is set while there is something to fetch.
	differsSince time.Time
	// refusedAt is when there was last no memory for it.
	refusedAt time.Time
}

func (t *topics) copyAt(peer string) *peerCopy {
	if t.copies == nil {
		t.copies = map[string]*peerCopy{}
	}
	if t.copies[peer] == nil {
		t.copies[peer] = new(peerCopy)
	}
	return t.copies[peer]
}

// Wanted names the groups whose topics should be fetched from a peer now, and given to MergeTopics.
// Until the replica is in step with the peer, it should poll again without waiting for news.
func (r *Replica) Wanted(name string) (groups []string, inStep bool) {
	now := r.lock()
	defer r.unlock()
	p := r.peers[name]
	if p == nil || !p.answers() {
		return nil, false
	}
	p.copied = true
	for i := range p.latest.Groups {
		theirs := &p.latest.Groups[i]
		g := r.groups[theirs.Name]
		if !g.isRouted() {
			continue
		}
		ours := g.topics.copyAt(name)
		if !r.mayLearn(g, theirs, ours, p) {
			ours.differsSince = time.Time{}
			continue
		}
		if p.copied = false; ours.differsSince.IsZero() {
			ours.differsSince = now
		}
		waits := r.expectsOwnReport(g, theirs) && now.Sub(ours.differsSince) < settleTime || !p.latest.Whole && r.isBusyAsking(now)
		if !waits && now.Sub(ours.refusedAt) > r.options.Grace {
			groups = append(groups, g.name)
		}
	}
	r.warmUp(now)
	return groups, p.copied && !r.Epoch().IsCold()
}

// mayLearn reports whether a peer's topics may hold a fact that this replica lacks.
func (r *Replica) mayLearn(g *group, theirs *Group, ours *peerCopy, p *peer) bool {
	differs := theirs.Digest != r.routes.Summary(g.name).TopicsDigest || theirs.LastEdit > g.topics.edits.Last
	isSameRun := ours.boot == p.latest.Boot
	if p.latest.Unstamped { // its generations are in no order
		return differs && (!isSameRun || ours.merged != theirs.Generation) && r.isBestSource(p, g)
	}
	return differs && (!isSameRun || ours.merged < theirs.Generation)
}

// isBestSource reports whether to take a peer's word for a group's topics, for want of one whose topics merge.
func (r *Replica) isBestSource(p *peer, g *group) bool {
	stamped := func(matches func(*peer) bool) bool {
		return r.anyPeer(func(other *peer) bool { return other.answers() && !other.latest.Unstamped && matches(other) })
	}
	if r.Epoch().IsCold() && p.latest.Whole {
		return !stamped(func(other *peer) bool { return other.latest.Whole })
	}
	leader := g.leader().claim
	holdsLeader := func(other *peer) bool { return other.says[leader.key()].held }
	return holdsLeader(p) && leader.hold == nil && !stamped(holdsLeader)
}

// expectsOwnReport spares a fetch when the peer has most likely just read a registration first.
func (r *Replica) expectsOwnReport(g *group, theirs *Group) bool {
	return g.leader().claim.hold != nil && theirs.LastEdit <= g.topics.edits.Last && !r.Epoch().IsCold()
}
