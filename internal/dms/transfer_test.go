package dms

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

var transferred = []types.Type{types.BigInt, types.BigInt, types.Text, types.Text}

func newTestExchange() *Exchange {
	e := NewExchange(Space{Memory: memory.NewPool(1 << 30)}, transferred, 2)
	e.KeepsCodes = true
	return e
}

// sent returns an exchange with narrow and wide integers, and flat and coded text.
func sent(t testing.TB, rows int) *Exchange {
	e := newTestExchange()
	t.Cleanup(e.Release)
	a := vector.NewArena(e.disk.Memory)
	defer a.Release()
	narrow, broad, codes, text := vector.NewInts(a, rows), vector.NewInts(a, rows), vector.NewInts(a, rows), vector.NewBuilder(a, types.ClassBytes, 0)
	for i := range rows {
		narrow.Ints[i], broad.Ints[i], codes.Ints[i] = int64(1000+i%300), math.MaxInt64/int64(i+1), int64(i%3)
		text.AppendValue(a, types.Text, types.Value{Bytes: fmt.Sprint("row ", i), Null: i%5 == 1})
	}
	codes = codes.Recoded(a, vector.NewDictionary(a, text.Vector().Slice(a, 0, 3)))
	sender := e.NewSender()
	for d := range 2 {
		if err := sender.Append(a, d, a.BatchOf(rows, narrow, broad, text.Vector(), codes)); err != nil {
			t.Fatal(err)
		}
	}
	if err := sender.Close(a); err != nil {
		t.Fatal(err)
	}
	return e
}

func valuesOf(e *Exchange) (values []types.Value) {
	for _, chunk := range e.All() {
		for _, column := range chunk.batch.Columns {
			flat := column.Vector.Flat(nil)
			for i := range chunk.Rows {
				values = append(values, flat.Value(i))
			}
		}
	}
	return values
}

func TestTransferKeepsRowsAndSendsADictionaryOnce(t *testing.T) {
	from, to, dictionaries := sent(t, 700), newTestExchange(), 0
	defer to.Release()
	importer := to.NewImporter(func(*vector.Vector) { dictionaries++ })
	defer importer.Release()
	if err := from.Export(kernel.Mask{3}, importer.Import); err != nil || importer.Finish() != nil {
		t.Fatal(err)
	}
	if !slices.Equal(valuesOf(to), valuesOf(from)) {
		t.Error("the rows differ")
	}
	if dictionaries != 1 || to.All()[1].batch.Columns[3].Vector.Dict == nil {
		t.Errorf("%d dictionaries crossed, or the text did not stay coded", dictionaries)
	}
}

func FuzzTransfer(f *testing.F) {
	var chunks [][]byte
	_ = sent(f, 9).Export(kernel.Mask{1}, func(_ int, chunk []byte) error {
		chunks = append(chunks, slices.Clone(chunk))
		return nil
	})
	f.Add(chunks[0], chunks[1])
	f.Add(chunks[0], chunks[1][:len(chunks[1])/2])
	f.Fuzz(func(t *testing.T, dictionary, chunk []byte) {
		to := newTestExchange()
		defer to.Release()
		importer := to.NewImporter(func(*vector.Vector) {})
		defer importer.Release()
		for _, err := range []error{importer.Import(dictionaryChunk, dictionary), importer.Import(0, chunk), importer.Finish()} {
			if err != nil && sqlerr.From(err).Code != sqlerr.DataCorrupted {
				t.Fatal(err)
			}
		}
		valuesOf(to)
	})
}
