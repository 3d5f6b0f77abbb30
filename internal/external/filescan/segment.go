package filescan

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/store/encoding"
	"mppd/internal/store/segment"
)

// A groupSegment is some rows of a row group. It implements compute.FileSegment.
type groupSegment struct {
	group   *rowGroup
	first   int64
	rows    int
	columns map[int]*segment.Column // those of the scan that have been asked for
	// beforeMiss, if set, is told of each stored column that is about to be decoded.
	beforeMiss func(column int) error
}

func (s *groupSegment) Rows() int { return s.rows }

func (s *groupSegment) LiveRows(a *vector.Arena) kernel.Mask {
	return format.LiveRows(a, s.group.deleted, s.group.First+s.first, s.rows)
}

func (s *groupSegment) Column(a *vector.Arena, column int) (_ *segment.Column, err error) {
	if s.columns == nil {
		s.columns = map[int]*segment.Column{}
	}
	switch source := s.group.Sources[column]; {
	case s.columns[column] != nil:
	case source.IsConstant:
		s.columns[column] = s.group.repeated(a, column, s.rows)
	default:
		s.columns[column], err = s.load(a, source.Position)
	}
	return s.columns[column], err
}

// key names a stored column of the segment, as it is once converted.
func (s *groupSegment) key(column int) string {
	g := s.group
	c, key := g.Files.Columns[column], make([]byte, 0, 32)
	for _, x := range [...]int{
		g.number, int(s.first), s.rows, g.pairing.Positions[column],
		int(c.Type.Kind), c.Type.Precision, c.Type.Scale, c.Type.Length, int(c.Type.Collation), kernel.Bit(c.Type.National), kernel.Bit(c.NotNull),
	} {
		key = binary.AppendUvarint(key, uint64(x))
	}
	if now := c.Stored; now != nil && (now.IsUUID || now.Fields != nil || now.Elements != nil) {
		shape, _ := json.Marshal(now) // which is only strings and numbers
		key = append(key, shape...)
	}
	if g.pairing.Positions[column] < 0 {
		key = fmt.Append(key, g.pairing.DefaultOf(column))
	}
	return string(key)
}

func (s *groupSegment) load(a *vector.Arena, column int) (*segment.Column, error) {
	g, key := s.group, s.key(column)
	if cached, ok := g.cached(key).(*segment.Column); ok {
		return cached, nil
	}
	if s.beforeMiss != nil {
		if err := s.beforeMiss(column); err != nil {
			return nil, err
		}
	}
	mark := a.Mark()
	v, isWhole, err := g.decode(a, column, s.first, s.rows)
	if err != nil || !isWhole || !g.admits(v.Size()) {
		return &segment.Column{Vector: v}, err
	}
	defer a.Rewind(mark)
	kept := segment.NewColumn(a, coded(a, v))
	g.keep(key, kept)
	return kept, nil
}

// admits reports whether to cache so many bytes. A full cache takes only a few columns,
// so that a scan which is larger than it evicts little, and yet what is read often gets in.
func (f *file) admits(size int) bool {
	const oneIn = 16
	return f.identity != "" && (f.source.Cache.HasRoom(size) || rand.N(oneIn) == 0)
}

// coded gives text the dictionary that a table's segment would have. A short one is sorted, so that segments can share it.
func coded(a *vector.Arena, v *vector.Vector) *vector.Vector {
	switch {
	case v.Class != types.ClassBytes:
	case v.Dict == nil:
		if entries, codes := encoding.Dictionary(a, v); entries != nil {
			return vector.OfInts(a, codes).Recoded(a, entries)
		}
	case v.Dict.IsFewAndShort():
		// Each entry comes twice, as a dictionary is made only of values that repeat.
		twice := slices.Repeat(a.Sequence(v.Dict.Len), 2)
		if entries, renumbered := encoding.Dictionary(a, v.Dict.Take(a, a.Pick(twice))); entries != nil {
			kernel.Gather(v.Ints, renumbered, v.Ints)
			return v.Recoded(a, entries)
		}
	}
	return v
}

// A batchSegment is rows that were streamed, with the columns that their file stores. It implements compute.FileSegment.
type batchSegment struct {
	*constants
	batch *vector.Batch
}

func (s batchSegment) Rows() int { return s.batch.Len }

func (s batchSegment) LiveRows(a *vector.Arena) kernel.Mask { return a.AllRows(s.batch.Len) }

func (s batchSegment) Column(a *vector.Arena, column int) (*segment.Column, error) {
	source := s.Sources[column]
	if source.IsConstant {
		return s.repeated(a, column, s.batch.Len), nil
	}
	return &segment.Column{Vector: s.batch.Fetch(a, source.Position)}, nil
}

// constants is the columns that have one value in a file.
type constants struct {
	*input
	values       []types.Value
	dictionaries []func() *vector.Vector // of one entry each
}

func (in *input) constantsOf(split *compute.Split) *constants {
	c := &constants{input: in, values: split.Values}
	for _, value := range split.Values {
		c.dictionaries = append(c.dictionaries, sync.OnceValue(func() *vector.Vector {
			return segment.NewColumn(nil, vector.Repeat(nil, types.Varbinary, value, 1)).Vector.AsDictionary()
		}))
	}
	return c
}

// repeated returns a constant column of the scan. Integers and text take a byte for each row.
func (c *constants) repeated(a *vector.Arena, column, rows int) *segment.Column {
	t, position := c.Scan.Columns[column].Type, c.Sources[column].Position
	v := vector.Vector{Class: t.Class(), Len: rows, Packed: kernel.Packed{Data: vector.Zeroed[byte](a, rows), Width: 1}}
	switch value := c.values[position]; {
	case v.Class == types.ClassBytes:
		v.Dict = c.dictionaries[position]()
	case t.AlwaysInt() && !value.Null:
		v.Packed.Base, v.Min, v.Max = value.Int(), value.Int(), value.Int()
	default:
		return &segment.Column{Vector: vector.Repeat(a, t, value, rows)}
	}
	return &segment.Column{Vector: a.New(v)}
}
