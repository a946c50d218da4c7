package route

import (
	"hash/maphash"
	"slices"
	"strings"
	"unique"
)

// entry places a topic on a group, in two words.
type entry struct {
	group *group
	shape unique.Handle[shape]
}

var (
	noShape   unique.Handle[shape]
	entrySeed = maphash.MakeSeed()
)

// placement is which groups hold a topic, and how. Most topics of a cluster are placed alike, and share one.
type placement struct {
	entries []entry // by broker name
	hash    uint64
	users   int
}

func (p *placement) find(g *group) (int, bool) {
	if len(p.entries) <= 16 { // comparing pointers is faster, as long as they are few
		if i := slices.IndexFunc(p.entries, func(e entry) bool { return e.group == g }); i >= 0 {
			return i, true
		}
	}
	return findEntry(p.entries, g.name)
}

func findEntry(entries []entry, group string) (int, bool) {
	return slices.BinarySearchFunc(entries, group, func(e entry, name string) int { return strings.Compare(e.group.name, name) })
}

// shapeOn returns noShape if the group does not hold the topic. A nil placement has no groups.
func (p *placement) shapeOn(g *group) unique.Handle[shape] {
	if p != nil {
		if i, found := p.find(g); found {
			return p.entries[i].shape
		}
	}
	return noShape
}

func (p *placement) set(g *group, to unique.Handle[shape]) {
	i, found := p.find(g)
	if found {
		p.hash -= maphash.Comparable(entrySeed, p.entries[i])
	}
	switch e := (entry{g, to}); {
	case to == noShape:
		p.entries = slices.Delete(p.entries, i, i+1)
		return
	case found:
		p.entries[i] = e
	default:
		p.entries = slices.Insert(p.entries, i, e)
	}
	p.hash += maphash.Comparable(entrySeed, p.entries[i])
}

// placements has those in use, by hash. One whose hash another has taken is merely not shared.
type placements map[uint64]*placement

// with trades a use of p for a use of the placement that differs from it on one group. That is nil if no group is left.
func (all placements) with(p *placement, g *group, to unique.Handle[shape]) *placement {
	switch all.release(p); {
	case p == nil:
		p = new(placement)
	case p.users > 0:
		p = &placement{entries: slices.Clone(p.entries), hash: p.hash}
	}
	if p.set(g, to); len(p.entries) == 0 {
		return nil
	}
	if twin := all[p.hash]; twin == nil {
		all[p.hash] = p
	} else if slices.Equal(twin.entries, p.entries) {
		p = twin
	}
	return p.use()
}

func (p *placement) use() *placement {
	if p != nil {
		p.users++
	}
	return p
}

func (all placements) release(p *placement) {
	if p == nil {
		return
	}
	if p.users--; p.users == 0 && all[p.hash] == p {
		delete(all, p.hash)
	}
}
