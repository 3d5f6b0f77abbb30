package dump

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mppd/internal/client/script"
	"mppd/internal/control/scripting"
)

func TestScriptReadsBackAsItsParts(t *testing.T) {
	var w writer
	for _, p := range []part{
		{dialect: "mixed", script: "CREATE TABLE [$(rows)] (n int);\n"},
		{dialect: "postgres", warning: "view \"a\nGO\nDROP TABLE $(t)\" is left out"},
		{dialect: "mixed", script: "PRINT '\nGO\n:r $(x)\n';\n"},
		{dialect: "postgres", script: "SELECT 1;\n"},
		{dialect: "postgres", kind: scripting.Rows, script: "COPY INTO [$(rows)]\nFROM '$(rows)/1.parquet';\n"},
	} {
		w.add(p)
	}
	want := []string{
		"SET dialect = mixed;\n",
		"CREATE TABLE [$(rows)] (n int);\n",
		"-- view \"a GO DROP TABLE $(t)\" is left out\n\nPRINT '\nGO\n:r $(x)\n';\n",
		"SET dialect = postgres;\n",
		"SELECT 1;\n",
		"COPY INTO [$(rows)]\nFROM 'out/1.parquet';\n",
	}
	var got []string
	reader := script.Reader{Run: func(batch script.Batch) error {
		got = append(got, batch.Text)
		return nil
	}}
	err := reader.Read("dump.sql", strings.NewReader(":setvar rows out\n"+w.String()))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v)\nwant %q", got, err, want)
	}
}

func TestOptionsChooseParts(t *testing.T) {
	sales := []string{"SALES"}
	for _, test := range []struct {
		options Options
		part    part
		want    bool
	}{
		{Options{}, part{}, true},
		{Options{}, part{kind: scripting.Rows, schema: "sales"}, false},
		{Options{Schemas: sales}, part{schema: "sales"}, true},
		{Options{Schemas: sales}, part{schema: "dbo"}, false},
		{Options{Schemas: sales}, part{}, false},
		{Options{Schemas: sales}, part{kind: scripting.Shared}, true},
		{Options{Schemas: sales, RowsFolder: "out"}, part{kind: scripting.Rows, schema: "sales"}, true},
		{Options{Schemas: sales, RowsFolder: "out"}, part{kind: scripting.Rows, schema: "dbo"}, false},
	} {
		if got := test.options.wants(test.part); got != test.want {
			t.Errorf("%+v wants %+v: %t", test.options, test.part, got)
		}
	}
}

func TestExportOverwritesNoFile(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "1.parquet"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"1.parquet", "../elsewhere/1.parquet"} {
		if err := export(t.Context(), nil, part{file: file}, folder); !errors.Is(err, os.ErrExist) {
			t.Errorf("%s gives %v", file, err)
		}
	}
}
