package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"mppd/internal/client/console"
	"mppd/internal/control"
)

// A webServer is the port of --http. Without that flag it has no listener, and does nothing.
type webServer struct{ listener net.Listener }

func listenHTTP(ctx context.Context, address string) (s webServer, err error) {
	if address == "" {
		return s, nil
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
		return s, fmt.Errorf("%w; choose another address with --http or MPPD_HTTP", err)
	}
	return s, nil
}

// start serves until ctx ends, and returns a line that says where.
func (s webServer) start(ctx context.Context, w *control.Warehouse, clients net.Addr) (greeting string) {
	if s.listener == nil {
		return ""
	}
	handler := console.New(net.JoinHostPort(reachable(clients)), w.Metrics)
	server := &http.Server{Handler: handler, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(s.listener) }() // it ends when it is closed
	context.AfterFunc(ctx, func() {
		_ = server.Close()
		handler.Close()
	})
	return "The console is at http://" + net.JoinHostPort(reachable(s.listener.Addr())) + "\n\n"
}

// reachable returns where this machine can reach a listener.
func reachable(address net.Addr) (host, port string) {
	host, port, _ = net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return host, port
}
