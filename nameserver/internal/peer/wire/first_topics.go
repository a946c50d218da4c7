package wire

import (
	"encoding/json"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// firstTopics is a group's topics as they stood at one time, with no word on when each changed.
type firstTopics struct {
	Version  protocol.DataVersion        `json:"version"`
	Age      time.Duration               `json:"age"`
	Batches  []firstBatch                `json:"batches"`
	Mappings map[string]protocol.Mapping `json:"mappings"` // never null, so that "{}" cannot empty a group
}

type firstBatch struct {
	Setting firstSetting `json:"setting"`
	Names   []string     `json:"names"`
}

type firstSetting struct {
	Queues      queues `json:"queues"`
	Reported    queues `json:"reported"`
	WasReported bool   `json:"wasReported"`
	Edited      bool   `json:"edited"`
}

func toFirstTopics(t *membership.Topics, now time.Time) *firstTopics {
	sent := &firstTopics{Version: t.Version, Age: age(t.ChangedAt, now), Mappings: map[string]protocol.Mapping{}}
	for _, alike := range t.Batches {
		served, b := alike.Setting.Queues, alike.Setting.Basis
		setting := firstSetting{queues(served), queues(b.Reported), b.NamedAt != 0, b.PutAt != 0 || served != b.Reported}
		sent.Batches = append(sent.Batches, firstBatch{setting, alike.Names})
	}
	for topic, m := range t.Mappings {
		sent.Mappings[topic] = m.Mapping
	}
	return sent
}

// readFirstTopics makes facts that void all earlier ones. An edit becomes a put of what it led to.
func readFirstTopics(body []byte, of *Bulletin, group string, clock *stamp.Clock, now time.Time) (*membership.Topics, error) {
	var t firstTopics
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	if t.Mappings == nil {
		return nil, errNotTopics
	}
	cleared := clock.At(now.Add(-max(t.Age, 0)))
	at := cleared + 1
	read := &membership.Topics{Edits: membership.Edits{Cleared: cleared, Last: at}, Mappings: map[string]membership.Mapping{}}
	for _, g := range of.Groups {
		if g.Name == group {
			read.Generation = g.Generation
		}
	}
	for _, alike := range t.Batches {
		var basis route.Basis
		if alike.Setting.WasReported {
			basis.Reported, basis.NamedAt = alike.Setting.Reported.read(), at
		}
		if alike.Setting.Edited || !alike.Setting.WasReported {
			basis.Put, basis.PutAt = alike.Setting.Queues.read(), at
		}
		read.Batches = append(read.Batches, membership.Batch{Setting: route.Setting{Basis: basis}, Names: alike.Names})
	}
	for topic, m := range t.Mappings {
		read.Mappings[topic] = membership.Mapping{Mapping: m, At: at}
	}
	return read, nil
}
