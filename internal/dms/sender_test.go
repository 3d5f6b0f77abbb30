package dms

import (
	"strings"
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
)

func TestSenderToManyPartitionsSpillsWithinItsPool(t *testing.T) {
	const partitions, rows, rounds = 1024, 40, 2
	pool := memory.NewPool(48 << 20)
	e := NewExchange(Space{Memory: pool, TempFile: blob.In(vfs.NewMemory()).TempFile}, []types.Type{types.Text}, partitions)
	defer e.Release()
	a := vector.NewArena(pool)
	defer a.Release()
	text := vector.NewBuilder(a, types.ClassBytes, rows)
	for range rows {
		text.AppendValue(a, types.Text, types.Value{Bytes: strings.Repeat("x", 1000)})
	}
	sender := e.NewSender()
	for i := range rounds * partitions {
		if err := sender.Append(a, i%partitions, a.BatchOf(rows, text.Vector())); err != nil {
			t.Fatal(err)
		}
	}
	if err := sender.Close(a); err != nil {
		t.Fatal(err)
	}
	if got := e.Rows(); got != rounds*partitions*rows {
		t.Errorf("%d rows arrived", got)
	}
}
