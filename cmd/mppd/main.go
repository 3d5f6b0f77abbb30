// Command mppd is a data warehouse that speaks the PostgreSQL protocol.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is set by the Makefile.
var version = "devel"

func main() {
	root := &cobra.Command{
		Use:               "mppd",
		Short:             "A parallel data warehouse that runs T-SQL and speaks the PostgreSQL protocol",
		Version:           version,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readEnvironment(cmd.Flags()) },
	}
	root.AddCommand(serveCommand())
	if root.Execute() != nil {
		os.Exit(1)
	}
}

// readEnvironment sets each flag that was not given from its MPPD_* variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "MPPD_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && f.Name != "help" && err == nil {
			if err = f.Value.Set(value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}
