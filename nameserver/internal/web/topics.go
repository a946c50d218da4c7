package web

import (
	"maps"
	"slices"
	"strings"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// The page stays small however large the fleet is.
const (
	maxListedTopics = 50
	maxDrawnQueues  = 32
)

type search struct {
	Query string
	// Off is set by enableAllTopicList=false, which leaves only lookups by exact name.
	Off     bool
	Exact   bool
	Matches int
	First   []string
}

// search finds the topics whose names contain query, in any case.
func (in Inputs) search(query string) search {
	result := search{Query: strings.TrimSpace(query), Off: !in.Settings.Get().EnableAllTopicList}
	if result.Off {
		return result
	}
	wanted := strings.ToLower(result.Query)
	for _, name := range in.Routes.Topics() {
		if wanted != "" && !strings.Contains(strings.ToLower(name), wanted) {
			continue
		}
		result.Matches++
		result.Exact = result.Exact || name == result.Query
		if at, _ := slices.BinarySearch(result.First, name); at < maxListedTopics {
			result.First = slices.Insert(result.First, at, name)
			result.First = result.First[:min(len(result.First), maxListedTopics)]
		}
	}
	return result
}

// obviousChoice returns the topic to draw without being asked, or "".
func (s search) obviousChoice() string {
	switch {
	case s.Exact || s.Off:
		return s.Query
	case s.Matches == 1:
		return s.First[0]
	}
	return ""
}

// drawnRoute has no groups if the topic has no route.
type drawnRoute struct {
	Topic  string
	Groups []drawnGroup
}

type drawnGroup struct {
	protocol.BrokerGroup
	Members     []member
	Read, Write drawnQueues
}

type member struct {
	ID      int64
	Address string
}

type drawnQueues struct {
	Count   int32
	Allowed bool
	Boxes   []struct{}
}

// drawRoute decodes the very reply that a client gets.
func (in Inputs) drawRoute(topic string) (*drawnRoute, error) {
	drawn := &drawnRoute{Topic: topic}
	query := route.Query{Topic: []byte(topic), Dialect: route.Standard, ActingMaster: in.Settings.Get().SupportActingMaster}
	body, found := in.Routes.AppendRoute(nil, &query)
	if !found {
		return drawn, nil
	}
	reply, err := protocol.DecodeRoute(body)
	if err != nil {
		return nil, err
	}
	groups := map[string]protocol.BrokerGroup{}
	for _, group := range reply.Brokers {
		groups[group.Name] = group
	}
	for _, queues := range reply.Queues {
		drawn.Groups = append(drawn.Groups, drawGroup(groups[queues.BrokerName], queues))
	}
	slices.SortFunc(drawn.Groups, func(a, b drawnGroup) int { return strings.Compare(a.Name, b.Name) })
	return drawn, nil
}

func drawGroup(group protocol.BrokerGroup, queues protocol.Queues) drawnGroup {
	draw := func(count int32, needs protocol.Perm) drawnQueues {
		return drawnQueues{count, queues.Perm&needs != 0, make([]struct{}, min(max(count, 0), maxDrawnQueues))}
	}
	drawn := drawnGroup{BrokerGroup: group, Read: draw(queues.Read, protocol.PermRead), Write: draw(queues.Write, protocol.PermWrite)}
	for _, id := range slices.Sorted(maps.Keys(group.Addresses)) {
		drawn.Members = append(drawn.Members, member{id, group.Addresses[id]})
	}
	return drawn
}
