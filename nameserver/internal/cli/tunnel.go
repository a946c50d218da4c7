package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"namesrv.dev/operator/internal/certs"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/gateway"
	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/tunnel"
)

type tunnelFlags struct {
	kubeconfig       string
	overrides        clientcmd.ConfigOverrides
	brokerNamespaces []string
	listen, ports    string
	upstream         upstreamFlags
	log              logFlags
}

func tunnelCommand() *cobra.Command {
	var given tunnelFlags
	cmd := &cobra.Command{
		Use:   "tunnel NAME",
		Short: "Reach a NameServer and its brokers from this machine, through Kubernetes' port forwarding",
		Long: "Serve the NameServer NAME and all its brokers on this machine's loopback, until interrupted. Nothing is deployed:\n" +
			"it needs a kubeconfig that may list pods and forward their ports.",
		Example: "  nameserver tunnel demo --namespace mq\n  NAMESRV_ADDR=127.0.0.1:9876 mqadmin clusterList",
		Args:    asInUse,
		RunE:    func(cmd *cobra.Command, args []string) error { return given.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&given.overrides.Context.Namespace, "namespace", "n", "", "The NameServer's namespace. The default is the context's.")
	flags.StringVar(&given.overrides.CurrentContext, "context", "", "The kubeconfig's context to use.")
	flags.StringVar(&given.kubeconfig, "kubeconfig", "", "The kubeconfig. The default is $KUBECONFIG, or else ~/.kube/config.")
	flags.StringSliceVar(&given.brokerNamespaces, "brokerNamespaces", nil, "Other namespaces with brokers, if you may not list the pods of all.")
	flags.StringVar(&given.listen, "listen", localAddress, "The loopback IP and port that clients take for their name server.")
	flags.StringVar(&given.ports, "ports", "19600-19999", "The local ports to relay, as FROM-TO: two for each master or slave.")
	given.log.addTo(flags)
	given.upstream.addAccessTo(flags)
	return cmd
}

func (f *tunnelFlags) run(cmd *cobra.Command, name string) error {
	options, err := f.gatewayOptions(cmd)
	if err != nil {
		return err
	}
	cluster, err := f.cluster(name)
	if err != nil {
		return err
	}
	if err := cluster.Check(cmd.Context()); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()

	nameServers, err := net.Listen("tcp", net.JoinHostPort(options.Advertise, "0"))
	if err != nil {
		return err
	}
	running.Go(func() { cluster.ServeNameServers(ctx, nameServers, options.Log) })
	options.NameServers, options.Dial = client.FromList(nameServers.Addr().String()), cluster.DialBroker
	g, err := gateway.New(ctx, options)
	if err != nil {
		return err
	}
	running.Go(func() {
		select {
		case <-g.Ready():
			fmt.Fprintf(cmd.OutOrStdout(), "The tunnel is open until you press Ctrl-C. Give your clients and mqadmin:\n\n  export NAMESRV_ADDR=%s\n\n", g.Addr())
		case <-ctx.Done():
		}
	})
	g.Run(ctx)
	return nil
}

// gatewayOptions refuses any address but loopback, since a tunnel lends its user's rights to whoever connects.
func (f *tunnelFlags) gatewayOptions(cmd *cobra.Command) (options gateway.Options, err error) {
	local, err := netip.ParseAddrPort(f.listen)
	if err != nil || !local.Addr().IsLoopback() {
		return options, usageError(cmd, fmt.Sprintf("--listen: %q is no loopback IP and port, such as %s", f.listen, localAddress))
	}
	options = gateway.Options{Listen: f.listen, Advertise: local.Addr().String(), MaxConnections: gateway.DefaultMaxConnections, Idle: gateway.DefaultIdle}
	if options.Log, err = f.log.open(cmd); err != nil {
		return options, err
	}
	if options.Upstream, err = f.upstream.options(cmd); err != nil {
		return options, err
	}
	options.TLS = certs.ThrowAway()
	cache, err := os.UserCacheDir()
	if err != nil {
		return options, err
	}
	options.Ports, err = openPorts(f.ports, gateway.DefaultHold, store.File(portsFileIn(filepath.Join(cache, "nameserver"), "tunnel", f.listen)))
	return options, err
}

func (f *tunnelFlags) cluster(name string) (*tunnel.Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	access, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no kubeconfig with a current context: give --kubeconfig or --context, or set KUBECONFIG")
	} else if err != nil {
		return nil, err
	}
	namespace, _, err := kubeconfig.Namespace()
	if err != nil {
		return nil, err
	}
	return tunnel.New(access, namespace, name, f.brokerNamespaces)
}
