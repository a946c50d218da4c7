package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"namesrv.dev/operator/internal/addrlist"
	"namesrv.dev/operator/internal/certs"
	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/internal/reload"
	"namesrv.dev/operator/nameserver/internal/gateway"
	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/internal/store"
)

type gatewayFlags struct {
	gateway.Options
	upstream                         upstreamFlags
	log                              logFlags
	ports, portsFile, portsConfigMap string
	portHold                         time.Duration
	addressMap                       string
	allow                            []string
}

func gatewayCommand() *cobra.Command {
	var given gatewayFlags
	cmd := &cobra.Command{
		Use:   "gateway",
		Short: "Serve clients that cannot reach the brokers' own addresses",
		Long: "Stand in for the name servers, ours or Java's, towards clients in another network. Their routes name this gateway,\n" +
			"which relays two ports to each broker. Whoever reaches such a port can also send that broker admin calls.\n" +
			"The flags that begin with tls. are the name server's, and apply to the lookup port.",
		Example: "  nameserver gateway -n 'ns1:9876;ns2:9876' --listen :9876 --advertise mq.example.com --ports 10900-10999\n" +
			"  nameserver gateway -n ns1:9876 --listen :9876 --addressMap brokers.txt",
		Args: asInUse,
		RunE: func(cmd *cobra.Command, _ []string) error { return given.run(cmd) },
	}
	given.upstream.addListTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&given.Listen, "listen", "", "The host:port that outside clients take for their name server. The relayed ports are on the same host.")
	flags.StringVar(&given.Advertise, "advertise", "", "The host or IP by which outside clients reach the relayed ports.")
	flags.StringVar(&given.ports, "ports", "", "The ports to relay, as FROM-TO: two for each master or slave.")
	flags.StringVar(&given.portsFile, "portsFile", "", "Where to store which port is whose. The default is ~/namesrv/gateway-PORT.json, after the port of --listen.")
	flags.StringVar(&given.portsConfigMap, "portsConfigMap", "", "Store that in the ConfigMap NAMESPACE/NAME, which replicas can share. --portsFile is then its mount.")
	flags.DurationVar(&given.portHold, "portHold", gateway.DefaultHold, "How long a port must have had no broker and no caller, before another broker may have it.")
	flags.StringVar(&given.addressMap, "addressMap", "", "File with a line INSIDE=OUTSIDE for each broker that is exposed by other means.")
	flags.StringSliceVar(&given.allow, "allow", nil, "The networks that may connect, such as 192.0.2.0/24,198.51.100.7. The default is all.")
	flags.IntVar(&given.MaxConnections, "maxConnections", gateway.DefaultMaxConnections, "Most relayed connections, and most to the lookup port.")
	flags.DurationVar(&given.Idle, "idleTimeout", gateway.DefaultIdle, "Close a connection that has been silent for this long.")
	flags.DurationVar(&given.DrainTime, "drainTime", 0, "How long to serve on after SIGTERM, while /readyz fails.")
	flags.StringVar(&given.HTTPListen, "httpListen", "", "The host:port of /metrics, /healthz and /readyz. The default is none.")
	given.log.addTo(flags)
	given.upstream.addAccessTo(flags)

	serving := pflag.NewFlagSet("", pflag.ContinueOnError)
	serving.SortFlags = false
	config.AddFlags(serving)
	serving.VisitAll(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "tls.") {
			flags.AddFlag(flag)
		}
	})
	return cmd
}

func (f *gatewayFlags) run(cmd *cobra.Command) (err error) {
	if problem := f.problem(); problem != "" {
		return usageError(cmd, problem)
	}
	if f.Log, err = f.log.open(cmd); err != nil {
		return err
	}
	if f.Upstream, err = f.upstream.options(cmd); err != nil {
		return err
	}
	f.NameServers = f.upstream.source(cmd)
	if err := errors.Join(f.parseAllowed(), f.openPorts()); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	var following sync.WaitGroup
	defer following.Wait()
	defer stop()
	follow := func(files func(context.Context)) { following.Go(func() { files(ctx) }) }
	if err := errors.Join(f.openMap(follow), f.openCertificate(cmd.Flags(), follow)); err != nil {
		return err
	}
	g, err := gateway.New(cmd.Context(), f.Options)
	if err == nil {
		g.Run(cmd.Context())
	}
	return err
}

func (f *gatewayFlags) problem() string {
	f.Advertise = strings.Trim(f.Advertise, "[]")
	advertised, _ := addrlist.Parse(net.JoinHostPort(f.Advertise, "1")) // what is no host gives no address
	ip, ipErr := netip.ParseAddr(f.Advertise)
	switch {
	case f.Listen == "":
		return "--listen is required"
	case f.ports == "" && f.addressMap == "":
		return "give --ports to relay brokers, or --addressMap for those that you expose yourself"
	case (f.ports == "") != (f.Advertise == ""):
		return "--ports and --advertise go together"
	case f.ports != "" && (len(advertised) != 1 || ip.IsUnspecified() || ipErr != nil && strings.ContainsAny(f.Advertise, ":/ ")):
		return fmt.Sprintf("--advertise: %q is no host or IP that a client could dial; give it without a port", f.Advertise)
	case f.MaxConnections <= 0 || f.Idle < time.Second || f.portHold < time.Second:
		return "--maxConnections must be above zero, and --idleTimeout and --portHold at least 1s"
	}
	return ""
}

func (f *gatewayFlags) parseAllowed() error {
	for _, text := range f.allow {
		text = strings.TrimSpace(text)
		if ip, err := netip.ParseAddr(text); err == nil {
			text += "/" + strconv.Itoa(ip.BitLen())
		}
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return fmt.Errorf("--allow: %q is no IP or network, such as 192.0.2.0/24", text)
		}
		f.Allow = append(f.Allow, network)
	}
	return nil
}

func (f *gatewayFlags) openPorts() (err error) {
	if f.ports == "" {
		return nil
	}
	if f.portsFile == "" {
		f.portsFile = portsFileIn(filepath.Dir(config.Default().KVConfigPath), "gateway", f.Listen)
	}
	document := store.File(f.portsFile)
	if f.portsConfigMap != "" {
		configMap, err := store.InCluster(f.portsConfigMap)
		if err != nil {
			return fmt.Errorf("--portsConfigMap %w", err)
		}
		document = configMap.Document(ports.Key, f.portsFile)
	} else if err := document.CheckWritable(context.Background(), store.Content{}); err != nil {
		return fmt.Errorf("--portsFile: %w", err)
	}
	f.Ports, err = openPorts(f.ports, f.portHold, document)
	return err
}

// portsFileIn keeps the ledgers of two gateways on one machine apart.
func portsFileIn(dir, kind, listen string) string {
	_, port, _ := net.SplitHostPort(listen) // listening will report a bad one
	return filepath.Join(dir, kind+"-"+port+".json")
}

func openPorts(text string, hold time.Duration, document store.Document) (*ports.Keeper, error) {
	relayed, err := ports.ParseRange(text)
	if err != nil {
		return nil, fmt.Errorf("--ports: %w", err)
	}
	return ports.Open(ports.Options{Range: relayed, Hold: hold, Document: document, Now: time.Now})
}

func (f *gatewayFlags) openMap(follow func(func(context.Context))) error {
	if f.addressMap == "" {
		return nil
	}
	parse := func(contents [][]byte) (*gateway.AddressMap, error) { return gateway.ParseAddressMap(contents[0]) }
	addresses, err := reload.Open([]string{f.addressMap}, parse, f.Log)
	if err != nil {
		return fmt.Errorf("--addressMap: %w", err)
	}
	f.Map = addresses.Get
	follow(addresses.Run)
	return nil
}

func (f *gatewayFlags) openCertificate(flags *pflag.FlagSet, follow func(func(context.Context))) error {
	cfg, err := config.Load("", flags, logr.Discard())
	if err != nil {
		return err
	}
	source, err := certs.New(cfg, f.Log)
	if err != nil {
		return err
	}
	f.TLS, f.RequireTLS = source.TLSConfig(), cfg.TLSServerMode == config.TLSEnforcing
	follow(source.Run)
	return nil
}
