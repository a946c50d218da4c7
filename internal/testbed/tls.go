package testbed

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver"
)

// Certificate is for 127.0.0.1. It is its own authority, and serves both ends of a connection.
type Certificate struct{ CertFile, KeyFile string }

// NewCertificate writes a certificate that no other trusts.
func NewCertificate() Certificate {
	GinkgoHelper()
	public, private, err := ed25519.GenerateKey(nil)
	Expect(err).NotTo(HaveOccurred())
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Expect(err).NotTo(HaveOccurred())
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Expect(err).NotTo(HaveOccurred())
	return Certificate{
		CertFile: File(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))),
		KeyFile:  File(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	}
}

// Enforce is a Setting: the replica serves only TLS, and only clients that have this certificate.
func (c Certificate) Enforce(cfg *nameserver.Config) {
	cfg.TLSServerMode, cfg.TLSTestModeEnable = "enforcing", false
	cfg.TLSServerCertPath, cfg.TLSServerKeyPath = c.CertFile, c.KeyFile
	cfg.TLSServerNeedClientAuth, cfg.TLSServerAuthClient, cfg.TLSServerTrustCertPath = "require", true, c.CertFile
}

// ClientConfig trusts this certificate, and shows it.
func (c Certificate) ClientConfig() *tls.Config {
	GinkgoHelper()
	pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	Expect(err).NotTo(HaveOccurred())
	config := &tls.Config{ServerName: "127.0.0.1", RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(pair.Leaf)
	// Certificates would hold back one that the server's authorities did not sign.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return config
}

// Flags are the command line's, for a replica that enforces this certificate.
func (c Certificate) Flags() []string {
	return []string{"--caFile", c.CertFile, "--certFile", c.CertFile, "--keyFile", c.KeyFile}
}
