package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"namesrv.dev/operator/nameserver/client"
)

// session is one run of a command that asks name servers.
type session struct {
	*client.Client
	options     client.Options
	tls         tlsFlags
	out, errOut io.Writer
	json        bool
}

type sessionFlags struct {
	upstreamFlags
	output string
}

// asking gives cmd the flags that say whom to ask and how, and has it call run.
func asking(cmd *cobra.Command, run func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	var given sessionFlags
	given.addTo(cmd)
	if cmd.Args == nil {
		cmd.Args = asInUse
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := given.open(cmd)
		if err != nil {
			return err
		}
		defer s.Close()
		return run(cmd.Context(), s, args)
	}
	return cmd
}

func (f *sessionFlags) addTo(cmd *cobra.Command) {
	f.addListTo(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "table", "Output format: table or json.")
	f.addAccessTo(cmd.Flags())
	_ = cmd.RegisterFlagCompletionFunc("output", // fails only for a flag that does not exist
		cobra.FixedCompletions([]string{"table", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *sessionFlags) open(cmd *cobra.Command) (s *session, err error) {
	if err := oneOf("output", f.output, "table", "json"); err != nil {
		return nil, err
	}
	s = &session{out: cmd.OutOrStdout(), errOut: cmd.ErrOrStderr(), json: f.output == "json", tls: f.tls}
	if s.options, err = f.options(cmd); err != nil {
		return nil, err
	}
	s.Client, err = client.New(cmd.Context(), f.source(cmd), s.options)
	return s, err
}

func oneOf(flag, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("--%s: %q is not one of %s", flag, value, strings.Join(allowed, ", "))
	}
	return nil
}
