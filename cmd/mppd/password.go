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
	cmd := &cobra.Command{
		Use:   "reset-password",
		Short: "Give a login a new password, while the server is stopped",
		Long: `Give a login a new password, and enable it, while the server is stopped.

The password is MPPD_NEW_PASSWORD or, without that, a random one that is shown once.`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return resetPassword(data, login, os.Getenv("MPPD_NEW_PASSWORD"), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&data, "data", "mppd-data", "the `directory` that holds the warehouse")
	cmd.Flags().StringVar(&login, "login", control.Admin, "the login's `name`")
	return cmd
}

func resetPassword(data, login, given string, out io.Writer) (err error) {
	if names, err := vfs.Dir(data).List(); err != nil || !store.Exists(names) {
		return fmt.Errorf("there is no warehouse in %s; name its directory with --data", data)
	}
	lock, err := lockDirectory(data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	w, err := control.Open(vfs.Dir(data), control.Config{Nodes: 1, Memory: new(byteSize).orDefault(), Log: zap.NewNop()})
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
