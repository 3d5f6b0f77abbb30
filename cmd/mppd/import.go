package main

import (
	"errors"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"mppd/internal/client/importer"
)

type importOptions struct {
	connection
	schemas []string
	jobs    int
	refresh bool
}

func importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import URL",
		Short: "Copy a Synapse, SQL Server or PostgreSQL database into the warehouse",
		Long: `Copy a Synapse, SQL Server or PostgreSQL database into the warehouse.

Each table is kept only once its row count and checksum match the source's. One
that is there already is only compared, so the same command resumes an import
that was stopped. What cannot be brought is listed, with the reason. The exit
status is 1 if a table failed or differs.

The source's password comes from its URL, MPPD_SOURCE_PASSWORD or a prompt. The
flags and the PG* variables name the warehouse, as for mppd sql.`,
		Example: `  mppd import 'sqlserver://loader@example.sql.azuresynapse.net?database=sales'
  mppd import --schema public --refresh postgres://reader@db.example.com/shop`,
		Args:    cobra.ExactArgs(1),
		PreRunE: readEnvironment,
		RunE:    o.run,
	}
	f := cmd.Flags()
	o.addFlags(f)
	_ = f.MarkHidden("dialect") // the source decides it
	f.StringArrayVar(&o.schemas, "schema", nil, "the `name` of a schema to copy; repeatable (default all)")
	f.IntVarP(&o.jobs, "jobs", "j", 4, "the `number` of tables to copy at once")
	f.BoolVar(&o.refresh, "refresh", false, "replace the rows of the tables that are there already")
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, args []string) error {
	if o.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	from, err := sourceURL(args[0])
	if err != nil {
		return err
	}
	connect, err := o.connector(cmd.Context())
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	source, err := importer.Open(ctx, from)
	if err != nil {
		return err
	}
	defer source.Close()
	display := &importer.Display{Report: os.Stdout}
	if isTerminal(os.Stderr) {
		display.Terminal = os.Stderr
	}
	job := importer.Import{Source: source, Connect: connect, Jobs: o.jobs, Refresh: o.refresh, Display: display}
	return job.Run(ctx, o.schemas)
}

func sourceURL(address string) (*url.URL, error) {
	u, err := importer.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if _, isGiven := u.User.Password(); isGiven {
		return u, nil
	}
	password := os.Getenv("MPPD_SOURCE_PASSWORD")
	if password == "" && isTerminal(os.Stdin) {
		password, err = askPassword(u.User.Username() + " at " + u.Hostname())
	}
	if password != "" {
		u.User = url.UserPassword(u.User.Username(), password)
	}
	return u, err
}
