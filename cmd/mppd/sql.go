package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mppd/internal/client"
	"mppd/internal/client/render"
	"mppd/internal/client/script"
)

type sqlOptions struct {
	connection
	commands, variables          []string
	format                       string
	verbatim, keepGoing, literal bool
}

func sqlCommand() *cobra.Command {
	var o sqlOptions
	cmd := &cobra.Command{
		Use:   "sql [FILE|FOLDER...]",
		Short: "Run T-SQL scripts, batch by batch",
		Long: `Run T-SQL scripts, batch by batch.

The files run in order in one session, and then each --command. With neither, or
for the file "-", the script is standard input. A line that holds only GO ends a
batch. $(name), :setvar, :r and :on error work as in sqlcmd. The first error
ends the run, and the exit status is then 1.

A folder is deployed: the statements of all its .sql files run in the order of
their dependencies, as one transaction.

The password comes from PGPASSWORD, ~/.pgpass or a prompt. The other PG*
variables, such as PGHOST and PGSSLMODE, mean what they do for psql.`,
		Example: `  mppd sql -v schema=staging tables.sql load.sql
  mppd sql --dry-run ./warehouse
  mppd sql --format csv -c 'SELECT TOP 10 * FROM sales' > sales.csv
  mppd sql -c 'COPY sales FROM STDIN (FORMAT csv, HEADER)' < sales.csv`,
		RunE: o.run,
	}
	f := cmd.Flags()
	o.addFlags(f)
	f.StringArrayVarP(&o.commands, "command", "c", nil, "`SQL` to run; repeatable")
	f.StringArrayVarP(&o.variables, "var", "v", nil, "a `name=value` for $(name); repeatable")
	f.BoolVarP(&o.literal, "no-variables", "x", false, "leave $(name) as it is")
	f.BoolVar(&o.keepGoing, "keep-going", false, "go on to the next batch after an error")
	f.BoolVar(&o.dryRun, "dry-run", false, "report each statement of a folder that would fail, and keep nothing")
	f.StringVar(&o.format, "format", "table", "print results as a table, csv or json")
	f.BoolVar(&o.verbatim, "verbatim", false, "in CSV, put no ' before text that a spreadsheet would run as a formula")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"table", "csv", "json"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *sqlOptions) run(cmd *cobra.Command, files []string) (err error) {
	if len(files)+len(o.commands) == 0 {
		files = []string{"-"}
		o.keepGoing = o.keepGoing || isTerminal(os.Stdin) // a typing mistake should not end the session
	}
	deploys, err := o.deploys(files)
	if err != nil {
		return err
	}
	reader := &script.Reader{KeepGoing: o.keepGoing, Literal: o.literal}
	for _, variable := range o.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return fmt.Errorf("--var %s has no value; write --var %[1]s=VALUE", variable)
		}
		reader.Set(name, value)
	}
	c, err := o.newClient(files)
	if err != nil {
		return err
	}
	if c.Conn, err = o.connect(cmd.Context()); err != nil {
		return err
	}
	defer func() { _ = c.Conn.Close(cmd.Context()) }()
	if deploys {
		return o.deploy(cmd.Context(), c, reader, files)
	}
	reader.Run = func(batch script.Batch) error {
		// Only while a batch runs: between them there is nothing to cancel, and a signal just ends the process.
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		return c.Run(ctx, batch)
	}
	if err := o.read(reader, files); err != nil {
		return err
	}
	if err := c.Finish(); err != nil || c.Failures == 0 {
		return err
	}
	return fmt.Errorf("%d of the batches failed", c.Failures)
}

func (o *sqlOptions) newClient(files []string) (*client.Client, error) {
	formats := map[string]render.Format{"table": &render.Table{}, "csv": &render.CSV{Verbatim: o.verbatim}, "json": &render.JSON{}}
	c := &client.Client{Format: formats[strings.ToLower(o.format)], Results: os.Stdout, Messages: os.Stderr, CopyInput: os.Stdin}
	if c.Format == nil {
		return nil, fmt.Errorf("there is no format %q; --format takes table, csv or json", o.format)
	}
	for _, file := range files { // a mistyped last name must not leave the job half done
		if file == "-" {
			c.CopyInput = nil
		} else if _, err := os.Stat(file); err != nil {
			return nil, err
		}
	}
	if isTerminal(os.Stdin) {
		c.CopyInput = nil
	}
	if isTerminal(os.Stderr) {
		c.Progress = &client.Progress{Terminal: os.Stderr}
		c.Messages = c.Progress.Share(os.Stderr)
		if isTerminal(os.Stdout) {
			c.Results = c.Progress.Share(os.Stdout)
		}
	}
	return c, nil
}

func (o *sqlOptions) read(reader *script.Reader, files []string) (err error) {
	for _, file := range files {
		if file == "-" {
			err = reader.Read("stdin", standardInput())
		} else {
			err = reader.ReadFile(file)
		}
		if err != nil {
			return err
		}
	}
	for _, command := range o.commands {
		if err := reader.Read("command", strings.NewReader(command)); err != nil {
			return err
		}
	}
	return nil
}

func standardInput() io.Reader {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Type SQL, and then GO on a line of its own. Ctrl-D ends.")
	}
	return os.Stdin
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
