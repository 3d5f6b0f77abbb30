package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"mppd/internal/client"
	"mppd/internal/client/deploy"
	"mppd/internal/client/script"
	"mppd/internal/sql/dialect"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// deploys reports whether the arguments are to be ordered by their dependencies, and not run as they come.
func (o *sqlOptions) deploys(paths []string) (bool, error) {
	switch {
	case !slices.ContainsFunc(paths, isFolder) && o.dryRun:
		return false, errors.New("--dry-run needs a folder to deploy")
	case !slices.ContainsFunc(paths, isFolder):
		return false, nil
	case len(o.commands) > 0 || slices.Contains(paths, "-"):
		return false, errors.New("a folder is deployed by itself; run --command or standard input afterwards")
	case o.keepGoing:
		return false, errors.New("a folder is deployed whole or not at all; to see every error, use --dry-run in place of --keep-going")
	}
	return true, nil
}

func (o *sqlOptions) deploy(ctx context.Context, c *client.Client, reader *script.Reader, paths []string) error {
	var files []string
	for _, path := range paths {
		if !isFolder(path) {
			files = append(files, path)
			continue
		}
		found, err := deploy.Files(path)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	var d deploy.Deployment
	d.Dialect, _ = dialect.Lookup(c.Conn.ParameterStatus("dialect"))
	if err := d.Read(reader, files); err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	c.Results = io.Discard
	if !o.dryRun {
		if err := d.Run(ctx, c); err != nil {
			return err
		}
		_, err := fmt.Printf("Deployed %d statements from %d files.\n", d.Statements(), len(files))
		return err
	}
	failures, err := d.DryRun(ctx, c)
	switch {
	case err != nil:
		return err
	case failures > 0:
		return fmt.Errorf("%d of %d statements would fail; nothing was kept", failures, d.Statements())
	}
	_, err = fmt.Printf("All %d statements would run. Nothing was kept.\n", d.Statements())
	return err
}
