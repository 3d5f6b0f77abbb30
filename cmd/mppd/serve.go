package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"mppd/internal/client/script"
	"mppd/internal/compute/scheduling"
	"mppd/internal/control"
	"mppd/internal/store/manifest"
	"mppd/internal/store/sharedlog"
	"mppd/internal/wire/postgres"
	"mppd/internal/wire/server"
)

// drainTime is how long statements and transactions get to finish after SIGTERM.
const drainTime = 8 * time.Second

const defaultAddress = "127.0.0.1:5432"

type serveOptions struct {
	nodeOptions
	listen, tds, http, clusterListen string
	nodes, distributions             int
	tls                              tlsOptions
	storage                          storageOptions
	// initialize gives the scripts of the first start, if it is not nil.
	initialize func(*script.Reader) error
	// anyTDSPort lets another port stand in for the usual one, if that is taken.
	anyTDSPort bool
	// welcome is printed after the way to connect.
	welcome string
}

func serveCommand() *cobra.Command {
	var o serveOptions
	var initDir string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the warehouse",
		Long: `Run the warehouse.

Each flag can also be given as a variable: MPPD_DATA for --data, and so on.
The first start makes the database "dw" and the login "admin". Its password is
MPPD_ADMIN_PASSWORD or, without that, a random one that is shown once.`,
		Example: `  mppd serve --data /var/lib/mppd --listen 0.0.0.0:5432 --memory 16GiB
  mppd serve --external-root ./files --init-dir ./schema`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if initDir != "" {
				o.initialize = scriptsIn(initDir)
			}
			return serve(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	o.addFlags(cmd.Flags(), "mppd-data", "")
	cmd.Flags().StringVar(&initDir, "init-dir", "", "a `directory` of .sql files to run on the first start, in order of name")
	return cmd
}

func (o *serveOptions) addFlags(f *pflag.FlagSet, data, http string) {
	const coresPerNode, leastNodes = 8, 2
	f.StringVar(&o.data, "data", data, "the `directory` that holds the warehouse")
	o.storage.addFlags(f)
	o.tls.addFlags(f)
	f.StringVar(&o.listen, "listen", defaultAddress, "the `address` for clients")
	f.StringVar(&o.tds, "tds", o.tds, "the `address` for SQL Server's clients, usually on port 1433; empty for none")
	f.StringVar(&o.http, "http", http, "the `address` for the web console, /metrics and /healthz; empty for none")
	f.IntVar(&o.nodes, "nodes", max(runtime.GOMAXPROCS(0)/coresPerNode, leastNodes), "compute nodes")
	f.IntVar(&o.distributions, "distributions", 0, "distributions of a new warehouse (default 8 for each node, or 60 with --storage)")
	f.StringVar(&o.clusterListen, "cluster-listen", "", "the `address` for compute nodes to join, which needs --storage; empty for none")
	o.nodeOptions.addFlags(f)
}

func (o serveOptions) check() error {
	switch {
	case o.nodes < 1 || o.nodes > manifest.MaxDistributions:
		return fmt.Errorf("--nodes must be from 1 to %d", manifest.MaxDistributions)
	case o.distributions < 0 || o.distributions > manifest.MaxDistributions:
		return fmt.Errorf("--distributions must be from 1 to %d", manifest.MaxDistributions)
	}
	return o.nodeOptions.check()
}

func serve(ctx context.Context, o serveOptions, out io.Writer) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	lock, err := lockDirectory(o.data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	// The port comes first: a start that fails must not use up the one showing of the password.
	listener, err := listen(ctx, o.listen, "--listen or MPPD_LISTEN")
	if err != nil {
		return err
	}
	encryption, err := o.tls.encryption(o.data, listener.Addr())
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	web, err := o.listenHTTP(ctx)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	sqlServer, err := o.listenTDS(ctx)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	config := o.config()
	config.Nodes, config.Distributions, config.AdminPassword = o.nodes, o.distributions, os.Getenv("MPPD_ADMIN_PASSWORD")
	if config.Host, err = o.host(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	log := config.Log
	debug.SetMemoryLimit(config.Memory)
	w, err := o.open(ctx, config)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	spareProcessor()
	go scheduling.QuietMonitor(ctx)
	log.Info("ready", zap.Stringer("address", listener.Addr()), zap.String("data", o.data),
		zap.Int("nodes", o.nodes), zap.Int("distributions", w.Distributions()), zap.Stringer("memory", new(byteSize(config.Memory))))
	greet(out, listener.Addr(), w.NewPassword, sqlServer.greeting()+web.start(ctx, w, listener.Addr(), log)+o.welcome)
	ctx, release := untilFenced(ctx, w)
	defer release()
	server.New(log).Serve(ctx, drainTime, append(sqlServer.ports(w), server.Port{Listener: listener, Protocol: postgres.New(w, encryption)})...)
	log.Info("stopped")
	if cause := context.Cause(ctx); errors.Is(cause, sharedlog.ErrFenced) {
		return errors.Join(cause, w.Close())
	}
	return w.Close()
}

func newLogger() *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeLevel = zapcore.ISO8601TimeEncoder, zapcore.CapitalLevelEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.Lock(os.Stderr), zap.InfoLevel))
}

func greet(out io.Writer, address net.Addr, newPassword, welcome string) {
	host, port := reachable(address)
	command := fmt.Sprintf("psql -h %s -p %s -U %s %s", host, port, control.Admin, control.DefaultDatabase)
	if newPassword != "" {
		command = "PGPASSWORD=" + newPassword + " " + command + "\n\nKeep that password: it is not shown again."
	}
	_, _ = fmt.Fprintf(out, "\nConnect with:\n\n    %s\n\n%sCtrl-C stops the server.\n\n", command, welcome)
}
