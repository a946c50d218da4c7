package peer

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
)

// identityName is the TLS server name by which a peer sets itself apart from a browser. It is never looked up.
const identityName = "peer.namesrv.invalid"

const shortestSecret = 16

var errOtherSet = errors.New("it has another peer secret, so it belongs to another set of name servers")

// identity is what replicas with one secret share. They derive the same key from it,
// and each end of a TLS connection proves that it has that key. So the secret never travels,
// routes are encrypted, and there are no certificates to issue.
type identity struct {
	key         ed25519.PublicKey
	certificate tls.Certificate
}

func deriveIdentity(files [][]byte) (*identity, error) {
	secret := bytes.TrimSpace(bytes.TrimPrefix(files[0], []byte("\ufeff")))
	if len(secret) < shortestSecret {
		return nil, fmt.Errorf("the secret must have at least %d characters; try `openssl rand -hex 32`", shortestSecret)
	}
	seed, err := hkdf.Key(sha256.New, secret, nil, identityName, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := ed25519.PublicKey(private[ed25519.SeedSize:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(nil, template, template, public, private)
	return &identity{public, tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}}, err
}

func (id *identity) verify(state tls.ConnectionState) error {
	if len(state.PeerCertificates) == 0 || !id.key.Equal(state.PeerCertificates[0].PublicKey) {
		return errOtherSet
	}
	return nil
}

// tlsConfig serves for either end.
func (id *identity) tlsConfig() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		ServerName:             identityName,
		Certificates:           []tls.Certificate{id.certificate},
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true, // there is no chain or name to check: verify pins the key
		VerifyConnection:       id.verify,
		SessionTicketsDisabled: true,
	}
}
