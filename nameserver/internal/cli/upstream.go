package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"namesrv.dev/operator/nameserver/client"
)

const localAddress = "127.0.0.1:9876"

// upstreamFlags say which name servers to ask, and how.
type upstreamFlags struct {
	list                     string
	timeout                  time.Duration
	accessKey, secretKeyFile string
	tls                      tlsFlags
}

func (f *upstreamFlags) addListTo(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&f.list, "namesrvAddr", "n", "",
		"Name servers, as 'host:port;host:port'. The default is $NAMESRV_ADDR, the list in $"+addressFileVariable+", or else "+localAddress+".")
}

func (f *upstreamFlags) addAccessTo(flags *pflag.FlagSet) {
	flags.DurationVar(&f.timeout, "timeout", 5*time.Second, "How long each server has to answer.")
	flags.StringVar(&f.accessKey, "accessKey", "", "Sign requests as this account. The default is $NAMESRV_ACCESS_KEY.")
	flags.StringVar(&f.secretKeyFile, "secretKeyFile", "", "File with the account's secret key. The default is to use $NAMESRV_SECRET_KEY.")
	f.tls.addTo(flags)
}

func (f *upstreamFlags) options(cmd *cobra.Command) (options client.Options, err error) {
	if options.Timeout = f.timeout; f.timeout <= 0 {
		return options, errors.New("--timeout must be above zero")
	}
	if options.AccessKey, options.SecretKey, err = f.credentials(); err != nil {
		return options, err
	}
	options.TLS, err = f.tls.configInEnvironment(!cmd.Flags().Changed("namesrvAddr"))
	return options, err
}

// source refuses an empty -n, so that a script's unset variable does not send a write elsewhere.
func (f *upstreamFlags) source(cmd *cobra.Command) client.Source {
	switch {
	case cmd.Flags().Changed("namesrvAddr"):
		return client.FromList(f.list)
	case os.Getenv("NAMESRV_ADDR") != "":
		return client.FromEnv()
	case os.Getenv(addressFileVariable) != "":
		return client.FromFile(os.Getenv(addressFileVariable))
	default:
		return client.FromList(localAddress)
	}
}

// credentials never takes the secret from a flag, where any user's ps would show it.
func (f *upstreamFlags) credentials() (accessKey, secretKey string, err error) {
	accessKey, secretKey = cmp.Or(f.accessKey, os.Getenv("NAMESRV_ACCESS_KEY")), os.Getenv("NAMESRV_SECRET_KEY")
	if f.secretKeyFile != "" {
		content, err := os.ReadFile(f.secretKeyFile)
		if err != nil {
			return "", "", fmt.Errorf("--secretKeyFile: %w", err)
		}
		secretKey = strings.TrimSpace(string(withoutBOM(content)))
	}
	if (accessKey == "") != (secretKey == "") {
		return "", "", errors.New("signing needs both --accessKey or NAMESRV_ACCESS_KEY, and --secretKeyFile or NAMESRV_SECRET_KEY")
	}
	return accessKey, secretKey, nil
}
