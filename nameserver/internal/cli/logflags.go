package cli

import (
	"errors"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"namesrv.dev/operator/nameserver/internal/logging"
)

// logFlags are those of a command that keeps running.
type logFlags struct{ format, level string }

func (f *logFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.format, "logFormat", "text", "Format of the log: text or json.")
	flags.StringVar(&f.level, "logLevel", "info", "Least important lines to log: error, info or debug.")
}

func (f *logFlags) open(cmd *cobra.Command) (logr.Logger, error) {
	if err := errors.Join(oneOf("logFormat", f.format, "text", "json"), oneOf("logLevel", f.level, "error", "info", "debug")); err != nil {
		return logr.Discard(), err
	}
	return logging.New(cmd.ErrOrStderr(), f.format, f.level), nil
}
