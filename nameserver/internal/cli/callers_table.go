package cli

import (
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/words"
)

// fewUnused keeps thousands of unused topics from pushing the callers off the screen.
const fewUnused = 20

func (l callersListing) table(withAllUnused bool) table {
	rows := table{{fmt.Sprintf("Seen by %s, all of which have watched for %s.", words.List(l.Replicas), words.Span(time.Since(l.WatchedSince)))}}
	for _, gap := range l.Gaps {
		rows.add(gap)
	}
	if l.Callers != nil {
		rows.addPart(callersTable(l.Callers), "No such caller.")
	}
	if l.Missing != nil {
		rows.addPart(missingTable(l.Missing), "No topic that was asked for is missing.")
	}
	if l.Unused != nil {
		rows.addPart(unusedTable(l.Unused, withAllUnused), "Every topic has been asked for.")
	}
	return rows
}

// addPart adds a blank line and a table, or some words for one that has only its heading.
func (t *table) addPart(part table, ifEmpty string) {
	if len(part) == 1 {
		part = table{{ifEmpty}}
	}
	*t = append(append(*t, nil), part...)
}

func callersTable(list []callers.Caller) table {
	rows := table{{"ADDRESS", "KIND", "LANGUAGE", "VERSION", "TLS", "ACCESS KEY", "LAST CALL", "LAST LOOKUP", "TOPICS"}}
	for _, c := range list {
		kind, tls, topics := "client", "no", words.List(c.Topics)
		if c.IsBroker {
			kind = "broker"
		}
		if c.TLS {
			tls = "yes"
		}
		if c.HasMoreTopics {
			topics += " (not all were kept)"
		}
		rows.add(c.Place(), kind, c.Language, c.Version, tls, orDash(c.Key()), words.Ago(c.LastCall), words.Ago(c.LastLookup), orDash(topics))
	}
	return rows
}

func missingTable(misses []callers.Miss) table {
	rows := table{{"MISSING TOPIC", "LOOKUPS", "LAST LOOKUP", "ASKED BY"}}
	for _, m := range misses {
		var askers []string
		for _, id := range m.Callers {
			askers = append(askers, id.String())
		}
		rows.add(m.Topic, words.Number(m.Lookups), words.Ago(m.LastLookup), words.List(askers))
	}
	return rows
}

func unusedTable(unused []insight.Unused, withAll bool) table {
	rows := table{{"UNUSED TOPIC", "NO LOOKUP IN"}}
	for i, u := range unused {
		if i == fewUnused && !withAll {
			rows.add(fmt.Sprintf("and %s more, which --unused lists", words.Number(len(unused)-i)))
			break
		}
		rows.add(u.Topic, words.Span(time.Since(u.Since)))
	}
	return rows
}
