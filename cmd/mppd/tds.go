package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"mppd/internal/control"
	"mppd/internal/wire/server"
	"mppd/internal/wire/tds"
)

const usualTDSAddress = "127.0.0.1:1433"

// A tdsPort is that of --tds. Without that flag it has no listener, and does nothing.
type tdsPort struct {
	listener   net.Listener
	encryption server.Encryption
}

func (o serveOptions) listenTDS(ctx context.Context) (p tdsPort, err error) {
	if o.tds == "" {
		return p, nil
	}
	p.listener, err = listen(ctx, o.tds, "--tds or MPPD_TDS")
	if err != nil && o.anyTDSPort && o.tds == usualTDSAddress {
		p.listener, err = listen(ctx, "127.0.0.1:0", "--tds or MPPD_TDS")
	}
	if err != nil {
		return p, err
	}
	// Most of these clients insist on TLS, even over loopback.
	p.encryption, err = o.tls.load(o.data, p.listener.Addr())
	if err != nil {
		return p, errors.Join(err, p.listener.Close())
	}
	return p, nil
}

func (p tdsPort) ports(w *control.Warehouse) []server.Port {
	if p.listener == nil {
		return nil
	}
	return []server.Port{{Listener: p.listener, Protocol: tds.New(w, p.encryption)}}
}

func (p tdsPort) greeting() string {
	if p.listener == nil {
		return ""
	}
	host, port := reachable(p.listener.Addr())
	return fmt.Sprintf("Or, with the same password:\n\n    sqlcmd -S %s,%s -U %s -d %s -C -I\n\n", host, port, control.Admin, control.DefaultDatabase)
}
