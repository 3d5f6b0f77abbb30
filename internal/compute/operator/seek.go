package operator

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// A seek is a plan.Seek with the values of this run.
type seek struct {
	index *schema.Index
	key   []segment.Sought
}

func (pl *Pipeline) seeks(n *plan.Scan) []seek {
	seeks := make([]seek, len(n.Access.Seeks))
	for i := range seeks {
		planned := &n.Access.Seeks[i]
		seeks[i] = seek{&planned.Index, make([]segment.Sought, len(planned.Keys))}
		for k, r := range planned.Keys {
			seeks[i].key[k] = segment.Sought{Type: r.Type, Descending: planned.Index.Keys[k].Descending, Values: r.Values(pl.Value)}
		}
	}
	return seeks
}

// candidates returns the live rows of a segment that its indexes do not rule out, or nil if there are none.
//
// Searching tells exactly how many rows an index would fetch, so whether it
// beats filtering is decided here, for each segment, and not from an estimate.
func (s *tableScan) candidates(part describedPart) (mask kernel.Mask, err error) {
	const rowsPerFetch = 32 // filtered in the time that one is fetched by its number
	for _, sk := range s.seeks {
		x := part.Index(sk.index.Keys, sk.index.Kind != schema.Nonclustered)
		if x == nil || len(sk.key[0].Values) > part.Rows/rowsPerFetch {
			continue
		}
		count, err := s.search(part, x, sk.key)
		switch {
		case err != nil || count == 0:
			return nil, err
		case x.Sparse && count < part.Rows:
			mask = s.pagesFound(part)
		case count*rowsPerFetch <= part.Rows:
			if mask, err = s.rowsFound(part, x); err != nil {
				return nil, err
			}
		default:
			continue
		}
		if part.Deleted != nil {
			mask.AndNot(part.Deleted)
		}
		return mask, nil
	}
	return part.LiveRows(s.Scratch), nil
}

// search leaves in s.found the entries that match or, for a sparse index, the pages that may. It counts their rows.
func (s *tableScan) search(part describedPart, x *segment.Index, key []segment.Sought) (rows int, err error) {
	for k := range key {
		if key[k].Column, err = s.step.Cache.IndexColumn(s.Scratch, part.Segment, x, k); err != nil {
			return 0, err
		}
	}
	s.found = segment.Search(s.found[:0], key, segment.Span{To: x.Entries(part.Rows)})
	for i := range s.found {
		span := &s.found[i]
		if x.Sparse { // the page before the first match may end with some
			span.From, span.To = max(span.From-1, 0)*segment.PageRows, min(span.To*segment.PageRows, part.Rows)
		}
		rows += span.To - span.From
	}
	return rows, nil
}

func (s *tableScan) pagesFound(part describedPart) kernel.Mask {
	mask := s.Scratch.NoRows(part.Rows)
	for _, span := range s.found {
		if span.From < span.To {
			mask.Slice(span.From, span.To).Fill(span.To - span.From)
		}
	}
	return mask
}

func (s *tableScan) rowsFound(part describedPart, x *segment.Index) (kernel.Mask, error) {
	numbers, err := s.step.Cache.IndexColumn(s.Scratch, part.Segment, x, len(x.Keys))
	if err != nil {
		return nil, err
	}
	mask, rows := s.Scratch.NoRows(part.Rows), numbers.Integers()
	for _, span := range s.found {
		for i := span.From; i < span.To; i++ {
			mask.Set(int(rows.At(i)))
		}
	}
	return mask, nil
}

// fewPages lists the pages that have rows in mask, if reading just those beats reading the segment whole.
func (s *tableScan) fewPages(part describedPart, mask kernel.Mask) (pages []int32, few bool) {
	const share, wordsPerPage = 4, segment.PageRows / 64
	pages = vector.Make[int32](s.Scratch, len(part.Pages)/share)[:0]
	for i := 0; i < len(mask); i++ {
		if mask[i] == 0 {
			continue
		} else if len(pages) == cap(pages) {
			return nil, false
		}
		pages = append(pages, int32(i/wordsPerPage))
		i |= wordsPerPage - 1
	}
	return pages, true
}

func (s *tableScan) readPages(part describedPart, pages []int32, mask kernel.Mask) error {
	mark := s.Scratch.Mark()
	for _, page := range pages {
		from, to := part.PageSpan(int(page))
		wanted := mask.Slice(from, to)
		rows, err := s.loadPage(part, int(page), s.filtered)
		if err == nil {
			err = s.predicate.Refine(rows, wanted)
		}
		if err == nil {
			rows, err = s.loadPage(part, int(page), s.need)
		}
		if err == nil {
			err = s.send(rows, wanted)
		}
		s.Scratch.Rewind(mark)
		if err != nil {
			return err
		}
	}
	return nil
}

// loadPage returns some columns of one page of a row segment.
func (s *tableScan) loadPage(part describedPart, page int, columns []*expr.Column) (*vector.Batch, error) {
	stored, err := s.step.Cache.Page(s.Scratch, part.Segment, page)
	if err != nil {
		return nil, err
	}
	from, to := part.PageSpan(page)
	rows := s.Scratch.Batch(to-from, len(columns))
	for i, c := range columns {
		if c == s.node.RowID {
			rows.Columns[i] = vector.Column{Vector: part.RowIDs(s.Scratch).Slice(s.Scratch, from, to)}
			continue
		}
		column := &s.node.Table.Columns[slices.Index(s.node.Columns, c)]
		if chunk := part.Position(column.ID); chunk >= 0 {
			rows.Columns[i] = vector.Column{Vector: stored[chunk].Vector}
		} else { // it is newer than the segment
			rows.Columns[i] = vector.Column{Vector: vector.Repeat(s.Scratch, column.Type, types.Null, to-from)}
		}
	}
	return rows, nil
}
