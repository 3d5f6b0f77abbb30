package main

import (
	"context"
	"fmt"
	"net"
	"time"

	"mppd/internal/control/membership"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/spf13/cobra"
)

func healthCommand() *cobra.Command {
	var address string
	var isCompute bool
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Exit with 0 if the server is taking connections",
		Long: `Exit with 0 if the server is taking connections, and with 1 if not.

It needs no password and no shell, so it serves as a container's health check.
A server that is still recovering, or running its --init-dir, is not yet healthy.
A compute node is healthy while it is in a cluster, and asking it takes MPPD_CLUSTER_SECRET.`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			check := probe
			if isCompute {
				check = probeCompute
			}
			if err := check(address); err != nil {
				return fmt.Errorf("the server is not ready: %w", err)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "ready")
			return err
		},
	}
	cmd.Flags().StringVar(&address, "listen", defaultAddress, "the `address` that the server was given")
	cmd.Flags().BoolVar(&isCompute, "compute", false, "ask a compute node")
	return cmd
}

const patience = 3 * time.Second

func probeCompute(address string) error {
	identity, err := clusterIdentity()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return membership.Probe(ctx, identity, address)
}

// probe asks a question that comes before any login. An open port alone would
// prove little, as the server takes its port before it opens its data.
func probe(address string) error {
	socket, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	if err := socket.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	frontend := pgproto3.NewFrontend(socket, socket)
	frontend.Send(&pgproto3.GSSEncRequest{})
	if err := frontend.Flush(); err != nil {
		return err
	}
	var answer [1]byte
	if _, err := socket.Read(answer[:]); err != nil {
		return err
	}
	if answer[0] != 'N' {
		return fmt.Errorf("another program answers at %s", address)
	}
	return nil
}
