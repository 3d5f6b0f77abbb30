package vector

import "mppd/internal/data/kernel"

// poisonByte makes integers huge, offsets out of range and text invalid.
const poisonByte = 0xDB

// poison overwrites what was allocated since m, so that any use of it gives a wrong answer or a panic.
func (a *Arena) poison(m Mark) {
	fillBetween(a.slabs, m.bytes, a.top, poisonByte)
	fillBetween(a.vectors.chunks, m.vectors, a.vectors.top, Vector{Len: -1})
	fillBetween(a.columns.chunks, m.columns, a.columns.top, Column{})
	fillBetween(a.selections.chunks, m.selections, a.selections.top, Selection{})
	fillBetween(a.batches.chunks, m.batches, a.batches.top, Batch{Len: -1})
	fillBetween(a.builders.chunks, m.builders, a.builders.top, Builder{v: Vector{Len: -1}})
}

func fillBetween[T any](chunks [][]T, from, to cursor, value T) {
	for i := from.chunk; i <= to.chunk && i < len(chunks); i++ {
		start, end := 0, len(chunks[i])
		if i == from.chunk {
			start = from.used
		}
		if i == to.chunk {
			end = to.used
		}
		if start < end {
			kernel.Fill(chunks[i][start:end], value)
		}
	}
}
