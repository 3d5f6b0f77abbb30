package main

import (
	"context"
	"errors"
	"net"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"mppd/internal/compute/scheduling"
	"mppd/internal/control"
	"mppd/internal/control/membership"
)

type computeOptions struct {
	nodeOptions
	join, listen string
	drainTime    time.Duration
}

func computeCommand() *cobra.Command {
	var o computeOptions
	cmd := &cobra.Command{
		Use:   "compute",
		Short: "Run a compute node of a cluster",
		Long: `Run a compute node of a cluster.

It joins a server that was started with --storage and --cluster-listen, and keeps
only a cache. Both need the same MPPD_CLUSTER_SECRET. It waits for the server if
that is not there. SIGTERM lets the statements that are using it finish.`,
		Example: `  mppd compute --join control:5433 --listen 0.0.0.0:5434 --data /var/cache/mppd`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	f := cmd.Flags()
	f.StringVar(&o.join, "join", "", "the server's --cluster-listen `address`")
	f.StringVar(&o.listen, "listen", "127.0.0.1:0", "the `address` for the other nodes")
	f.StringVar(&o.data, "data", "mppd-compute", "the `directory` for the cache and for spill")
	f.DurationVar(&o.drainTime, "drain-time", 5*time.Minute, "how long to wait for running statements after SIGTERM")
	o.addFlags(f)
	return cmd
}

func (o computeOptions) run(ctx context.Context) (err error) {
	if _, _, err := net.SplitHostPort(o.join); err != nil {
		return errors.New("--join must be the HOST:PORT that the server has as --cluster-listen")
	}
	if err := o.check(); err != nil {
		return err
	}
	identity, err := clusterIdentity()
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	lock, err := lockDirectory(o.data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	listener, err := listen(ctx, o.listen, "--listen or MPPD_LISTEN")
	if err != nil {
		return err
	}
	node := control.Compute{Config: o.config(), Data: o.data, DiskCache: int64(o.diskCache)}
	debug.SetMemoryLimit(node.Memory)
	if poller, err := scheduling.NewPoller(); err == nil {
		node.Poller = poller
		runtime.GOMAXPROCS(node.Processors) // so that Go keeps that many, even if a container's limit changes
		defer poller.Close()
	} else {
		node.Log.Debug("a spare thread will poll the network", zap.Error(err))
		spareProcessor()
	}
	go scheduling.QuietMonitor(ctx)
	guest := membership.Guest{Identity: identity, Listener: listener, Control: o.join, DrainTime: o.drainTime, Log: node.Log}
	if err := guest.Run(ctx, node.Open); err != nil {
		return err
	}
	node.Log.Info("stopped")
	return nil
}
