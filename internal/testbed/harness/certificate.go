package harness

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Certificate is for 127.0.0.1. It is its own authority, and serves either end of a connection.
type Certificate struct{ CertFile, KeyFile string }

// Certificate writes a new one, in a form that both Java and Go read.
func (l *Lab) Certificate() (Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Certificate{}, err
	}
	return l.certificateFor(key)
}

// RSACertificate is Certificate with the most common kind of key, whose handshakes cost a server ten times as much.
func (l *Lab) RSACertificate() (Certificate, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return Certificate{}, err
	}
	return l.certificateFor(key)
}

func (l *Lab) certificateFor(key crypto.Signer) (files Certificate, err error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return files, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return files, err
	}
	if files.CertFile, err = l.writePEM("CERTIFICATE", certDER); err != nil {
		return files, err
	}
	files.KeyFile, err = l.writePEM("PRIVATE KEY", keyDER)
	return files, err
}

func (l *Lab) writePEM(kind string, der []byte) (string, error) {
	return l.WriteFile("tls.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
}
