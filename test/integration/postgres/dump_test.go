//go:build integration

package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestDatabaseSurvivesDumpAndRestore(t *testing.T) {
	server := harness.Start(t, control.Config{})
	admin := server.Connect(t)
	source, err := os.ReadFile("dump.sql")
	harness.Must(t, err)
	for _, name := range []string{"source", "restored", "replayed"} {
		admin.Run("CREATE DATABASE " + name)
	}
	original := server.ConnectTo(t, "source")
	for statement := range strings.SplitSeq(string(source), ";\n") {
		original.Run(statement)
	}
	tool := func(name, database string, args ...string) string {
		url := server.ConnectTo(t, database).Config().ConnString()
		command := exec.CommandContext(t.Context(), program(t, name), append(args, "-d", url)...)
		command.Env = append(os.Environ(), "PGOPTIONS=-c dialect=postgres")
		return succeed(t, command)
	}
	archive, script := filepath.Join(t.TempDir(), "archive"), filepath.Join(t.TempDir(), "script")
	tool("pg_dump", "source", "-Fc", "-f", archive)
	tool("pg_dump", "source", "-f", script)
	tool("pg_restore", "restored", "-e", archive)
	tool("psql", "replayed", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script)

	for _, name := range []string{"restored", "replayed"} {
		copied := server.ConnectTo(t, name)
		const asDumped = "SET dialect = postgres; SET search_path = ''"
		copied.Run(asDumped)
		original.Run(asDumped)
		for _, query := range []string{
			"SELECT * FROM shop.sale ORDER BY id", "SELECT * FROM dbo.shelf ORDER BY place", "SELECT * FROM public.memo ORDER BY id",
			"SELECT * FROM shop.mean", "SELECT * FROM dbo.above", "SELECT * FROM shop.daily ORDER BY day", "SELECT * FROM public.costly ORDER BY id",
			"SELECT sequencename, last_value FROM pg_sequences ORDER BY 1", "SELECT description FROM pg_description ORDER BY 1",
			"SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1", "SELECT indexdef FROM pg_indexes ORDER BY 1",
			"SELECT relname, reloptions FROM pg_class WHERE relkind = 'r' ORDER BY 1",
			"SELECT table_name, column_name, data_type, collation_name, is_nullable FROM information_schema.columns ORDER BY 1, 2",
		} {
			copied.Expect(query, original.Run(query))
		}
		copied.Expect("INSERT INTO public.memo (note) VALUES ('new') RETURNING id, place", "4|10")
		copied.Expect("INSERT INTO shop.sale (code, title, day) VALUES ('x', 'x', '2024-01-01') RETURNING id, qty, paid", "20|1|f")
	}
}
