// Package cli holds the subcommands of the nameserver binary: those that ask name servers, and those that stand in for them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"namesrv.dev/operator/nameserver/client"
)

// Commands returns the subcommands.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		explainCommand(), callersCommand(), departuresCommand(), drainCommand(), undrainCommand(),
		routeCommand(), brokersCommand(), topicsCommand(), kvCommand(), writePermCommand(), diffCommand(),
		controllerCommand(), healthCommand(), sidecarCommand(), gatewayCommand(), tunnelCommand(), copyCommand(),
	}
}

// Run executes root with args, and returns the exit status. As with grep and diff,
// 1 is a negative answer and 2 is trouble; either comes with one line on standard error.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err.Error()) })
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, client.ErrClosed) {
		err = fmt.Errorf("%w (a name server hangs up during a cold start, or if it requires TLS)", err)
	}
	fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), oneLine(err))
	if errors.Is(err, client.ErrNotFound) || errors.Is(err, errDiffer) || errors.Is(err, errNotWritable) {
		return 1
	}
	return 2
}

// NoSuchCommand is the Args of a command that takes only subcommands.
func NoSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Sprintf("unknown command %q", args[0]))
	}
	return nil
}

// group returns a command that only holds others. Without RunE, cobra would take a misspelt one for success.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: NoSuchCommand}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// asInUse accepts as many arguments as the command's Use names.
func asInUse(cmd *cobra.Command, args []string) error {
	if len(args) != len(strings.Fields(cmd.Use))-1 {
		return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
	}
	return nil
}

// asInUseOrNone is asInUse for a command whose one argument may be left out.
func asInUseOrNone(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return asInUse(cmd, args)
}

func usageError(cmd *cobra.Command, problem string) error {
	return fmt.Errorf("%s; see %s --help", problem, cmd.CommandPath())
}

// notFound replaces a server's wordy remark.
func notFound(err error, format string, names ...any) error {
	if errors.Is(err, client.ErrNotFound) {
		return fmt.Errorf("%s: %w", fmt.Sprintf(format, names...), client.ErrNotFound)
	}
	return err
}
