package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
)

func resetPasswordCommand() *cobra.Command {
	var data, login string
	var storage storageOptions
	cmd := &cobra.Command{
		Use:   "reset-password",
		Short: "Give a login a new password, while the server is stopped",
		Long: `Give a login a new password, and enable it, while the server is stopped.

The password is MPPD_NEW_PASSWORD or, without that, a random one that is shown once.
With --storage, a server that is running there is fenced, and stops.`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reset := func(folder vfs.FS, at *store.Shared) error {
				return resetPassword(folder, at, login, os.Getenv("MPPD_NEW_PASSWORD"), cmd.OutOrStdout())
			}
			if storage.url == "" {
				return inStoppedWarehouse(data, func() error { return reset(vfs.Dir(data), nil) })
			}
			return storage.use(cmd.Context(), func(at store.Shared) error {
				if err := at.MustExist(cmd.Context()); err != nil {
					return err
				}
				return reset(at.Scratch, &at)
			})
		},
	}
	cmd.Flags().StringVar(&data, "data", "mppd-data", "the `directory` that holds the warehouse")
	cmd.Flags().StringVar(&login, "login", control.Admin, "the login's `name`")
	storage.addURLFlag(cmd.Flags())
	return cmd
}

func inStoppedWarehouse(data string, run func() error) error {
	if names, err := vfs.Dir(data).List(); err != nil || !store.Exists(names) {
		return fmt.Errorf("there is no warehouse in %s; name its directory with --data", data)
	}
	lock, err := lockDirectory(data)
	if err != nil {
		return err
	}
	return errors.Join(run(), lock.Unlock())
}

func resetPassword(folder vfs.FS, at *store.Shared, login, given string, out io.Writer) error {
	w, err := control.Open(folder, control.Config{Nodes: 1, Storage: at, Memory: new(byteSize).orDefault(), Log: zap.NewNop()})
	if err != nil {
		return err
	}
	password := cmp.Or(given, rand.Text())
	if err := errors.Join(w.ResetPassword(login, password), w.Close()); err != nil {
		return err
	}
	if given == "" {
		_, err = fmt.Fprintf(out, "The password of %s is now %s\n", login, password)
	} else {
		_, err = fmt.Fprintf(out, "The password of %s has been changed.\n", login)
	}
	return err
}
