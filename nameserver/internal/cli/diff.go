package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"namesrv.dev/operator/nameserver/client"
)

var errDiffer = errors.New("the name servers differ")

func diffCommand() *cobra.Command {
	var topics []string
	cmd := &cobra.Command{
		Use:   "diff [ADDRESS...]",
		Short: "Compare the brokers and routes of name servers, Java's included",
		Long: "Compare the brokers and routes of the name servers given as arguments, or else of those in -n.\n" +
			"The exit status is 0 if they agree, 1 if they differ, and 2 if one could not be asked.",
		Example: "  nameserver diff java-ns:9876 ns-0:9876\n  nameserver diff -n 'ns-0:9876;ns-1:9876' --topic orders",
		Args:    cobra.ArbitraryArgs,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if cmd.Flags().Changed("namesrvAddr") {
				return usageError(cmd, "give the name servers as arguments or with -n, not both")
			}
			return cmd.Flags().Set("namesrvAddr", strings.Join(args, ";"))
		},
	}
	cmd.Flags().StringArrayVar(&topics, "topic", nil, "Compare the brokers and only this topic. It can be repeated.")
	return asking(cmd, func(ctx context.Context, s *session, _ []string) error {
		if len(s.Addresses()) < 2 {
			return usageError(cmd, "diff needs two or more name servers")
		}
		result, err := s.compareServers(ctx, topics)
		if err != nil {
			return err
		}
		if err := s.print(result, result.table()); err != nil || len(result.Differences) == 0 {
			return err
		}
		return errDiffer
	})
}

// compareServers gives each server a client of its own, so that none answers for another.
func (s *session) compareServers(ctx context.Context, topics []string) (*comparison, error) {
	var sides []*side
	for _, address := range s.Addresses() {
		one, err := client.New(ctx, client.FromList(address), s.options)
		if err != nil {
			return nil, err
		}
		defer one.Close()
		sides = append(sides, &side{Client: one})
	}
	result := &comparison{Servers: s.Addresses(), Differences: []difference{}}
	return result, result.run(ctx, sides, topics)
}

func (c *comparison) table() table {
	if len(c.Differences) == 0 {
		return table{{fmt.Sprintf("%d name servers agree. Broker groups: %d, topics: %d.", len(c.Servers), c.BrokerGroups, c.Topics)}}
	}
	rows := table{{"WHAT", "SERVER", "HAS"}}
	for _, difference := range c.Differences {
		for _, server := range c.Servers {
			has, ok := difference.Values[server]
			if !ok {
				has = "nothing"
			}
			rows.add(difference.String(), server, has)
		}
	}
	return rows
}
