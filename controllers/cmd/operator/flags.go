package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"namesrv.dev/operator/controllers"
)

// logLevels stop short of the verbosity at which client-go logs every request.
var logLevels = map[string]slog.Level{"error": slog.LevelError, "info": slog.LevelInfo, "debug": slog.LevelInfo - 1}

type flags struct {
	options             controllers.Options
	logFormat, logLevel string
}

func (f *flags) bind(set *pflag.FlagSet) {
	o := &f.options
	o.PollInterval = 10 * time.Second
	set.StringVar(&o.Image, "default-image", "", "image of name servers whose spec names none (required)")
	set.StringVar((*string)(&o.PullPolicy), "default-image-pull-policy", "IfNotPresent", "Always, IfNotPresent or Never")
	set.StringSliceVar(&o.PullSecrets, "default-image-pull-secrets", nil, "names of pull secrets, looked up in each NameServer's namespace")
	set.StringSliceVar(&o.WatchNamespaces, "watch-namespaces", nil, "namespaces to watch (default all)")
	set.StringVar(&o.ClusterDomain, "cluster-domain", "", "publish fully qualified names under this domain, and not NAME.NAMESPACE.svc")
	set.StringVar(&o.OperatorNamespace, "namespace", os.Getenv("POD_NAMESPACE"), "the operator's own namespace (default $POD_NAMESPACE)")
	set.BoolVar(&o.LeaderElection, "leader-elect", false, "work only while holding the Lease namesrv-operator")
	set.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", "where to serve /metrics, or 0")
	set.StringVar(&o.ProbeAddress, "health-probe-bind-address", ":8081", "where to serve /healthz and /readyz, or 0")
	set.StringVar(&f.logFormat, "log-format", "text", "text or json")
	set.StringVar(&f.logLevel, "log-level", "info", "error, info or debug")
}

func (f *flags) validate() error {
	if f.options.Image == "" {
		return errors.New("--default-image is required")
	}
	if domain := f.options.ClusterDomain; domain != "" && len(validation.IsDNS1123Subdomain(domain)) > 0 {
		return fmt.Errorf("--cluster-domain is %q: use a domain such as cluster.local", domain)
	}
	for _, namespace := range f.options.WatchNamespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--watch-namespaces holds %q, which is not the name of a namespace", namespace)
		}
	}
	return errors.Join(
		oneOf("default-image-pull-policy", string(f.options.PullPolicy), "Always", "IfNotPresent", "Never"),
		oneOf("log-format", f.logFormat, "text", "json"),
		oneOf("log-level", f.logLevel, "error", "info", "debug"),
	)
}

func oneOf(flag, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("--%s is %q: use one of %s", flag, value, strings.Join(allowed, ", "))
}

func (f *flags) logHandler(out io.Writer) slog.Handler {
	options := &slog.HandlerOptions{Level: logLevels[f.logLevel]}
	if f.logFormat == "json" {
		return slog.NewJSONHandler(out, options)
	}
	return slog.NewTextHandler(out, options)
}
