package cli

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"namesrv.dev/operator/internal/certs"
)

// The operator sets these in its pods, so that kubectl exec needs no flags.
const (
	addressFileVariable = "NAMESRV_ADDR_FILE"
	serverCertVariable  = "NAMESRV_SERVER_CERT_FILE"
	certVariable        = "NAMESRV_CERT_FILE"
	keyVariable         = "NAMESRV_KEY_FILE"
)

// configInEnvironment is config, with the environment for whatever the flags leave open. That turns TLS on only for
// the default servers: those that -n names may be anyone's.
func (f tlsFlags) configInEnvironment(defaultServers bool) (*tls.Config, error) {
	serverCertFile := os.Getenv(serverCertVariable)
	f.enabled = f.enabled || defaultServers && serverCertFile != ""
	if f == (tlsFlags{}) {
		return nil, nil
	}
	if f.certFile == "" && f.keyFile == "" {
		f.certFile, f.keyFile = os.Getenv(certVariable), os.Getenv(keyVariable)
	}
	config, err := f.config()
	if err != nil || serverCertFile == "" || f.caFile != "" || f.skipVerify {
		return config, err
	}
	if err := trustOnly(serverCertFile, config); err != nil {
		return nil, fmt.Errorf("%s: %w", serverCertVariable, err)
	}
	return config, nil
}

// trustOnly accepts the very certificate that the replicas share, whatever its names and its authority.
// It reads the file at each handshake, since a gateway outlives a certificate.
func trustOnly(certFile string, config *tls.Config) error {
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		trusted, err := readCertificate(certFile)
		if err == nil && !state.PeerCertificates[0].Equal(trusted) {
			return fmt.Errorf("the server's certificate is not that of %s; after a renewal, try again in a minute", certFile)
		}
		return err
	}
	_, err := readCertificate(certFile)
	return err
}

func readCertificate(file string) (*x509.Certificate, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	chain, err := certs.ParseCertificates(text)
	if err != nil {
		return nil, err
	}
	return chain[0], nil
}
