package main

import (
	"context"
	"fmt"
	"os"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/object"
	"mppd/internal/store/sharedlog"
	"mppd/internal/store/vfs"

	"github.com/spf13/pflag"
)

// storageOptions say where a warehouse is kept, if not in the data directory.
type storageOptions struct {
	url string
}

func (o *storageOptions) addFlags(f *pflag.FlagSet) {
	f.StringVar(&o.url, "storage", "", "the s3://, azblob:// or file:// `URL` that holds the warehouse; --data is then only a cache")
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
