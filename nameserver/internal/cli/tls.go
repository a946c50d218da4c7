package cli

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/spf13/pflag"
)

type tlsFlags struct {
	enabled, skipVerify                   bool
	caFile, certFile, keyFile, serverName string
}

func (f *tlsFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.enabled, "tls", false, "Connect with TLS. Each of the next five flags implies it.")
	flags.StringVar(&f.caFile, "caFile", "", "PEM authorities to trust, in place of the system's.")
	flags.StringVar(&f.certFile, "certFile", "", "PEM client certificate.")
	flags.StringVar(&f.keyFile, "keyFile", "", "PEM key of the client certificate.")
	flags.StringVar(&f.serverName, "serverName", "", "Name to expect in a server's certificate, in place of its listed host.")
	flags.BoolVar(&f.skipVerify, "insecureSkipVerify", false, "Accept any certificate, as Java's test mode does.")
}

// config returns nil for plain TCP.
func (f *tlsFlags) config() (*tls.Config, error) {
	if *f == (tlsFlags{}) {
		return nil, nil
	}
	config := &tls.Config{ServerName: f.serverName, InsecureSkipVerify: f.skipVerify}
	if f.caFile != "" {
		text, err := os.ReadFile(f.caFile)
		if err != nil {
			return nil, fmt.Errorf("--caFile: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(withoutBOM(text)) {
			return nil, fmt.Errorf("--caFile: no PEM certificate in %s", f.caFile)
		}
	}
	if f.certFile != "" || f.keyFile != "" {
		if _, err := f.clientCertificate(nil); err != nil {
			return nil, err
		}
		config.GetClientCertificate = f.clientCertificate
	}
	return config, nil
}

// clientCertificate reads the files at each handshake, since a sidecar outlives its certificate.
func (f *tlsFlags) clientCertificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return nil, fmt.Errorf("--certFile and --keyFile: %w", err)
	}
	return &pair, nil
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }
