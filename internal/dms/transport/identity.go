package transport

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
)

// LeastSecret is the length of the shortest secret that is taken.
const LeastSecret = 12

// Identity is what all the processes of a cluster have in common: a key, and a version.
//
// The key is derived from the secret. Each end of a connection shows a certificate for it, and TLS
// proves that it has the private half. So the secret never crosses, and no authority is needed.
type Identity struct {
	version     string
	public      ed25519.PublicKey
	certificate tls.Certificate
}

// NewIdentity derives one. That is slow on purpose, since a stranger who sees the public key can try guesses against it.
func NewIdentity(secret, version string) (*Identity, error) {
	const rounds = 600_000
	if len(secret) < LeastSecret {
		return nil, fmt.Errorf("a cluster's secret must have at least %d characters", LeastSecret)
	}
	seed, err := pbkdf2.Key(sha256.New, secret, []byte("mppd cluster"), rounds, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public, _ := private.Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return &Identity{version, public, tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}}, err
}

var errOtherSecret = errors.New("it has another secret")

// tlsConfig returns that of either end. It calls refused, if not nil, for a peer with another key.
func (id *Identity) tlsConfig(refused func()) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{id.certificate}, ClientAuth: tls.RequireAnyClientCert,
		SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
		InsecureSkipVerify: true, // the key is pinned below, in place of a chain and a name
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) > 0 && id.public.Equal(state.PeerCertificates[0].PublicKey) {
				return nil
			}
			if refused != nil {
				refused()
			}
			return errOtherSecret
		},
	}
}
