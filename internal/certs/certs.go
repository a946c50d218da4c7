// Package certs gives the server its TLS configuration, and keeps it in step with the files on disk.
package certs

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/internal/reload"
)

// Source holds the server's certificate and the authorities that it trusts.
type Source struct {
	disabled   bool
	policy     config.TLSPolicy
	clientAuth tls.ClientAuthType
	throwAway  func() (*tls.Certificate, error)
	pair       *reload.Value[tls.Certificate] // nil in test mode
	trust      *reload.Value[x509.CertPool]   // nil unless clients are asked for certificates
	tickets    atomic.Pointer[tickets]
}

// New fails if a file that cfg calls for cannot be used.
func New(cfg config.Config, log logr.Logger) (*Source, error) {
	s := &Source{disabled: cfg.TLSServerMode == config.TLSDisabled, policy: cfg.TLSPolicy()}
	s.throwAway = sync.OnceValues(s.selfSigned)
	if s.disabled {
		return s, nil
	}
	var err error
	if !cfg.TLSTestModeEnable {
		parse := func(contents [][]byte) (*tls.Certificate, error) {
			return ParsePair(contents[0], contents[1], cfg)
		}
		if s.pair, err = reload.Open([]string{cfg.TLSServerCertPath, cfg.TLSServerKeyPath}, parse, log); err != nil {
			return nil, fmt.Errorf("tls.server.certPath and keyPath: %w", err)
		}
	}
	switch cfg.TLSServerNeedClientAuth {
	case config.ClientAuthOptional:
		s.clientAuth = tls.VerifyClientCertIfGiven
	case config.ClientAuthRequire:
		s.clientAuth = tls.RequireAndVerifyClientCert
	default:
		return s, nil
	}
	if s.trust, err = reload.Open([]string{cfg.TLSServerTrustCertPath}, parseAuthorities, log); err != nil {
		return nil, fmt.Errorf("tls.server.trustCertPath: %w", err)
	}
	return s, nil
}

// ThrowAway returns what Java's name server offers by default. A stand-in on loopback needs it, since a JVM's TLS switch
// covers all its connections.
func ThrowAway() *tls.Config {
	s, _ := New(config.Default(), logr.Discard()) // the defaults name no file
	return s.TLSConfig()
}

// TLSConfig returns nil if TLS is disabled. Each handshake uses the files as they were last good.
func (s *Source) TLSConfig() *tls.Config {
	if s.disabled {
		return nil
	}
	return &tls.Config{GetConfigForClient: s.configForClient}
}

func (s *Source) configForClient(*tls.ClientHelloInfo) (*tls.Config, error) {
	current := &tls.Config{
		MinVersion:     s.policy.MinVersion,
		MaxVersion:     s.policy.MaxVersion,
		CipherSuites:   s.policy.Suites,
		GetCertificate: s.certificate,
		ClientAuth:     s.clientAuth,
	}
	var pair *tls.Certificate
	if s.pair != nil {
		pair = s.pair.Get()
	}
	if s.trust != nil {
		current.ClientCAs = s.trust.Get()
	}
	keys := s.ticketKeysFor(pair, current.ClientCAs)
	current.WrapSession, current.UnwrapSession = keys.EncryptTicket, keys.DecryptTicket
	return current, nil
}

// tickets resumes the sessions of one certificate and one set of authorities. An older session would skip what a reload has brought.
type tickets struct {
	pair  *tls.Certificate
	trust *x509.CertPool
	keys  tls.Config // which makes and rotates them
}

func (s *Source) ticketKeysFor(pair *tls.Certificate, trust *x509.CertPool) *tls.Config {
	current := s.tickets.Load()
	if current == nil || current.pair != pair || current.trust != trust {
		current = &tickets{pair: pair, trust: trust}
		s.tickets.Store(current)
	}
	return &current.keys
}

// BrokerTLSConfig is for calls to brokers. One that wants a client certificate is shown the server's own.
func (s *Source) BrokerTLSConfig() *tls.Config {
	return &tls.Config{
		MinVersion:         s.policy.MinVersion,
		MaxVersion:         s.policy.MaxVersion,
		CipherSuites:       s.policy.Suites,
		InsecureSkipVerify: true, //nolint:gosec // No authority is known for brokers, whose default certificate is a throw-away one.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			if s.pair == nil {
				return new(tls.Certificate), nil
			}
			return s.pair.Get(), nil
		},
	}
}

func (s *Source) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if s.pair == nil {
		return s.throwAway()
	}
	return s.pair.Get(), nil
}

// Run follows the files, if there are any, until ctx ends.
func (s *Source) Run(ctx context.Context) {
	var following sync.WaitGroup
	if s.pair != nil {
		following.Go(func() { s.pair.Run(ctx) })
	}
	if s.trust != nil {
		following.Go(func() { s.trust.Run(ctx) })
	}
	following.Wait()
}

// Expiry returns when the certificate being served ends. ok is false unless it comes from a file.
func (s *Source) Expiry() (notAfter time.Time, ok bool) {
	if s.pair == nil {
		return time.Time{}, false
	}
	return s.pair.Get().Leaf.NotAfter, true
}

// ReloadFailing reports whether a file is bad, so that an older certificate or authority is in use.
func (s *Source) ReloadFailing() bool {
	return s.pair != nil && s.pair.Failing() || s.trust != nil && s.trust.Failing()
}

// selfSigned serves Java's test mode, in which clients encrypt but verify nothing.
func (s *Source) selfSigned() (*tls.Certificate, error) {
	key, err := throwAwayKey(s.policy)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "nameserver test mode"},
		NotBefore:   time.Now().AddDate(0, 0, -1),
		NotAfter:    time.Now().AddDate(10, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}
