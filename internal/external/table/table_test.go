package table_test

import (
	"strings"
	"testing"
	"time"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/test/filetest"
	"mppd/test/model"
	"mppd/test/plantest"
)

func TestValuesOfMetadata(t *testing.T) {
	for _, c := range []struct {
		t          types.Type
		text, want string
	}{
		{types.Decimal(9, 2), "-1.5", "-1.50"},
		{types.Date, "2024-02-29", "2024-02-29"},
		{types.Text, " a ", " a "},
		{types.DateTime2, "1970-01-01 00:00:00.123456", "1970-01-01 00:00:00.123456"},
		{types.DateTime2, "2024-03-01T01:30:00+02:00", "2024-02-29 23:30:00"},
		{types.Int, "2147483648", "error 22003"},
		{types.Int, "x", "error 22P02"},
	} {
		plantest.Expect(t, func(text string) (string, error) {
			value, err := table.ParseValue(model.Arena(t), c.t, text)
			return convert.DisplayValue(value, c.t), err
		}, map[string]string{c.text: c.want})
	}
}

func TestTimestampAsOf(t *testing.T) {
	plantest.Expect(t, func(text string) (string, error) {
		moment, err := table.Time(schema.AsOf{Timestamp: text})
		return moment.UTC().Format(time.RFC3339Nano), err
	}, map[string]string{
		"2024-03-01":                   "2024-03-01T00:00:00Z",
		"1970-01-01 00:59:59.5 +01:00": "1969-12-31T23:59:59.5Z",
		"2024-02-30":                   "error 22007",
	})
}

// folderOf returns the folder of a table whose files each hold their own name.
func folderOf(t *testing.T, names ...string) *table.Folder {
	files := map[string]string{}
	for _, name := range names {
		files[name] = name
	}
	reader, root := filetest.Reader(t, files)
	where := plan.Location{URL: root}
	place, err := reader.Places.Open(t.Context(), where)
	if err != nil {
		t.Fatal(err)
	}
	source := reader.Source(t.Context(), &plan.Files{Locations: []plan.Location{where}})
	folder := table.OpenFolder(t.Context(), place, source)
	t.Cleanup(func() {
		folder.Close()
		source.Close()
		_ = place.Close() // it was only read
	})
	return folder
}

func TestAFolderListsOnlyItsOwnVisibleFiles(t *testing.T) {
	folder := folderOf(t, "_log/1", "_log/2", "_log/.1.crc", "_log/deeper/3", "_log2/4")
	plantest.Expect(t, func(name string) (string, error) {
		entries, err := folder.List(name)
		if err != nil {
			return "", err
		}
		contents, err := table.ReadEach(folder, entries, func(_ int, data []byte) (string, error) { return string(data), nil })
		return strings.Join(contents, " "), err
	}, map[string]string{"_log": "_log/1 _log/2", "missing": ""})
}

func TestMetadataMayNameOnlyFilesOfItsOwnContainer(t *testing.T) {
	plantest.Expect(t, folderOf(t).Resolve, map[string]string{
		"/lake/f":        "/lake/f",
		"file:/lake/f":   "/lake/f",
		"file:///lake/f": "/lake/f",
		"s3://bucket/f":  "error 0A000",
	})
}
