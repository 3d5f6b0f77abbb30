package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mppd/internal/control/catalog"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
)

func checkCommand() *cobra.Command {
	var data string
	var storage storageOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify every checksum of a data directory",
		Long: `Verify every checksum of a data directory, whose server must be stopped, or of a --storage.

It names each damaged file and the tables that have lost rows, and then exits with 1.
It changes no data.`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if storage.url != "" {
				return storage.use(cmd.Context(), func(at store.Shared) error {
					report, err := store.CheckShared(cmd.Context(), at)
					if err != nil {
						return err
					}
					return printReport(report, cmd.OutOrStdout())
				})
			}
			if _, err := os.Stat(data); err != nil {
				return fmt.Errorf("%w; name the data directory with --data", err)
			}
			lock, err := lockDirectory(data)
			if err != nil {
				return err
			}
			return errors.Join(check(cmd.Context(), data, cmd.OutOrStdout()), lock.Unlock())
		},
	}
	cmd.Flags().StringVar(&data, "data", "mppd-data", "the `directory` that holds the warehouse")
	storage.addURLFlag(cmd.Flags())
	return cmd
}

func check(ctx context.Context, dir string, out io.Writer) error {
	report, err := store.Check(ctx, vfs.Dir(dir))
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return printReport(report, out)
}

func printReport(report *store.Report, out io.Writer) error {
	if report.Damage == nil {
		_, err := fmt.Fprintf(out, "No damage in the catalog, or in %d data files with %d segments (%s).\n",
			report.Files, report.Segments, humanize.IBytes(uint64(report.Bytes)))
		return err
	}
	names := catalog.TableNames(report.Snapshot)
	for _, damage := range report.Damage {
		var tables []string
		for _, id := range damage.Tables {
			tables = append(tables, cmp.Or(names[id], "a temporary table"))
		}
		_, _ = fmt.Fprintf(out, "%v\n    unreadable segments: %d, of %s\n", damage.Err, damage.Segments, strings.Join(tables, ", "))
	}
	return fmt.Errorf("damage in %d of %d data files", len(report.Damage), report.Files)
}
