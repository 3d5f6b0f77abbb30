package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
)

// open opens the warehouse. If there is none, it first makes one with the scripts.
func (o serveOptions) open(ctx context.Context, config control.Config) (_ *control.Warehouse, err error) {
	if config.SealingKeys, err = o.storage.sealingKeys(); err != nil {
		return nil, err
	}
	if err := settleFirstStart(o.data); err != nil {
		return nil, err
	}
	folder := vfs.FS(vfs.Dir(o.data))
	if config.Storage, err = o.storage.open(ctx, o.data, o.diskCache); err != nil {
		return nil, err
	} else if config.Storage != nil {
		folder = config.Storage.Scratch
	}
	newPassword, err := o.runFirstScripts(ctx, config)
	if err != nil {
		return nil, err
	}
	w, err := control.Open(folder, config)
	if err == nil && newPassword != "" {
		w.NewPassword = newPassword
	}
	return w, err
}

// runFirstScripts makes a warehouse if there are scripts and it has none, and returns any password that it made up.
func (o serveOptions) runFirstScripts(ctx context.Context, config control.Config) (newPassword string, _ error) {
	if o.initialize == nil {
		return "", nil
	}
	at := config.Storage
	exists, err := warehouseExists(ctx, o.data, at)
	if exists || err != nil {
		return "", err
	}
	if config.AdminPassword == "" {
		newPassword = rand.Text()
		config.AdminPassword = newPassword
	}
	build := func(dir string) error { return initialize(ctx, dir, config, o.initialize) }
	if at == nil {
		err = buildAside(o.data, build)
	} else {
		config.Storage, config.Distributions = nil, cmp.Or(config.Distributions, control.SharedDistributions)
		err = uploadAside(ctx, *at, o.data, build)
	}
	if err != nil {
		return "", fmt.Errorf("%w (nothing is kept, and the next start runs the scripts again)", err)
	}
	return newPassword, nil
}

func warehouseExists(ctx context.Context, data string, at *store.Shared) (bool, error) {
	if at != nil {
		return at.Exists(ctx)
	}
	names, err := vfs.Dir(data).List()
	return store.Exists(names), err
}
