package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/drain"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/protocol"
)

func routeCommand() *cobra.Command {
	return asking(&cobra.Command{
		Use:     "route TOPIC",
		Short:   "Show the brokers and queues of a topic",
		Example: "  nameserver route orders\n  nameserver route orders -n 'ns-0:9876;ns-1:9876' -o json",
	}, func(ctx context.Context, s *session, args []string) error {
		route, err := peekRoute(ctx, s.Client, args[0])
		if err != nil {
			return notFound(err, "topic %q", args[0])
		}
		shown, rows := shownRoute{Route: route}, routeTable(route)
		report, _ := s.glance(ctx, insight.Question{})
		for _, d := range report.Drains {
			if slices.ContainsFunc(route.Queues, func(q protocol.Queues) bool { return q.BrokerName == d.Broker }) {
				shown.Drained = append(shown.Drained, d.Broker)
				rows.add(d.Broker + " is drained " + d.Term() + ".")
			}
		}
		return s.print(shown, rows)
	})
}

type shownRoute struct {
	protocol.Route
	Drained []string `json:"drained,omitempty"`
}

// peekRoute is Route, for a command that only looks: the servers do not take it for a use of the topic.
func peekRoute(ctx context.Context, c *client.Client, topic string) (protocol.Route, error) {
	reply, err := c.Call(ctx, newRequest(protocol.GetRoute, "topic", topic, request.Looking, "true"))
	if err != nil {
		return protocol.Route{}, err
	}
	route, err := protocol.DecodeRoute(reply.Body)
	slices.SortFunc(route.Brokers, func(a, b protocol.BrokerGroup) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(route.Queues, func(a, b protocol.Queues) int { return strings.Compare(a.BrokerName, b.BrokerName) })
	return route, err
}

func routeTable(route protocol.Route) table {
	groups := map[string]protocol.BrokerGroup{}
	for _, group := range route.Brokers {
		groups[group.Name] = group
	}
	rows := table{{"CLUSTER", "BROKER", "READ", "WRITE", "PERM", "ADDRESSES"}}
	for _, queues := range route.Queues {
		group := groups[queues.BrokerName]
		rows.add(group.Cluster, queues.BrokerName, fmt.Sprint(queues.Read), fmt.Sprint(queues.Write),
			permText(queues.Perm), pairsText(group.Addresses))
	}
	if route.OrderTopicConf != "" {
		rows.add("Ordered: " + route.OrderTopicConf)
	}
	for _, name := range slices.Sorted(maps.Keys(route.Mappings)) {
		rows.add("Static on " + name + ": " + mappingText(route.Mappings[name]))
	}
	return rows
}

func mappingText(mapping protocol.Mapping) string {
	return fmt.Sprintf("%s of %d queues, epoch %d, scope %s", pairsText(mapping.QueueIDs), mapping.TotalQueues, mapping.Epoch, mapping.Scope)
}

type brokerRow struct {
	Cluster string     `json:"cluster"`
	Name    string     `json:"name"`
	ID      int64      `json:"id"`
	Address string     `json:"address"`
	Zone    string     `json:"zone,omitempty"`
	Drain   drain.Kind `json:"drain,omitempty"`
}

func brokersCommand() *cobra.Command {
	return asking(&cobra.Command{
		Use:     "brokers",
		Short:   "List the brokers; id 0 is a master",
		Example: "  nameserver brokers\n  nameserver brokers -o json | jq -r '.[].address'",
	}, func(ctx context.Context, s *session, _ []string) error {
		info, err := s.ClusterInfo(ctx)
		if err != nil {
			return err
		}
		brokers, rows := brokersOf(info), table{{"CLUSTER", "BROKER", "ID", "ADDRESS", "ZONE"}}
		report, _ := s.glance(ctx, insight.Question{})
		for i, broker := range brokers {
			rows.add(broker.Cluster, broker.Name, fmt.Sprint(broker.ID), broker.Address, orDash(broker.Zone))
			if at := slices.IndexFunc(report.Drains, func(d drain.Drain) bool { return d.Broker == broker.Name }); at >= 0 {
				brokers[i].Drain = report.Drains[at].Kind()
			}
		}
		if len(report.Drains) > 0 { // a column that scripts have never seen comes last, and only when it has something to say
			rows[0] = append(rows[0], "DRAINED")
			for i, broker := range brokers {
				rows[1+i] = append(rows[1+i], orDash(string(broker.Drain)))
			}
		}
		return s.print(brokers, rows)
	})
}

func brokersOf(info protocol.ClusterInfo) []brokerRow {
	brokers := []brokerRow{}
	for _, group := range info.Brokers {
		for id, address := range group.Addresses {
			brokers = append(brokers, brokerRow{Cluster: group.Cluster, Name: group.Name, ID: id, Address: address, Zone: group.Zone})
		}
	}
	slices.SortFunc(brokers, func(a, b brokerRow) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return brokers
}

func topicsCommand() *cobra.Command {
	var cluster string
	cmd := &cobra.Command{
		Use:     "topics",
		Short:   "List the topics, one on each line",
		Example: "  nameserver topics\n  nameserver topics --cluster DefaultCluster",
	}
	cmd.Flags().StringVar(&cluster, "cluster", "", "List only this cluster's topics.")
	return asking(cmd, func(ctx context.Context, s *session, _ []string) error {
		topics, err := s.Topics(ctx, cluster)
		if err != nil {
			return err
		}
		var rows table
		for _, topic := range topics {
			rows.add(topic)
		}
		return s.print(append([]string{}, topics...), rows) // [] in JSON, never null
	})
}
