package deploy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/client/script"
	"mppd/internal/sql/dialect"
)

type files = map[string]string

func write(t *testing.T, project files) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, text := range project {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// order lists the units of a project as they would run, each by the comment that ends it.
func order(t *testing.T, project files) (string, error) {
	paths, err := Files(write(t, project))
	if err != nil {
		return "", err
	}
	d := Deployment{Dialect: dialect.Mixed}
	if err := d.Read(&script.Reader{}, paths); err != nil {
		return "", err
	}
	var labels []string
	for _, u := range d.ordered() {
		_, label, _ := strings.Cut(u.Text, "-- ")
		labels = append(labels, strings.TrimSpace(label)+strings.Repeat("*", len(u.settings)))
	}
	return strings.Join(labels, " "), nil
}

func TestOrder(t *testing.T) {
	for name, test := range map[string]struct {
		project files
		want    string // with a star for each setting of a unit
	}{
		"by kind": {files{
			"a.sql": "GRANT SELECT ON s.t TO r -- grant\nCREATE INDEX x ON s.t (n) -- index",
			"b.sql": "CREATE TABLE s.t (n int) -- table\nGO\nCREATE SCHEMA s -- schema\nGO\nCREATE ROLE r -- role",
		}, "role schema table index grant"},
		"by use": {files{
			"a.sql": "CREATE VIEW a AS SELECT * FROM dbo.B -- a",
			"b.sql": "IF 1 = 1 EXEC ('CREATE VIEW b AS SELECT * FROM c') -- b",
			"c.sql": "CREATE VIEW c AS SELECT 1 AS n -- c",
		}, "c b a"},
		"scripts around the schema": {files{
			"a/Post-Deploy.sql":   "PRINT 1 -- post",
			"post_deploy_log.sql": "CREATE TABLE post_deploy_log (n int) -- log",
			"v.sql":               "CREATE VIEW v AS SELECT 1 AS n -- view",
			"z/PreDeploy.sql":     "PRINT 1 -- pre",
		}, "pre log view post"},
		"a script stays as written": {files{
			"Script.PostDeployment.sql": "INSERT seed VALUES (1) -- fill\nCREATE TABLE t AS SELECT * FROM seed -- copy",
		}, "fill copy"},
		"a drop clears the way": {files{
			"a.sql": "CREATE SCHEMA s -- schema\nGO\nDROP TABLE IF EXISTS s.t -- drop\nCREATE TABLE s.t (n int) -- table",
		}, "drop schema table"},
		"a work table is dropped last": {files{
			"a.sql": "CREATE TABLE work (n int) -- a\nDROP TABLE [dbo].[Work] -- b\nCREATE TABLE dbo.more (n int) -- c\nDROP TABLE more -- d",
		}, "a c b d"},
		"settings end with their file": {files{
			"a.sql": "PRINT 1 -- a\nSET DATEFIRST 1\nPRINT 2 -- b\nSET NOCOUNT ON\nPRINT 3 -- c",
			"b.sql": "PRINT 4 -- d",
		}, "a b* c** d"},
		"variables keep a batch whole": {files{"a.sql": "DECLARE @n int; PRINT @n; CREATE TABLE t (n int) -- all"}, "all"},
		"bad syntax goes first":        {files{"a.sql": "CREATE ROLE r -- role", "b.sql": "CREATE TABEL t -- bad"}, "bad role"},
		"other files are left out": {files{
			"a.SQL": "PRINT 1 -- a", "s/bin/b.sql": "PRINT 1 -- b",
			"bin/x.sql": "x", "obj/x.sql": "x", ".git/x.sql": "x", ".x.sql": "x", "x.txt": "x",
		}, "a b"},
	} {
		if got, err := order(t, test.project); got != test.want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, project := range map[string]files{
		"has no .sql files":    {"a.txt": "PRINT 1"},
		"a.sql:2: a folder is": {"a.sql": "PRINT 1\nCOMMIT"},
		"b.sql:3: a folder is": {"b.sql": "PRINT 1\nGO\nUSE other"},
	} {
		if _, err := order(t, project); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
