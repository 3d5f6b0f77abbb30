package main

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestConsoleUsesTLSBeyondLoopback(t *testing.T) {
	o, server := serveOptions{http: "127.0.0.1:0"}, harness.Start(t, control.Config{})
	o.data = t.TempDir()
	web, err := o.listenHTTP(t.Context())
	harness.Must(t, err)
	if web.tls != nil {
		t.Error("loopback has TLS")
	}
	web.tls, err = o.webTLS(&net.TCPAddr{IP: net.IPv4zero}) // though the test listens only on loopback
	harness.Must(t, err)
	clients, err := net.ResolveTCPAddr("tcp", server.Address)
	harness.Must(t, err)
	address := strings.Fields(web.start(t.Context(), server.Warehouse, clients, zap.NewNop()))[4]

	certificate, err := os.ReadFile(filepath.Join(o.data, ownCertificate))
	harness.Must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	browser := http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	defer browser.CloseIdleConnections()
	response, err := browser.PostForm(address+"/login", url.Values{"user": {control.Admin}, "password": {harness.Password}})
	harness.Must(t, err)
	harness.Must(t, response.Body.Close())
	if cookies := response.Cookies(); response.TLS == nil || len(cookies) != 1 || !cookies[0].Secure {
		t.Errorf("%s gives %s with the cookies %v", address, response.Status, cookies)
	}
}
