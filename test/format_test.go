package test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/object/objecttest"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

var rewriteFormat = flag.Bool("rewrite-format", false, "rewrite the sample data directory of the current format version")

const answerMark = "\n----\n"

// paragraphs returns the parts of a file that have blank lines between them.
func paragraphs(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	harness.Must(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n\n")
}

func startOnCopy(t *testing.T, sample string) *harness.Server {
	dir := t.TempDir()
	harness.Must(t, os.CopyFS(dir, os.DirFS(sample)))
	report, err := store.Check(t.Context(), vfs.Dir(dir))
	harness.Must(t, err)
	if report.Damage != nil {
		t.Fatal(report.Damage)
	}
	return harness.StartIn(t, vfs.Dir(dir), control.Config{})
}

// TestFormatSamples opens a data directory of each format version. docs/format.md says when one may be rewritten.
func TestFormatSamples(t *testing.T) {
	t.Parallel()
	if *rewriteFormat {
		writeSample(t, fmt.Sprint("format/v", store.FormatVersion))
	}
	for version := 1; version <= store.FormatVersion; version++ {
		sample := fmt.Sprint("format/v", version)
		expectAnswers(t, startOnCopy(t, sample).Connect(t), sample)
	}
}

func expectAnswers(t *testing.T, c harness.Conn, sample string) {
	t.Helper()
	for _, record := range paragraphs(t, filepath.Join(sample, "answers.txt")) {
		question, answer, _ := strings.Cut(record, answerMark)
		c.Expect(question, answer)
	}
}

// TestFormat1 opens what the release of format 1 left when it was killed with a load in flight, and a backup that it made.
func TestFormat1(t *testing.T) {
	t.Parallel()
	expectWhole := func(server *harness.Server) {
		const question = "SELECT COUNT(*), SUM(id), COUNT(DISTINCT g) FROM t"
		c := server.Connect(t)
		c.Expect(question, "1401|1120700|1401")
		c.Run("RESTORE DATABASE earlier FROM dw AT RESTORE POINT p")
		server.ConnectTo(t, "earlier").Expect(question, "1500|1125750|1500")
	}
	expectWhole(startOnCopy(t, "format/v1-killed"))

	v := vault{t, t.TempDir()}
	harness.Must(t, os.CopyFS(filepath.Join(v.root, "b"), os.DirFS("format/v1-backup")))
	manifests, err := filepath.Glob(filepath.Join(v.root, "b", "*"+location.BackupSuffix))
	harness.Must(t, err)
	name := strings.TrimSuffix(filepath.Base(manifests[0]), location.BackupSuffix)
	disk, err := v.restore(name)
	harness.Must(t, err)
	server := harness.StartIn(t, disk, v.config())
	v.expectBackup(server.Connect(t), "1|0")
	server.Stop()
	expectWhole(harness.StartIn(t, disk, v.config()))

	link := new(objecttest.Memory).Link()
	to, err := store.IntoShared(t.Context(), store.Shared{Bucket: link.Bucket, Scratch: vfs.NewMemory()})
	harness.Must(t, err)
	harness.Must(t, errors.Join(v.restoreInto(name, to), to.Close()))
	startShared(t, link, control.Config{}).Stop()
	expectWhole(startShared(t, link, control.Config{}))
}

// writeSample takes its answers from a second server, which runs the same scripts and never restarts.
func writeSample(t *testing.T, sample string) {
	disk, witness := vfs.NewMemory(), harness.Start(t, control.Config{Distributions: 2}).Connect(t)
	for _, script := range []string{"format/checkpoint.sql", "format/log.sql"} {
		server := harness.StartIn(t, disk, control.Config{Distributions: 2})
		c := server.Connect(t)
		for _, batch := range paragraphs(t, script) {
			c.Run(batch)
			witness.Run(batch)
		}
		server.Stop()
	}
	expectEveryKind(t, disk)
	var answers []string
	for _, question := range paragraphs(t, "format/questions.sql") {
		answers = append(answers, question+answerMark+witness.Run(question))
	}
	harness.Must(t, os.RemoveAll(sample))
	harness.Must(t, os.Mkdir(sample, 0o777))
	harness.Must(t, os.WriteFile(filepath.Join(sample, "answers.txt"), []byte(strings.Join(answers, "\n\n")+"\n"), 0o666))
	names, err := disk.List()
	harness.Must(t, err)
	for _, name := range names {
		if name == "reserve" { // it holds nothing, and start-up makes it again
			continue
		}
		data, err := vfs.ReadFile(disk, name)
		harness.Must(t, err)
		if strings.HasSuffix(name, ".log") {
			const someZeros = 64
			data = data[:min(len(bytes.TrimRight(data, "\x00"))+someZeros, len(data))]
		}
		harness.Must(t, os.WriteFile(filepath.Join(sample, name), data, 0o666))
	}
}

func expectEveryKind(t *testing.T, folder vfs.FS) {
	report, err := store.Check(t.Context(), folder)
	harness.Must(t, err)
	for _, kind := range reflect.VisibleFields(reflect.TypeFor[schema.Entry]()) {
		found := false
		for _, entry := range report.Snapshot.Entries("") {
			found = found || !reflect.ValueOf(*entry).FieldByIndex(kind.Index).IsZero()
		}
		if !found {
			t.Errorf("the scripts in test/format make no %s", kind.Name)
		}
	}
}
