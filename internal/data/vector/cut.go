package vector

import "mppd/internal/data/types"

// Cut passes the rows of b to emit in batches of one row, or of at most so many bytes of text.
//
// A batch can stand for far more text than it holds, since many rows may point to one value.
// So whatever copies rows of long text takes them through Cut.
func (b *Batch) Cut(a *Arena, bytes int, emit func(*Batch) error) error {
	if b.Len == 1 || b.mostText(a, bytes) <= bytes {
		return emit(b)
	}
	sizes := Zeroed[int](a, b.Len)
	for i, c := range b.Columns {
		if c.Vector.Class == types.ClassBytes {
			v := b.Flat(a, i)
			for row, start := range v.Starts {
				sizes[row] += int(v.Ends[row] - start)
			}
		}
	}
	for from, mark := 0, a.Mark(); from < b.Len; a.Rewind(mark) {
		to := from + 1
		for total := sizes[from]; to < b.Len && total+sizes[to] <= bytes; to++ {
			total += sizes[to]
		}
		if err := emit(b.Slice(a, from, to)); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// mostText returns a bound on the text in the rows. It looks at each row only where a quicker bound is not small enough.
func (b *Batch) mostText(a *Arena, enough int) (size int) {
	share := enough / max(len(b.Columns), 1)
	for i, c := range b.Columns {
		switch v := c.Vector; {
		case v.Class != types.ClassBytes:
		case v.Dict != nil && v.Dict.longest > 0 && int(v.Dict.longest)*b.Len <= share:
			size += int(v.Dict.longest) * b.Len
		case v.Dict == nil && v.IsContiguous() && (c.Selection == nil || c.Selection.Mask != nil) && int(v.Ends[v.Len-1]-v.Starts[0]) <= share:
			size += int(v.Ends[v.Len-1] - v.Starts[0])
		default:
			size += b.Flat(a, i).TextSize()
		}
	}
	return size
}
