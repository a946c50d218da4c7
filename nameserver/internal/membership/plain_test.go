package membership

import (
	"maps"
	"slices"
	"strings"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// plainTable states the rules for a lone replica with nothing but maps: no fingerprints, no index,
// no interning and nothing encoded in advance.
type plainTable map[string]*plainGroup

type plainSetting struct {
	Queues, Reported    route.Queues
	WasReported, Edited bool
}

const membershipPrefix = "rmq_sys_SYNC_BROKER_MEMBER_"

func withoutWrite(perm protocol.Perm) protocol.Perm { return perm &^ protocol.PermWrite }

type plainGroup struct {
	members  map[int64]Registration // the last of each
	zone     string
	acting   bool
	topics   map[string]plainSetting
	mappings map[string]protocol.Mapping
}

func (g *plainGroup) leaderID() int64 { return slices.Min(slices.Collect(maps.Keys(g.members))) }

func (p plainTable) register(r Registration) error {
	g := p[r.Name]
	if g == nil {
		g = &plainGroup{members: map[int64]Registration{}, topics: map[string]plainSetting{}, mappings: map[string]protocol.Mapping{}}
	}
	last, held := g.members[r.ID]
	if held && last.Addr != r.Addr && last.Version.StateVersion > r.Version.StateVersion {
		return ErrOutranked
	}
	if !held && len(r.Topics) == 1 {
		return ErrSingleTopic
	}
	maps.DeleteFunc(g.members, func(_ int64, m Registration) bool { return m.Addr == r.Addr })
	p[r.Name], g.members[r.ID], g.zone, g.acting = g, r, r.Zone, r.ActingMaster
	if r.ID == protocol.MasterID || r.MayLead && r.ID == g.leaderID() {
		renews := last.Addr != r.Addr || last.Version != r.Version
		g.applyTopics(r, renews, fingerprintOf(last.Topics) == fingerprintOf(r.Topics))
	}
	return nil
}

func (g *plainGroup) applyTopics(r Registration, renews, repeats bool) {
	named := map[string]bool{}
	for _, topic := range r.Topics {
		name, reported := string(topic.Name), topic.Queues
		if named[name] = true; r.ID != protocol.MasterID && r.ActingMaster {
			reported.Perm &^= protocol.PermWrite
		}
		old, exists := g.topics[name]
		switch keeps := exists && !renews; {
		case keeps && repeats && old.WasReported:
		case keeps && old.Edited && (!old.WasReported || old.Reported == reported):
			g.topics[name] = plainSetting{Queues: old.Queues, Reported: reported, WasReported: true, Edited: true}
		default:
			g.topics[name] = plainSetting{Queues: reported, Reported: reported, WasReported: true}
		}
	}
	for name := range g.topics {
		if r.Prune && len(r.Mappings) == 0 && !named[name] {
			g.deleteTopic(name)
		}
	}
	maps.Copy(g.mappings, r.Mappings)
}

func (g *plainGroup) deleteTopic(name string) {
	if _, exists := g.topics[name]; exists {
		delete(g.topics, name)
		delete(g.mappings, name)
	}
}

func (g *plainGroup) editPerms(edit func(protocol.Perm) protocol.Perm) {
	for name, s := range g.topics {
		s.Queues.Perm = edit(s.Queues.Perm)
		s.Edited = !s.WasReported || s.Queues != s.Reported
		g.topics[name] = s
	}
}

func (p plainTable) leave(name, addr string) {
	g := p[name]
	if g == nil {
		return
	}
	before := len(g.members)
	maps.DeleteFunc(g.members, func(_ int64, m Registration) bool { return m.Addr == addr })
	if len(g.members) == 0 {
		delete(p, name)
	} else if len(g.members) < before && g.acting && g.leaderID() != protocol.MasterID {
		g.editPerms(withoutWrite)
	}
}

func (p plainTable) route(q route.Query) (answer protocol.Route) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		g := p[name]
		s, holds := g.topics[string(q.Topic)]
		if !holds {
			continue
		}
		if answer.FilterServers == nil {
			answer.FilterServers, answer.OrderTopicConf = map[string][]string{}, q.OrderConf
		}
		if mapping, mapped := g.mappings[string(q.Topic)]; mapped {
			if answer.Mappings == nil {
				answer.Mappings = map[string]protocol.Mapping{}
			}
			answer.Mappings[name] = mapping
		}
		acts := q.ActingMaster && g.acting && s.Queues.Perm&protocol.PermWrite == 0 && !strings.HasPrefix(string(q.Topic), membershipPrefix)
		if q.Zone != "" && !strings.EqualFold(q.Zone, g.zone) && (acts || g.leaderID() == protocol.MasterID) {
			continue
		}
		group := protocol.BrokerGroup{Addresses: map[int64]string{}, Name: name, Cluster: "c", ActingMaster: g.acting, Zone: g.zone}
		for id, m := range g.members {
			if acts && id == g.leaderID() {
				id = protocol.MasterID
			}
			if group.Addresses[id] = m.Addr; len(m.FilterServers) > 0 {
				answer.FilterServers[m.Addr] = m.FilterServers
			}
		}
		answer.Brokers = append(answer.Brokers, group)
		answer.Queues = append(answer.Queues, protocol.Queues{
			BrokerName: name, Perm: s.Queues.Perm, Read: s.Queues.Read, SysFlag: s.Queues.SysFlag, Write: s.Queues.Write,
		})
	}
	return answer
}
