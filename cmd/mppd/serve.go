package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
	"mppd/internal/wire"
)

// drainTime is how long statements and transactions get to finish after SIGTERM.
const drainTime = 8 * time.Second

type serveOptions struct {
	data, listen         string
	nodes, distributions int
	memory               byteSize
	externalRoots        []string
}

func serveCommand() *cobra.Command {
	const coresPerNode, leastNodes = 8, 2
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the warehouse",
		Long: `Run the warehouse.

Each flag can also be given as a variable: MPPD_DATA for --data, and so on.
The first start makes the database "dw" and the login "admin". Its password is
MPPD_ADMIN_PASSWORD or, without that, a random one that is shown once.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return serve(ctx, o, cmd.OutOrStdout())
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.data, "data", "mppd-data", "the `directory` that holds the warehouse")
	f.StringVar(&o.listen, "listen", "127.0.0.1:5432", "the `address` for clients")
	f.IntVar(&o.nodes, "nodes", max(runtime.GOMAXPROCS(0)/coresPerNode, leastNodes), "compute nodes")
	f.IntVar(&o.distributions, "distributions", 0, "distributions of a new data directory (default 8 for each node)")
	f.Var(&o.memory, "memory", "memory for the cache and for queries, such as 512MiB (default half of what there is)")
	f.StringArrayVar(&o.externalRoots, "external-root", nil, "a `directory` whose files SQL may read and write; repeatable")
	return cmd
}

func (o serveOptions) check() error {
	switch {
	case o.nodes < 1 || o.nodes > store.MaxDistributions:
		return fmt.Errorf("--nodes must be from 1 to %d", store.MaxDistributions)
	case o.distributions < 0 || o.distributions > store.MaxDistributions:
		return fmt.Errorf("--distributions must be from 1 to %d", store.MaxDistributions)
	}
	for _, root := range o.externalRoots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("--external-root %s is not a directory", root)
		}
	}
	return nil
}

func serve(ctx context.Context, o serveOptions, out io.Writer) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	lock, err := lockDirectory(o.data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	// The port comes first: a start that fails must not use up the one showing of the password.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen or MPPD_LISTEN", err)
	}
	log, memory := newLogger(), o.memory.orDefault()
	debug.SetMemoryLimit(memory)
	w, err := control.Open(vfs.Dir(o.data), control.Config{
		Nodes: o.nodes, Distributions: o.distributions, Memory: memory,
		AdminPassword: os.Getenv("MPPD_ADMIN_PASSWORD"), Version: version, Log: log,
	})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	log.Info("ready", zap.Stringer("address", listener.Addr()), zap.String("data", o.data),
		zap.Int("nodes", o.nodes), zap.Int("distributions", w.Distributions()), zap.Stringer("memory", new(byteSize(memory))))
	greet(out, listener.Addr(), w.NewPassword)
	wire.NewServer(w, log).Serve(ctx, listener, drainTime)
	log.Info("stopped")
	return w.Close()
}

func lockDirectory(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another server is using %s", dir)
	}
	return lock, err
}

func newLogger() *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeLevel = zapcore.ISO8601TimeEncoder, zapcore.CapitalLevelEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.Lock(os.Stderr), zap.InfoLevel))
}

func greet(out io.Writer, address net.Addr, newPassword string) {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	command := fmt.Sprintf("psql -h %s -p %s -U %s %s", host, port, control.Admin, control.DefaultDatabase)
	if newPassword != "" {
		command = "PGPASSWORD=" + newPassword + " " + command + "\n\nKeep that password: it is not shown again."
	}
	_, _ = fmt.Fprintf(out, "\nConnect with:\n\n    %s\n\n", command)
}
