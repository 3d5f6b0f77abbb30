package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mppd/internal/client/demo"
	"mppd/internal/client/script"
)

func demoCommand() *cobra.Command {
	o := serveOptions{tds: usualTDSAddress, anyTDSPort: true}
	var sales int
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the warehouse with generated sales to query",
		Long: `Run the warehouse with generated sales to query.

The first start fills the database "dw" with a retail star schema. Later starts
keep what is there; delete the data directory to begin again. In all else this
is mppd serve.`,
		Args:    cobra.NoArgs,
		PreRunE: readEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if sales < 1 {
				return errors.New("--sales must be at least 1")
			}
			out := cmd.OutOrStdout()
			o.initialize = func(r *script.Reader) error {
				_, _ = fmt.Fprintf(out, "Generating %s sales.\n", humanize.Comma(int64(sales)))
				return demo.Generate(r, sales)
			}
			o.welcome = "Then try:\n\n" + demo.Queries + "\nFor fresh data and a new password, delete " + o.data + ". "
			return serve(cmd.Context(), o, out)
		},
	}
	o.addFlags(cmd.Flags(), "mppd-demo", "127.0.0.1:0")
	cmd.Flags().IntVar(&sales, "sales", demo.DefaultSales, "rows of the fact table")
	return cmd
}
