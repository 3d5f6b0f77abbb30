package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"mppd/internal/control/membership"
	"mppd/internal/dms/transport"
)

// clusterIdentity returns what this process proves to the others of its cluster.
func clusterIdentity() (*transport.Identity, error) {
	secret := os.Getenv("MPPD_CLUSTER_SECRET")
	if secret == "" {
		return nil, errors.New("set MPPD_CLUSTER_SECRET to one long random text, the same for every node")
	}
	identity, err := transport.NewIdentity(secret, buildName())
	if err != nil {
		return nil, fmt.Errorf("MPPD_CLUSTER_SECRET: %w", err)
	}
	return identity, nil
}

// buildName is the version, with the commit if that is known. The messages between nodes may differ between any two commits.
func buildName() string {
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return fmt.Sprintf("%s (%.7s)", version, setting.Value)
		}
	}
	return version
}

// host returns what takes compute nodes, or nil if the server is to have none.
func (o serveOptions) host(ctx context.Context) (*membership.Host, error) {
	if o.clusterListen == "" {
		return nil, nil
	}
	if o.storage.url == "" {
		return nil, errors.New("--cluster-listen needs a --storage, which the compute nodes share")
	}
	identity, err := clusterIdentity()
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, o.clusterListen, "--cluster-listen")
	if err != nil {
		return nil, err
	}
	return &membership.Host{Identity: identity, Listener: listener, Storage: o.storage.url}, nil
}
