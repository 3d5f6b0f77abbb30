// Command mppd is a data warehouse that speaks the PostgreSQL protocol.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	root := &cobra.Command{
		Use:   "mppd",
		Short: "A parallel data warehouse that runs T-SQL and speaks the PostgreSQL protocol",
		Example: `  mppd demo             start with five million sales to query
  mppd serve            start with an empty warehouse in ./mppd-data
  mppd sql script.sql   run a script on it`,
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate(versionLine())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(serveCommand(), computeCommand(), demoCommand(), sqlCommand(), dumpCommand(), importCommand(),
		checkCommand(), restoreCommand(), resetPasswordCommand(), healthCommand(), versionCommand())
	if err := root.Execute(); err != nil {
		lines := strings.FieldsFunc(err.Error(), func(r rune) bool { return r == '\n' || r == '\t' })
		fmt.Fprintln(os.Stderr, "mppd:", strings.Join(lines, " "))
		os.Exit(1)
	}
}

// readEnvironment sets each flag that was not given from its MPPD_* variable.
// A repeatable flag's variable is a list, like PATH.
func readEnvironment(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		name := "MPPD_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || f.Changed || f.Name == "help" || err != nil {
			return
		}
		if list, repeatable := f.Value.(pflag.SliceValue); repeatable {
			err = list.Replace(filepath.SplitList(value))
		} else {
			err = f.Value.Set(value)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w; see %s --help", name, err, cmd.CommandPath())
		}
	})
	return err
}

// untilSignal returns a context that SIGTERM or Ctrl-C ends. A second signal ends the process at once.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
