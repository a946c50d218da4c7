package insight

import (
	"cmp"
	"slices"
	"strings"

	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/history"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/internal/topicname"
)

// Reports are those of all replicas. Their methods merge them.
type Reports []Report

// Callers returns each once, by address, with its topics in order.
func (rs Reports) Callers() []callers.Caller {
	merged, at := []callers.Caller{}, map[callers.Identity]int{}
	for _, r := range rs {
		for _, c := range r.Callers {
			if _, seen := at[c.Identity]; !seen {
				at[c.Identity], merged = len(merged), append(merged, callers.Caller{Identity: c.Identity, Topics: []string{}})
			}
			m := &merged[at[c.Identity]]
			m.IsBroker, m.HasMoreTopics = m.IsBroker || c.IsBroker, m.HasMoreTopics || c.HasMoreTopics
			m.LastCall, m.LastLookup = times.Later(m.LastCall, c.LastCall), times.Later(m.LastLookup, c.LastLookup)
			m.Topics = inOrder(append(m.Topics, c.Topics...))
		}
	}
	slices.SortFunc(merged, func(a, b callers.Caller) int { return a.Compare(b.Identity) })
	return merged
}

// inOrder has each name once, and those that people chose first.
func inOrder(topics []string) []string {
	slices.SortFunc(topics, func(a, b string) int { return cmp.Or(compareOrigin(a, b), strings.Compare(a, b)) })
	return slices.Compact(topics)
}

func compareOrigin(a, b string) int {
	switch isAutomatic := topicname.IsAutomatic(a); {
	case isAutomatic == topicname.IsAutomatic(b):
		return 0
	case isAutomatic:
		return 1
	}
	return -1
}

// Misses returns each topic once: those that people named first, and of those the most asked for.
func (rs Reports) Misses() []callers.Miss {
	var all []callers.Miss
	for _, r := range rs {
		all = append(all, r.Misses...)
	}
	return mergeMisses(all)
}

func mergeMisses(all []callers.Miss) []callers.Miss {
	merged, at := []callers.Miss{}, map[string]int{}
	for _, miss := range all {
		if _, seen := at[miss.Topic]; !seen {
			at[miss.Topic], merged = len(merged), append(merged, callers.Miss{Topic: miss.Topic})
		}
		m := &merged[at[miss.Topic]]
		m.Lookups, m.LastLookup, m.Callers = m.Lookups+miss.Lookups, times.Later(m.LastLookup, miss.LastLookup), append(m.Callers, miss.Callers...)
	}
	for i, m := range merged {
		slices.SortFunc(m.Callers, callers.Identity.Compare)
		merged[i].Callers = slices.Compact(m.Callers)
	}
	slices.SortFunc(merged, func(a, b callers.Miss) int {
		return cmp.Or(compareOrigin(a.Topic, b.Topic), b.Lookups-a.Lookups, strings.Compare(a.Topic, b.Topic))
	})
	return merged
}

// Unused returns the topics that every replica names, with the shortest watch of each.
// It is nil unless all could say: a client may ask any one of them.
func (rs Reports) Unused() *UnusedPage {
	if len(rs) == 0 || slices.ContainsFunc(rs, func(r Report) bool { return r.Unused == nil }) {
		return nil
	}
	page := &UnusedPage{Topics: slices.Clone(rs[0].Unused.Topics)}
	for _, r := range rs {
		if through := r.Unused.Through; through != "" && (page.Through == "" || through < page.Through) {
			page.Through = through
		}
		agreed := page.Topics[:0]
		for _, ours := range page.Topics {
			byName := func(u Unused, name string) int { return strings.Compare(u.Topic, name) }
			if i, isNamed := slices.BinarySearchFunc(r.Unused.Topics, ours.Topic, byName); isNamed {
				agreed = append(agreed, Unused{ours.Topic, times.Later(ours.Since, r.Unused.Topics[i].Since)})
			}
		}
		page.Topics = agreed
	}
	return page
}

// Departures returns each once, the latest first.
func (rs Reports) Departures() []history.Departure {
	var lists [][]history.Departure
	for _, r := range rs {
		lists = append(lists, r.Departures)
	}
	return history.Merge(lists...)
}
