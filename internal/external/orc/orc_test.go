package orc

import (
	"bytes"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/formattest"
	"mppd/internal/sql/schema"
)

func TestStatisticsOfTheOriginalWriterAreNotUsed(t *testing.T) {
	var out bytes.Buffer
	column := schema.Column{Name: "n", Type: types.Int}
	w, err := Format{}.NewWriter(&out, format.Layout{Columns: []schema.Column{column}})
	format.Check(err)
	format.Check(w.Write(nil, []*vector.Vector{vector.OfInts(nil, []int64{1, 2})}))
	format.Check(w.Close())
	data := out.Bytes()
	versionAt := bytes.LastIndex(data, encoded{}.size(postscriptWriterVersion, fixedBugs)) + 1
	for version, isUsed := range map[byte]bool{originalWriter: false, fixedBugs: true} {
		data[versionAt] = version
		values, ok := format.ReadFooter(Format{}, formattest.FileOf(data)).Range(0, 0)
		if ok != isUsed || ok && values != (format.Range{Min: 1, Max: 2}) {
			t.Errorf("version %d: the range is %v, %t", version, values, ok)
		}
	}
}
