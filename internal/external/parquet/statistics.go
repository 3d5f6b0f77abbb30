package parquet

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	tree "github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// The IDs of the fields of the page index, from parquet.thrift.
const (
	indexNullPages, indexMinima, indexMaxima = 1, 2, 3
	offsetsLocations, locationFirstRow       = 1, 3
)

// Range implements format.Footer.
func (r *reader) Range(group, field int) (format.Range, bool) {
	if !r.hasRanges(field) {
		return format.Range{}, false
	}
	known := r.ranges[field]()[group]
	return known, known != unbounded
}

var unbounded = format.Range{Min: math.MinInt64, Max: math.MaxInt64}

func (r *reader) hasRanges(field int) bool {
	return r.fields[field].isFlat() && r.leaf(r.fields[field].firstLeaf).SortOrder() == tree.SortSIGNED && r.described[field].Type.AlwaysInt()
}

// rangesOf returns that of a leaf in each group.
func (r *reader) rangesOf(leaf int) []format.Range {
	ranges := slices.Repeat([]format.Range{unbounded}, len(r.groups))
	for group := range ranges {
		if s, err := r.chunk(group, leaf).Statistics(); err == nil && s != nil && s.HasMinMax() {
			ranges[group] = r.rangeBetween(leaf, s.EncodeMin(), s.EncodeMax())
		}
	}
	return ranges
}

// rangeBetween gives the meaning of a least and a greatest value in the plain encoding.
func (r *reader) rangeBetween(leaf int, least, greatest []byte) format.Range {
	column := r.leaf(leaf)
	width := (&chunk{column: column}).width()
	if width == 0 || len(least) != width || len(greatest) != width {
		return unbounded
	}
	m, ok := r.meaningOf(column), true
	v := m.converted(nil, fixedWidth(nil, column.PhysicalType(), slices.Concat(least, greatest), 2), func(int, *sqlerr.Error) { ok = false })
	if !ok || v.Class != types.ClassInt || r.mayReorder(m.Type, v.Ints[0]) {
		return unbounded
	}
	return format.Range{Min: v.Ints[0], Max: v.Ints[1]}
}

// Pages implements format.Footer.
func (r *reader) Pages(a *vector.Arena, f *format.File, group, field int) (pages []format.PageRange) {
	if !r.hasRanges(field) {
		return nil
	}
	leaf := r.fields[field].firstLeaf
	index, offsets := r.chunk(group, leaf).GetColumnIndexLocation(), r.chunk(group, leaf).GetOffsetIndexLocation()
	if index == nil || offsets == nil {
		return nil
	}
	open := func(at *metadata.IndexLocation) structs {
		data := f.Bytes(a, at.Offset, int64(at.Length))
		format.Charge(a, parsedGain*len(data))
		return newStructs(bytes.NewReader(data))
	}
	firsts := firstRows(open(offsets))
	onlyNulls, minima, maxima := pageExtremes(open(index))
	isWhole := len(firsts) > 0 && len(onlyNulls) == len(firsts) && len(minima) == len(firsts) && len(maxima) == len(firsts)
	format.Expect(isWhole && firsts[0] == 0 && slices.IsSorted(firsts), "its page index does not parse")
	for i, first := range firsts {
		page := format.PageRange{First: first, Range: unbounded}
		if !onlyNulls[i] {
			page.Range = r.rangeBetween(leaf, minima[i], maxima[i])
		}
		pages = append(pages, page)
	}
	return pages
}

func firstRows(s structs) (firsts []int64) {
	s.each(func(id int16, kind thrift.TType) bool {
		return id == offsetsLocations && s.list(kind, func() {
			s.each(func(id int16, kind thrift.TType) bool {
				if id != locationFirstRow || kind != thrift.I64 {
					return false
				}
				firsts = append(firsts, must(s.ReadI64(context.Background())))
				return true
			})
		})
	})
	return firsts
}

func pageExtremes(s structs) (onlyNulls []bool, minima, maxima [][]byte) {
	ctx := context.Background()
	s.each(func(id int16, kind thrift.TType) bool {
		switch id {
		case indexNullPages:
			return s.list(kind, func() { onlyNulls = append(onlyNulls, must(s.ReadBool(ctx))) })
		case indexMinima:
			return s.list(kind, func() { minima = append(minima, must(s.ReadBinary(ctx))) })
		case indexMaxima:
			return s.list(kind, func() { maxima = append(maxima, must(s.ReadBinary(ctx))) })
		}
		return false
	})
	return onlyNulls, minima, maxima
}
