package parquet

import (
	"github.com/apache/arrow-go/v18/parquet/metadata"
	tree "github.com/apache/arrow-go/v18/parquet/schema"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A chunk is one leaf column of one row group, open for one goroutine to read.
//
// Each of its levels stands for a value, a NULL or an empty list.
type chunk struct {
	meaning
	fileName string
	column   *tree.Column
	codec    codec
	memory   *memory.Pool
	lasting  *vector.Arena
	in       *format.Cursor
	headers  structs
	next     *pageHeader // one that has been read, but not its page

	left, inPage     int64 // levels
	defined, repeats hybrid
	values           valueDecoder
	dictionary       *vector.Vector
	withNull         *vector.Vector // the dictionary, and one more entry for NULL

	plain, spare, previous []byte
}

func (r *reader) openChunk(lasting *vector.Arena, f *format.File, group, leaf int) *chunk {
	about := r.chunk(group, leaf)
	c, known := codecs[about.Compression()]
	if !known || about.CryptoMetadata() != nil {
		panic(sqlerr.Unsupported("the compression or encryption of Parquet file %q", f.Name))
	}
	in := f.Cursor(lasting, extentOf(f, about))
	return &chunk{
		meaning: r.meaningOf(r.leaf(leaf)), fileName: f.Name, column: r.leaf(leaf), codec: c,
		memory: f.Memory, lasting: lasting, in: in, headers: newStructs(in), left: about.NumValues(),
	}
}

func extentOf(f *format.File, about *metadata.ColumnChunkMetaData) format.Extent {
	const uncounted = 100 // old writers left the header of the dictionary out of a chunk's size
	start := about.DataPageOffset()
	if at := about.DictionaryPageOffset(); about.HasDictionaryPage() && at > 0 {
		start = min(start, at)
	}
	return format.Extent{Offset: start, Size: min(f.Section(start, about.TotalCompressedSize()).Size()+uncounted, f.Size-start)}
}

// read returns the next n levels, and the values among them as they are stored.
// The definition levels are nil if there is a value for each, and the repetition levels if the column does not repeat.
func (c *chunk) read(a *vector.Arena, n int) (defined, repeats []int64, values *vector.Vector) {
	highest := int64(c.column.MaxDefinitionLevel())
	if c.column.MaxRepetitionLevel() > 0 {
		repeats = vector.Make[int64](a, n)
	}
	var parts []*vector.Vector
	for done := 0; done < n; {
		for c.inPage == 0 {
			c.loadPage()
		}
		count := int(min(c.inPage, int64(n-done)))
		present := count
		if repeats != nil {
			c.repeats.read(repeats[done : done+count])
		}
		if highest > 0 && !c.defined.skipRepeats(highest, count) {
			defined = vector.GrowTo(a, defined, n, highest)
			c.defined.read(defined[done : done+count])
			present = countEqual(a, defined[done:done+count], highest)
		}
		parts = append(parts, c.values(a, present))
		done, c.inPage, c.left = done+count, c.inPage-int64(count), c.left-int64(count)
	}
	return defined, repeats, concatenate(a, parts)
}

func countEqual(a *vector.Arena, levels []int64, level int64) int {
	mask := a.Mask(len(levels))
	kernel.InRange(mask, kernel.Whole(levels), level, level)
	return mask.Count()
}

// concatenate joins the values of some pages, which stay coded if they all are.
func concatenate(a *vector.Arena, parts []*vector.Vector) *vector.Vector {
	if len(parts) == 1 {
		return parts[0]
	}
	rows, dictionary := 0, parts[0].Dict
	for _, part := range parts {
		rows += part.Len
		if part.Dict != dictionary {
			dictionary = nil
		}
	}
	if dictionary == nil {
		all := vector.NewBuilder(a, parts[0].Class, rows)
		for _, part := range parts {
			all.Append(a, vector.Column{Vector: part})
		}
		return all.Vector()
	}
	codes := vector.Make[int64](a, rows)[:0]
	for _, part := range parts {
		codes = append(codes, part.Ints...)
	}
	return vector.OfInts(a, codes).Bounded(a).Recoded(a, dictionary)
}

// decode is the format.Decoder of a column that is not nested.
func (c *chunk) decode(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
	defined, _, stored := c.read(a, n)
	if c.convert != nil {
		stored = stored.Flat(a)
	}
	if stored.Len == n {
		return c.converted(a, stored, reject)
	}
	absent := a.Mask(n)
	kernel.InRange(absent, kernel.Whole(defined), 0, 0)
	nulls := vector.NullsOf(a, absent, n)
	if stored.Dict == nil || stored.Len == 0 {
		return format.Spread(a, c.converted(a, stored, format.AmongPresent(nulls, reject)), c.Type, nulls)
	}
	codes := format.Spread(a, vector.OfInts(a, stored.Ints), types.Int, nulls)
	kernel.FillWhere(codes.Ints, int64(c.dictionary.Len), absent)
	codes.Nulls, codes.Min, codes.Max = nil, 0, int64(c.dictionary.Len)
	return codes.Recoded(a, c.nullableDictionary())
}

func (c *chunk) nullableDictionary() *vector.Vector {
	if c.withNull == nil {
		nulls := vector.Zeroed[bool](c.lasting, c.dictionary.Len+1)
		nulls[c.dictionary.Len] = true
		c.withNull = new(*format.Spread(c.lasting, c.dictionary, c.Type, nulls))
	}
	return c.withNull
}

// skipPages is format.ColumnReader.SkipPages for a column that is not nested.
func (c *chunk) skipPages(n int) (skipped int) {
	for c.inPage <= int64(n-skipped) && c.left > 0 {
		skipped, c.left, c.inPage = skipped+int(c.inPage), c.left-c.inPage, 0
		if skipped == n || c.left == 0 {
			break
		}
		h := c.peekHeader()
		if !h.hasLevels() || h.count() > int64(n-skipped) {
			c.loadPage()
			continue
		}
		c.next, c.inPage = nil, h.count()
		c.in.Skip(h.storedSize())
	}
	return skipped
}
