package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/internal/wire/postgres"
	"mppd/internal/wire/server"
	"mppd/test/harness"
)

func TestResetPasswordAndRequiredTLS(t *testing.T) {
	data, config := t.TempDir(), control.Config{Nodes: 1, Memory: 256 << 20, Log: zap.NewNop()}
	w, err := control.Open(vfs.Dir(data), config)
	harness.Must(t, err)
	harness.Must(t, w.Close())
	harness.Must(t, resetPassword(vfs.Dir(data), nil, control.Admin, "found", io.Discard))
	w, err = control.Open(vfs.Dir(data), config)
	harness.Must(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	harness.Must(t, err)
	encryption, err := tlsOptions{required: true}.encryption(data, listener.Addr())
	harness.Must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		server.New(config.Log).Serve(ctx, time.Second, server.Port{Listener: listener, Protocol: postgres.New(w, encryption)})
	})
	defer func() {
		cancel()
		serving.Wait()
		harness.Must(t, w.Close())
	}()

	url := fmt.Sprintf("postgres://admin:found@%s/dw?sslmode=", listener.Addr())
	_, err = pgx.Connect(ctx, url+"disable")
	_ = harness.ExpectError(t, err, "28000")
	conn, err := pgx.Connect(ctx, url+"verify-full&sslrootcert="+filepath.Join(data, ownCertificate))
	harness.Must(t, err)
	harness.Must(t, conn.Ping(ctx))
	harness.Must(t, conn.Close(ctx))
}
