package main

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"

	"mppd/internal/client/console"
	"mppd/internal/control"
)

// consoleIdleTime ends a login to the console that has been left alone.
const consoleIdleTime = 30 * time.Minute

// A webServer is the port of --http. Without that flag it has no listener, and does nothing.
type webServer struct {
	listener net.Listener
	tls      *tls.Config // nil for plain HTTP
}

func (o serveOptions) listenHTTP(ctx context.Context) (s webServer, err error) {
	if o.http == "" {
		return s, nil
	}
	if s.listener, err = listen(ctx, o.http, "--http or MPPD_HTTP"); err != nil {
		return s, err
	}
	if s.tls, err = o.webTLS(s.listener.Addr()); err != nil {
		return s, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// webTLS gives the server's certificate to a port beyond loopback, and nil to any other.
func (o serveOptions) webTLS(address net.Addr) (*tls.Config, error) {
	if isLoopback(address) {
		return nil, nil
	}
	encryption, err := o.tls.load(o.data, address)
	if err != nil {
		return nil, err
	}
	encryption.Config.NextProtos = nil // net/http names its own
	return encryption.Config, nil
}

// start serves until ctx ends, and returns a line that says where.
func (s webServer) start(ctx context.Context, w *control.Warehouse, clients net.Addr, log *zap.Logger) (greeting string) {
	if s.listener == nil {
		return ""
	}
	handler := console.New(console.Config{
		Address: net.JoinHostPort(reachable(clients)), Warehouse: w, Metrics: w.Metrics, IdleTime: consoleIdleTime,
	})
	server := &http.Server{Handler: handler, TLSConfig: s.tls, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: zap.NewStdLog(log)}
	scheme, serve := "http", server.Serve
	if s.tls != nil {
		scheme, serve = "https", func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	go func() { _ = serve(s.listener) }() // it ends when it is closed
	context.AfterFunc(ctx, func() {
		_ = server.Close()
		handler.Close()
	})
	return "The console is at " + scheme + "://" + net.JoinHostPort(reachable(s.listener.Addr())) + "\n\n"
}

// reachable returns where this machine can reach a listener.
func reachable(address net.Addr) (host, port string) {
	host, port, _ = net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return host, port
}
