package cli

import (
	"errors"
	"net"
	"time"

	"github.com/spf13/cobra"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/sidecar"
)

type sidecarFlags struct {
	addressFile, listen string
	probe               bool
	log                 logFlags
	tls                 tlsFlags
}

func sidecarCommand() *cobra.Command {
	var given sidecarFlags
	cmd := &cobra.Command{
		Use:   "sidecar",
		Short: "Relay a pod's requests to name servers whose list changes",
		Long: "Stand in for the name servers on this pod's loopback. Writes go to every server in the address file,\n" +
			"reads to a healthy one, and a change of the file takes effect within a second.",
		Example: "  nameserver sidecar --addressFile=/etc/namesrv/NAMESRV_ADDR\n  nameserver sidecar --probe",
		Args:    asInUse,
		RunE:    func(cmd *cobra.Command, _ []string) error { return given.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&given.addressFile, "addressFile", "", "File that lists the name servers, as host:port;host:port.")
	flags.StringVar(&given.listen, "listen", localAddress, "Address to listen on.")
	flags.BoolVar(&given.probe, "probe", false, "Only check that a sidecar listens, as the container's start-up probe.")
	given.log.addTo(flags)
	given.tls.addTo(flags)
	return cmd
}

func (f *sidecarFlags) run(cmd *cobra.Command) error {
	switch {
	case f.probe:
		return probe(f.listen)
	case f.addressFile == "":
		return usageError(cmd, "--addressFile is required")
	}
	tlsConfig, err := f.tls.config()
	log, logErr := f.log.open(cmd)
	if err = errors.Join(err, logErr); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	return sidecar.Run(cmd.Context(), listener, client.FromFile(f.addressFile), client.Options{TLS: tlsConfig, Log: log})
}

// probe asks no replica: a pod must be able to start while they are all down.
func probe(address string) error {
	socket, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return err
	}
	return socket.Close()
}
