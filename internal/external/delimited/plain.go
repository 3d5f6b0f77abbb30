package delimited

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Most lines are plain: they have just the fields that they should, and none needs decoding.
// A run of those is split a column at a time, straight from the list of its marks.

// plainLines finds them in a piece.
type plainLines struct {
	marks []int32     // those not yet passed, or nil if the piece is too long to list them
	stops kernel.Mask // the marks that do not simply end a field
}

func (p *piece) listMarks(a *vector.Arena) {
	if len(p.text) == 0 || len(p.text) > 2*pieceBytes || p.Format.Text.NullValues != nil {
		return
	}
	stops := p.marks
	for i, mark := range stops {
		if p.ends[mark] == endOfField {
			stops[i] = p.text[len(p.text)-1]
		}
	}
	p.plain = plainLines{marks: a.Where(p.marked).Rows, stops: a.Mask(len(p.text))}
	kernel.AnyByte(p.plain.stops, p.text, stops)
}

// splitPlainLines adds to split those that come next, while it has fewer than so many rows.
func (p *piece) splitPlainLines(split *fields, most int) {
	marks, width, firstRow, firstByte := p.plain.marks, len(split.columns), len(split.rows), p.at
	for len(marks) > 0 && int(marks[0]) < p.at {
		marks = marks[1:]
	}
	taken := 0
	for ; !p.atHeader && len(split.rows) < most && taken+width <= len(marks); taken += width {
		last := int(marks[taken+width-1])
		span := rowSpan{line: p.line, start: p.at, end: last + 1}
		if p.ends[p.text[last]] != endOfLine || p.plain.stops.Next(p.at, span.end) != last || p.skipsEmptyRows && p.isEmptyRow(span, width) {
			break
		}
		split.rows, p.at, p.line = append(split.rows, span), span.end, p.line+1
	}
	p.plain.marks = marks[taken:]
	if taken == 0 {
		return
	}
	for i, v := range split.columns {
		starts, ends := v.Starts[firstRow:len(split.rows)], v.Ends[firstRow:len(split.rows)]
		if i == 0 {
			starts[0] = uint32(firstByte)
			cutFields(starts[1:], ends[1:], marks[width-1:], width)
			ends[0] = uint32(marks[0])
		} else {
			cutFields(starts, ends, marks[i-1:], width)
		}
		if i == width-1 {
			dropReturns(p.text, starts, ends)
		}
		markNulls(v.Nulls[firstRow:], p.text, starts, ends, p.null)
	}
}

// cutFields takes for each row the text between a mark and the next, and then moves on by so many marks.
// Inlined, these loops would keep their counters in memory.
//
//go:noinline
func cutFields(starts, ends []uint32, marks []int32, stride int) {
	ends, at := ends[:len(starts)], 0
	for row := range starts {
		pair := (*[2]int32)(marks[at : at+2])
		starts[row], ends[row], at = uint32(pair[0])+1, uint32(pair[1]), at+stride
	}
}

func dropReturns(text []byte, starts, ends []uint32) {
	for row, end := range ends {
		if end > starts[row] && text[end-1] == '\r' {
			ends[row]--
		}
	}
}

//go:noinline
func markNulls(nulls []bool, text []byte, starts, ends []uint32, null string) {
	nulls, ends = nulls[:len(starts)], ends[:len(starts)]
	for row, start := range starts {
		nulls[row] = int(ends[row]-start) == len(null)
	}
	for row := 0; null != "" && row < len(nulls); row++ {
		nulls[row] = nulls[row] && string(text[starts[row]:ends[row]]) == null
	}
}
