package external_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/external"
	"mppd/internal/external/format"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/test/filetest"
	"mppd/test/model"
	"mppd/test/plantest"
)

func jobOver(t *testing.T, contents map[string]string) (*external.Job, *plan.Files) {
	reader, root := filetest.Reader(t, contents)
	text := schema.TextFormat{FieldTerminator: ",", SkipLines: 1, Detect: schema.Detection{Header: schema.HeaderPresent}}
	files := &plan.Files{Locations: []plan.Location{{URL: root}}, Format: schema.FileFormat{Type: schema.DelimitedText, Text: text}}
	return &external.Job{Reader: reader}, files
}

func TestFoldersBecomeColumns(t *testing.T) {
	// Each case is the paths of some files, and the columns that follow their own.
	plantest.Expect(t, func(paths string) (string, error) {
		contents := map[string]string{}
		for name := range strings.FieldsSeq(paths) {
			contents[name] = "n\n1\n"
		}
		job, files := jobOver(t, contents)
		columns, err := job.Columns(t.Context(), files)
		if err != nil {
			return "", err
		}
		return strings.Join(list.Map(columns[1:], func(c plan.FileColumn) string { return c.Name + " " + c.Type.String() }), ", "), nil
	}, map[string]string{
		"y=2024/d=2024-02-29/f Y=-1/f":         "Y bigint, d date",
		"m=01/f m=12/f":                        "m varchar",
		"d=2023-02-29/f":                       "d varchar",
		"k=1/f k=__HIVE_DEFAULT_PARTITION__/f": "k bigint",
		"a%20b=1/f":                            "a b bigint",
		"N=1/plain/k=1":                        "",
		"_hidden .hidden":                      "error 58P01",
	})
}

func TestFiltersOnFoldersPruneFiles(t *testing.T) {
	job, files := jobOver(t, map[string]string{"y=1/a": "n\n1\n", "y=2/b": "n\n1\n", "y=__HIVE_DEFAULT_PARTITION__/c": "n\n1\n"})
	var err error
	if files.Columns, err = job.Columns(t.Context(), files); err != nil {
		t.Fatal(err)
	}
	var maker expr.ColumnMaker
	columns := list.Map(files.Columns, func(c plan.FileColumn) *expr.Column { return maker.New(c.Name, c.Type) })
	plantest.Expect(t, func(condition string) (string, error) {
		filter, err := plantest.BindExpr(dialect.Mixed, condition, columns...)
		if err != nil {
			return "", err
		}
		scan := &plan.Scan{Files: files, Columns: columns, Filters: filter.Split(expr.OpAnd)}
		input, err := job.Input(t.Context(), scan, &eval.Context{Scratch: model.Arena(t), Lasting: model.Arena(t), Env: &function.Environment{}})
		if err != nil {
			return "", err
		}
		return strings.Join(list.Map(input.Splits, func(s compute.Split) string { return path.Base(s.Path) }), " "), nil
	}, map[string]string{
		"y = 2 AND n = 5":  "b",
		"y <> 2":           "a",
		"y IS NULL":        "c",
		"y = 2 OR n = 5":   "a b c",
		"y > RANDOM() + 5": "a b c",
		"1 / (y - 1) = 1":  "a b c", // the error is for the query to meet
	})
}

func TestNodesShareEachRowGroupOnce(t *testing.T) {
	const groups = 5
	model.Seeds(t, 30, func(t *testing.T, r *rand.Rand) {
		nodes, input := 1+r.IntN(4), &compute.FileInput{Files: &plan.Files{Format: schema.FileFormat{Type: schema.Parquet}}}
		for i := range r.IntN(30) {
			input.Splits = append(input.Splits, compute.Split{Path: fmt.Sprint(i), Size: r.Int64N(16 << 20)})
		}
		readers := map[string][groups]int{}
		for node := range nodes {
			for _, split := range external.Share(input, node, nodes).Splits {
				counts := readers[split.Path]
				for group := split.Share; group < groups; group += max(split.Shares, 1) {
					counts[group]++
				}
				readers[split.Path] = counts
			}
		}
		for _, split := range input.Splits {
			if got := readers[split.Path]; got != [groups]int{1, 1, 1, 1, 1} {
				t.Errorf("the row groups of a file of %d bytes have %v readers among %d nodes", split.Size, got, nodes)
			}
		}
	})
}

func TestAnExportNeedsAnEmptyFolderAndLeavesNothingIfItFails(t *testing.T) {
	job, files := jobOver(t, map[string]string{"full/f": ""})
	root := files.Locations[0]
	layout := format.Layout{Format: schema.FileFormat{Type: schema.Parquet}, Columns: []schema.Column{{Name: "n", Type: types.BigInt}}}
	plantest.Expect(t, func(folder string) (string, error) {
		export, err := job.Export(t.Context(), root.Join(folder), layout)
		if err != nil {
			return "", err
		}
		a := model.Arena(t)
		export.Encode(a, model.Batch(a, []int64{1, 2}))
		err = export.Close(map[string]error{"failed": context.Canceled}[folder])
		left, _ := os.ReadDir(filepath.Join(root.URL, folder))
		return fmt.Sprintf("%d files, %v", len(left), err), nil
	}, map[string]string{"new": "1 files, <nil>", "failed": "0 files, context canceled", "full": "error 58P02", "a*": "error 22023"})
}
