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

// kinName is the TLS server name by which a peer sets itself apart from a browser. It is never looked up.
const kinName = "peer.namesrv.invalid"

const shortestSecret = 16

var errNotKin = errors.New("it has another peer secret, so it belongs to another set of name servers")

// kin is the identity that replicas with one secret share. They derive the same key from it,
// and each end of a TLS connection proves that it has that key. So the secret never travels,
// routes are encrypted, and there are no certificates to issue.
type kin struct {
	key         ed25519.PublicKey
	certificate tls.Certificate
}

func deriveKin(files [][]byte) (*kin, error) {
	secret := bytes.TrimSpace(bytes.TrimPrefix(files[0], []byte("\ufeff")))
	if len(secret) < shortestSecret {
		return nil, fmt.Errorf("the secret must have at least %d characters; try `openssl rand -hex 32`", shortestSecret)
	}
	seed, err := hkdf.Key(sha256.New, secret, nil, kinName, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := ed25519.PublicKey(private[ed25519.SeedSize:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(nil, template, template, public, private)
	return &kin{public, tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}}, err
}

func (k *kin) verify(state tls.ConnectionState) error {
	if len(state.PeerCertificates) == 0 || !k.key.Equal(state.PeerCertificates[0].PublicKey) {
		return errNotKin
	}
	return nil
}

// tlsConfig serves for either end.
func (k *kin) tlsConfig() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		ServerName:             kinName,
		Certificates:           []tls.Certificate{k.certificate},
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true, // there is no chain or name to check: verify pins the key
		VerifyConnection:       k.verify,
		SessionTicketsDisabled: true,
	}
}
