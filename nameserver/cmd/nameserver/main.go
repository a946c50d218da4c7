// Command nameserver is a RocketMQ name server, its sidecar, and a command line for asking name servers.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"namesrv.dev/operator/nameserver/internal/cli"
)

// version is set by the linker.
var version = "dev"

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// SIGQUIT does not count as the first: when a unit stops with it, systemd sends SIGTERM straight after.
	ctx, _ = signal.NotifyContext(ctx, syscall.SIGQUIT)

	root := serveCommand()
	root.Version = version
	root.AddCommand(cli.Commands()...)
	os.Exit(cli.Run(ctx, root, os.Args[1:]))
}
