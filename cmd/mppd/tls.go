package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"mppd/internal/store/vfs"
	"mppd/internal/wire/server"
)

// The files, in the data directory, of the certificate that a server makes for itself.
const (
	ownCertificate = "server.crt"
	ownKey         = "server.key"
)

type tlsOptions struct {
	certificate, key string
	required         bool
}

func (o *tlsOptions) addFlags(f *pflag.FlagSet) {
	f.StringVar(&o.certificate, "tls-cert", "", "a PEM `file` with the server's certificate (default a self-signed one, beyond loopback)")
	f.StringVar(&o.key, "tls-key", "", "a PEM `file` with the certificate's private key")
	f.BoolVar(&o.required, "tls-require", false, "refuse connections that are not encrypted")
}

// encryption is load, except over loopback where nothing asks for TLS.
func (o tlsOptions) encryption(data string, address net.Addr) (server.Encryption, error) {
	if o == (tlsOptions{}) && isLoopback(address) {
		return server.Encryption{}, nil
	}
	return o.load(data, address)
}

func isLoopback(address net.Addr) bool {
	host, _, _ := net.SplitHostPort(address.String())
	return net.ParseIP(host).IsLoopback()
}

// load reads the given certificate or, where none is given, the data directory's own.
func (o tlsOptions) load(data string, address net.Addr) (server.Encryption, error) {
	host, _, _ := net.SplitHostPort(address.String())
	if (o.certificate == "") != (o.key == "") {
		return server.Encryption{}, errors.New("--tls-cert and --tls-key go together")
	}
	if o.certificate == "" {
		o.certificate, o.key = filepath.Join(data, ownCertificate), filepath.Join(data, ownKey)
		if _, err := os.Stat(o.certificate); errors.Is(err, fs.ErrNotExist) {
			if err := makeCertificate(vfs.Dir(data), net.ParseIP(host)); err != nil {
				return server.Encryption{}, err
			}
		}
	}
	pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
	if err != nil {
		return server.Encryption{}, fmt.Errorf("cannot use the certificate %s: %w", o.certificate, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, NextProtos: []string{"postgresql"}}
	return server.Encryption{Config: config, Required: o.required}, nil
}

// makeCertificate signs one for this host's names. A client can verify the server by taking it as its root.
func makeCertificate(folder vfs.FS, listening net.IP) error {
	const years = 10
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "mppd"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(years, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	if name, err := os.Hostname(); err == nil {
		template.DNSNames = append(template.DNSNames, name)
	}
	if listening.IsGlobalUnicast() {
		template.IPAddresses = append(template.IPAddresses, listening)
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	// The certificate comes last, since it says that the pair is whole.
	if err := vfs.WriteFile(folder, ownKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})); err != nil {
		return err
	}
	return vfs.WriteFile(folder, ownCertificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}
