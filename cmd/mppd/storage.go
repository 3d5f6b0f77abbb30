package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"mppd/internal/control"
	"mppd/internal/control/secrets"
	"mppd/internal/store"
	"mppd/internal/store/object"
	"mppd/internal/store/sharedlog"
	"mppd/internal/store/vfs"
)

// storageOptions say where a warehouse is kept, if not in the data directory.
type storageOptions struct {
	url string
}

func (o *storageOptions) addFlags(f *pflag.FlagSet) {
	f.StringVar(&o.url, "storage", "", "the s3://, azblob:// or file:// `URL` that holds the warehouse; --data is then only a cache")
}

// addURLFlag is addFlags for a command that is not a server.
func (o *storageOptions) addURLFlag(f *pflag.FlagSet) {
	f.StringVar(&o.url, "storage", "", "the s3://, azblob:// or file:// `URL` of the warehouse, in place of --data")
}

// open returns the shared storage, or nil if there is none.
func (o storageOptions) open(ctx context.Context, data string, cache byteSize) (*store.Shared, error) {
	if o.url == "" {
		return nil, nil
	}
	if names, _ := vfs.Dir(data).List(); store.Exists(names) {
		return nil, fmt.Errorf("%s holds a warehouse, and with --storage would hold only a cache; choose another directory with --data."+
			" To move that warehouse, back it up and use mppd restore --storage", data)
	}
	bucket, err := object.Open(ctx, o.url)
	if err != nil {
		return nil, err
	}
	return &store.Shared{Bucket: bucket, Scratch: vfs.Scratch(data), CacheBytes: int64(cache)}, nil
}

// use runs a command that is not a server on the shared storage, with a temporary directory.
func (o storageOptions) use(ctx context.Context, run func(at store.Shared) error) error {
	scratch, err := os.MkdirTemp("", "mppd")
	if err != nil {
		return err
	}
	at, err := o.open(ctx, scratch, 0)
	if err == nil {
		err = run(*at)
	}
	return errors.Join(err, os.RemoveAll(scratch))
}

// fill has build make a warehouse in shared storage that has none, all or nothing.
func fill(ctx context.Context, at store.Shared, build func(store.Destination) error) error {
	to, err := store.IntoShared(ctx, at)
	if err != nil {
		return err
	}
	return errors.Join(build(to), to.Close())
}

// uploadAside is buildAside for shared storage. Only the sealing key, if one was made, stays in dir.
func uploadAside(ctx context.Context, at store.Shared, dir string, build func(dir string) error) (err error) {
	aside := filepath.Join(dir, buildingFolder)
	if err := os.Mkdir(aside, 0o700); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(aside)) }()
	if err := build(aside); err != nil {
		return err
	}
	if key, err := vfs.ReadFile(vfs.Dir(aside), secrets.KeyFile); err == nil {
		if err := vfs.WriteFile(vfs.Dir(dir), secrets.KeyFile, key); err != nil {
			return err
		}
	}
	return fill(ctx, at, func(to store.Destination) error { return store.Copy(ctx, vfs.Dir(aside), to) })
}

// sealingKeys returns the keys for credentials' secrets that the environment gives. The
// data directory of shared storage may be lost, so there the cluster's secret serves as one.
func (o storageOptions) sealingKeys() (keys []string, _ error) {
	const leastLength = 16
	if key := os.Getenv("MPPD_SECRETS_KEY"); key != "" {
		if len(key) < leastLength {
			return nil, fmt.Errorf("MPPD_SECRETS_KEY must have at least %d characters", leastLength)
		}
		keys = append(keys, key)
	}
	if secret := os.Getenv("MPPD_CLUSTER_SECRET"); secret != "" && o.url != "" {
		keys = append(keys, secret)
	}
	return keys, nil
}

// untilFenced returns a context that ends, with a cause that says so, when another control node takes over.
func untilFenced(parent context.Context, w *control.Warehouse) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		select {
		case <-w.Fenced():
			cancel(sharedlog.ErrFenced)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
