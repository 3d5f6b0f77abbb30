package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mppd/internal/control/backup"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
)

type restoreOptions struct {
	from       plan.Location
	data, name string
	list       bool
	storage    storageOptions
}

func restoreCommand() *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore LOCATION",
		Short: "Make a new warehouse from a backup",
		Long: `Make a new data directory, or fill an empty --storage, from a backup, and verify it.

LOCATION is a folder or a URL that BACKUP WAREHOUSE has written to.
For an object store, the secret that goes with --identity is MPPD_SECRET.`,
		Example: `  mppd restore /mnt/backups/nightly --data /var/lib/mppd
  mppd restore /mnt/backups/nightly --storage s3://bucket/warehouse
  MPPD_SECRET=KEY_ID:KEY mppd restore s3://bucket/nightly --identity 'S3 Access Key'`,
		Args:    cobra.ExactArgs(1),
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			o.from.URL, o.from.Secret = args[0], os.Getenv("MPPD_SECRET")
			return o.run(ctx, cmd.OutOrStdout())
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.data, "data", "mppd-data", "the `directory` to make")
	o.storage.addURLFlag(f)
	f.StringVar(&o.name, "backup", "", "the backup's `name` (default the latest)")
	f.BoolVar(&o.list, "list", false, "only list the backups")
	f.StringVar(&o.from.Identity, "identity", "", "the `IDENTITY` of a credential")
	f.StringVar(&o.from.Endpoint, "endpoint", "", "the object store's `URL`, if it is not the cloud's own")
	f.StringVar(&o.from.Region, "region", "", "the `name` of an S3 region")
	return cmd
}

func (o restoreOptions) run(ctx context.Context, out io.Writer) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	places := location.Places{Roots: []string{here, string(filepath.Separator)}, Remote: remoteServices}
	place, err := places.Open(ctx, o.from)
	if err != nil {
		return err
	}
	defer func() { _ = place.Close() }() // it was only read
	names, err := backup.Names(ctx, place)
	if err != nil {
		return err
	}
	message := strings.Join(names, "\n")
	if !o.list {
		name := cmp.Or(o.name, slices.Max(names))
		flag, err := o.restore(ctx, func(to store.Destination) error { return backup.Restore(ctx, place, name, to) })
		if err != nil {
			return err
		}
		message = fmt.Sprintf("Restored and verified %s. Start it with: mppd serve %s", name, flag)
	}
	_, err = fmt.Fprintln(out, message)
	return err
}

// restore has build fill the new warehouse, and returns the flag that names that.
func (o restoreOptions) restore(ctx context.Context, build func(store.Destination) error) (flag string, _ error) {
	if o.storage.url != "" {
		return "--storage '" + o.storage.url + "'", o.storage.use(ctx, func(at store.Shared) error { return fill(ctx, at, build) })
	}
	return "--data " + o.data, makeDirectory(o.data, func(dir string) error { return build(store.IntoDirectory(vfs.Dir(dir))) })
}

// makeDirectory has build fill a data directory that has no warehouse, all or nothing.
func makeDirectory(dir string, build func(dir string) error) (err error) {
	lock, err := lockDirectory(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := settleFirstStart(dir); err != nil {
		return err
	}
	names, err := vfs.Dir(dir).List()
	if err != nil {
		return err
	}
	if store.Exists(names) {
		return fmt.Errorf("%s already has a warehouse; choose a new directory with --data", dir)
	}
	return buildAside(dir, build)
}
