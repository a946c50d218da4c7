package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// lookupsInFlight keeps a comparison quick without crowding out a server's real clients.
const lookupsInFlight = 16

type comparison struct {
	Servers      []string     `json:"servers"`
	BrokerGroups int          `json:"brokerGroups"`
	Topics       int          `json:"topics"`
	Differences  []difference `json:"differences"`

	mu sync.Mutex
}

// subject is a broker group, a topic on a broker group, or a topic as a whole.
type subject struct {
	Topic  string `json:"topic,omitempty"`
	Broker string `json:"broker,omitempty"`
}

func (s subject) String() string {
	switch {
	case s.Topic == "":
		return "broker " + s.Broker
	case s.Broker == "":
		return "topic " + s.Topic
	default:
		return "topic " + s.Topic + " on " + s.Broker
	}
}

type difference struct {
	subject
	// Values is keyed by server, and leaves out those that know nothing of the subject.
	Values map[string]string `json:"values"`
}

// facts describe subjects, in words that are equal if the servers agree.
type facts map[subject]string

// side is one of the servers being compared.
type side struct {
	*client.Client
	groups facts
}

func (c *comparison) run(ctx context.Context, sides []*side, topics []string) (err error) {
	var groups []facts
	for _, side := range sides {
		if err := side.readGroups(ctx); err != nil {
			return err
		}
		groups = append(groups, side.groups)
	}
	if len(topics) == 0 {
		if topics, err = allTopics(ctx, sides); err != nil {
			return err
		}
	}
	slices.Sort(topics)
	topics = slices.Compact(topics)
	c.BrokerGroups, c.Topics = c.compare(groups), len(topics)

	lookups, ctx := errgroup.WithContext(ctx)
	lookups.SetLimit(lookupsInFlight)
	for _, topic := range topics {
		lookups.Go(func() error { return c.compareTopic(ctx, sides, topic) })
	}
	err = lookups.Wait()
	slices.SortFunc(c.Differences, func(a, b difference) int {
		return cmp.Or(strings.Compare(a.Topic, b.Topic), strings.Compare(a.Broker, b.Broker))
	})
	return err
}

func allTopics(ctx context.Context, sides []*side) (all []string, err error) {
	for _, side := range sides {
		topics, err := side.Topics(ctx, "")
		if err != nil {
			return nil, fmt.Errorf("cannot list the topics (--topic names some): %w", err)
		}
		all = append(all, topics...)
	}
	return all, nil
}

func (c *comparison) compareTopic(ctx context.Context, sides []*side, topic string) error {
	var routes []facts
	for _, side := range sides {
		route, err := peekRoute(ctx, side.Client, topic)
		if err != nil && !errors.Is(err, client.ErrNotFound) {
			return err
		}
		routes = append(routes, side.routeFacts(topic, route))
	}
	c.compare(routes)
	return nil
}

// compare notes where the servers' facts differ, and returns how many subjects they cover.
func (c *comparison) compare(byServer []facts) int {
	all := facts{}
	for _, known := range byServer {
		maps.Copy(all, known)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for subject, some := range all {
		if !slices.ContainsFunc(byServer, func(known facts) bool { return known[subject] != some }) {
			continue
		}
		values := map[string]string{}
		for i, known := range byServer {
			if value, ok := known[subject]; ok {
				values[c.Servers[i]] = value
			}
		}
		c.Differences = append(c.Differences, difference{subject, values})
	}
	return len(all)
}

func (s *side) readGroups(ctx context.Context) error {
	info, err := s.ClusterInfo(ctx)
	s.groups = facts{}
	for name, group := range info.Brokers {
		if len(group.Addresses) > 0 { // Java leaves an empty group behind when it refuses a registration
			s.groups[subject{Broker: name}] = groupText(group)
		}
	}
	return err
}

func (s *side) routeFacts(topic string, route protocol.Route) facts {
	known := facts{}
	note := func(broker, text string) {
		about := subject{topic, broker}
		known[about] = strings.TrimPrefix(known[about]+", "+text, ", ")
	}
	if route.OrderTopicConf != "" {
		note("", "ordered "+route.OrderTopicConf)
	}
	for _, queues := range route.Queues {
		note(queues.BrokerName, fmt.Sprintf("read %d, write %d, perm %d, sysFlag %d", queues.Read, queues.Write, queues.Perm, queues.SysFlag))
	}
	for broker, mapping := range route.Mappings {
		note(broker, "static "+mappingText(mapping))
	}
	for _, group := range route.Brokers {
		// A group is compared once. Only an acting master makes it look otherwise in a route.
		if text := groupText(group); text != s.groups[subject{Broker: group.Name}] {
			note(group.Name, "routed to "+text)
		}
		for _, address := range slices.Sorted(maps.Values(group.Addresses)) {
			if filters := route.FilterServers[address]; len(filters) > 0 {
				note(group.Name, fmt.Sprint("filter servers ", filters))
			}
		}
	}
	return known
}

func groupText(group protocol.BrokerGroup) string {
	text := pairsText(group.Addresses) + ", cluster " + group.Cluster
	if group.Zone != "" {
		text += ", zone " + group.Zone
	}
	if group.ActingMaster {
		text += ", acting master enabled"
	}
	return text
}
