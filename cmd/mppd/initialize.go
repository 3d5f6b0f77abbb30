package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/client"
	"mppd/internal/client/render"
	"mppd/internal/client/script"
	"mppd/internal/control"
	"mppd/internal/sql/dialect"
	"mppd/internal/store/vfs"
	"mppd/internal/wire/postgres"
	"mppd/internal/wire/server"
)

// scriptsIn returns a function that reads the .sql files of a directory, in order of name.
func scriptsIn(dir string) func(*script.Reader) error {
	return func(r *script.Reader) error {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return fmt.Errorf("--init-dir: %w", err)
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".sql") && name[0] != '.' {
				if err := r.ReadFile(filepath.Join(dir, name)); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// initialize makes a warehouse in dir and runs scripts in it, as the admin, before any client can connect.
func initialize(ctx context.Context, dir string, config control.Config, scripts func(*script.Reader) error) (err error) {
	config.Host = nil // compute nodes join the warehouse that is opened afterwards
	w, err := control.Open(vfs.Dir(dir), config)
	if err != nil {
		return err
	}
	pipes := &pipeListener{sockets: make(chan net.Conn), closed: make(chan struct{})}
	serving, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		server.New(config.Log).Serve(serving, 0, server.Port{Listener: pipes, Protocol: postgres.New(w, server.Encryption{})})
	})
	defer func() {
		stop()
		running.Wait()
		err = errors.Join(err, w.Close())
	}()
	conn, err := pipes.connect(ctx, config.AdminPassword)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	c := &client.Client{Conn: conn, Format: &render.CSV{}, Results: io.Discard, Messages: os.Stderr}
	reader := &script.Reader{Run: func(batch script.Batch) error { return c.Run(ctx, batch) }}
	if err := scripts(reader); err != nil {
		return err
	}
	return c.Finish()
}

// A pipeListener connects a process to itself, with no port that another could reach.
type pipeListener struct {
	sockets chan net.Conn
	closed  chan struct{}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case socket := <-l.sockets:
		return socket, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }

func (l *pipeListener) connect(ctx context.Context, password string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig("host=127.0.0.1 port=1 sslmode=disable target_session_attrs=any")
	if err != nil {
		return nil, err
	}
	config.User, config.Password, config.Database = control.Admin, password, control.DefaultDatabase
	config.RuntimeParams = map[string]string{"client_dialect": dialect.Synapse.String()}
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		select {
		case l.sockets <- theirs:
			return ours, nil
		case <-l.closed:
			return nil, net.ErrClosed
		}
	}
	return pgconn.ConnectConfig(ctx, config)
}
