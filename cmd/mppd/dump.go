package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mppd/internal/client/dump"
	"mppd/internal/store/vfs"
)

const dumpScript = "dump.sql"

type dumpOptions struct {
	connection
	schemas []string
	output  string
	rows    bool
}

func dumpCommand() *cobra.Command {
	var o dumpOptions
	cmd := &cobra.Command{
		Use:   "dump",
		Short: "Write a database as T-SQL, and its rows as Parquet",
		Long: `Write a database as T-SQL, and its rows as Parquet.

The script creates every object in an empty database, and holds no password or
secret. It goes to standard output, or to dump.sql in the --output directory.
With --rows, that directory also gets a Parquet file for each table, all of one
moment. To load them, the server must have the directory under an --external-root.

The login needs CONTROL on the database. It connects as for mppd sql.`,
		Example: `  mppd dump > schema.sql
  mppd dump --schema sales --rows --output /srv/files/sales
  mppd sql -d copy -v rows=/srv/files/sales /srv/files/sales/dump.sql`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	f := cmd.Flags()
	o.addFlags(f)
	_ = f.MarkHidden("dialect") // the script sets its own
	f.StringArrayVarP(&o.schemas, "schema", "n", nil, "dump only the schema with this `name`; repeatable")
	f.StringVarP(&o.output, "output", "o", "", "a new or empty `directory` to write to")
	f.BoolVar(&o.rows, "rows", false, "add the rows of the tables")
	return cmd
}

func (o *dumpOptions) run(cmd *cobra.Command, _ []string) error {
	options := dump.Options{Schemas: o.schemas, Messages: cmd.ErrOrStderr()}
	if o.rows && o.output == "" {
		return errors.New("--rows writes files, so it needs --output DIRECTORY")
	}
	if o.rows {
		options.RowsFolder = o.output
	}
	conn, err := o.connect(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(cmd.Context()) }()
	if o.output != "" {
		if err := makeEmptyDirectory(o.output); err != nil {
			return err
		}
	}
	script, err := dump.Database(cmd.Context(), conn, options)
	if err != nil {
		return err
	}
	if o.output == "" {
		_, err = io.WriteString(cmd.OutOrStdout(), script)
		return err
	}
	// The script comes last, so a dump that was cut short cannot pass for a whole one.
	if err := vfs.WriteFile(vfs.Dir(o.output), dumpScript, []byte(script)); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", filepath.Join(o.output, dumpScript))
	return err
}

func makeEmptyDirectory(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new directory with --output", path)
	}
	return err
}
