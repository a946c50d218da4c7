package route

import "time"

// Spell is one unbroken time of being cold, or warm. A cold table may lack routes, and must give none.
// What was read from the table holds if the same warm spell stood before the read and after it.
type Spell struct{ coldUntil time.Time }

// IsCold reports which kind of spell it is.
func (s *Spell) IsCold() bool { return !s.coldUntil.IsZero() }

// Spell returns the current one. It is cheap enough for every lookup.
func (t *Table) Spell() *Spell {
	if spell := t.spell.Load(); spell.IsCold() && !t.options.Now().Before(spell.coldUntil) {
		t.Thaw(spell)
	}
	return t.spell.Load()
}

// IsCold reports whether routes must be withheld.
func (t *Table) IsCold() bool { return t.Spell().IsCold() }

// Chill makes the table cold, until every broker has had time to register.
func (t *Table) Chill() { t.spell.Store(&Spell{t.options.Now().Add(t.options.Grace)}) }

// Thaw ends a cold spell, unless another has begun since.
func (t *Table) Thaw(cold *Spell) { t.spell.CompareAndSwap(cold, &Spell{}) }

// isStranded reports whether borrowed routes have run out with no broker heard, here or at a reachable peer.
// The brokers may well be alive, and out of reach.
func (t *Table) isStranded(now time.Time) bool {
	lapsed := false
	for _, m := range t.members {
		if m.firstHand() || t.isLent(m) {
			return false
		}
		lapsed = lapsed || t.hasLapsed(m, now)
	}
	return lapsed && t.options.HasPeers
}

// hasLapsed reports whether no replica has heard a borrowed broker for a whole lease.
func (t *Table) hasLapsed(m *member, now time.Time) bool {
	return !m.firstHand() && m.leavesAt.IsZero() && m.leaseEnded(m.heardAt, now) && now.Sub(m.vouchedAt) > t.options.Grace
}

// removeLapsed turns a stranded table cold first, so that no one takes what is left for the whole.
func (t *Table) removeLapsed(now time.Time) {
	if t.isStranded(now) {
		t.Chill()
		t.announce(Listener.Stranded)
	}
	for _, m := range t.members {
		if t.hasLapsed(m, now) {
			t.remove(m, Lapsed, now)
		}
	}
}
