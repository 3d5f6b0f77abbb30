package filescan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/zeebo/xxh3"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// deletedRows has a bit for each row of a data file.
type deletedRows kernel.Mask

func (d deletedRows) Size() int { return 8 * len(d) }

// deletedRows returns the rows of the file that its table has deleted, or nil. However they
// are recorded, they come to one mask, so a scan pays for them only the first time.
func (f *file) deletedRows(footer format.Footer) kernel.Mask {
	groups := footer.Groups()
	if len(f.split.Deletes) == 0 || len(groups) == 0 {
		return nil
	}
	hash := xxh3.New()
	for _, d := range f.split.Deletes {
		_, _ = fmt.Fprint(hash, d.File.Name, d.File.Version, d.Offset, string(d.Inline)) // which cannot fail
	}
	key := fmt.Sprint("deleted ", hash.Sum128())
	if known, ok := f.cached(key).(deletedRows); ok {
		return kernel.Mask(known)
	}
	a, rows := vector.NewArena(f.Memory), int(groups[len(groups)-1].First+groups[len(groups)-1].Rows)
	defer a.Release()
	mask := a.NoRows(rows)
	mark := func(row int64) {
		format.Expect(0 <= row && row < int64(rows), "its table deletes a row that it does not have")
		mask.Set(int(row))
	}
	var byValue []*compute.Deletes
	for i := range f.split.Deletes {
		switch d := &f.split.Deletes[i]; d.Kind {
		case compute.DeletionVector:
			format.Check(f.source.readVector(d, mark))
		case compute.PositionDeletes:
			format.Check(f.source.readPositions(d, mark))
		default:
			byValue = append(byValue, d)
		}
	}
	format.Check(f.markEqual(byValue, mark))
	mask = slices.Clone(mask)
	f.keep(key, deletedRows(mask))
	return mask
}

// readVector reads a deletion vector, which Delta and Iceberg store alike. The length and the checksum are big-endian.
//
//	stored  length:4 vector checksum:4
//	vector  magic:4 buckets:8 { high bits:4 Roaring bitmap of the low bits }
func (s *Source) readVector(d *compute.Deletes, mark func(row int64)) error {
	if d.Inline != nil {
		return parseVector(d.Inline, mark)
	}
	split := d.File
	if split.Size == compute.UnknownSize {
		place, err := s.place(split.Location)
		if err != nil {
			return err
		}
		entry, err := place.Stat(s.ctx, split.Path)
		if err != nil {
			return err
		}
		split.Size = entry.Size
	}
	return s.Use(&split, func(f *format.File) error {
		a := vector.NewArena(f.Memory)
		defer a.Release()
		size := int64(binary.BigEndian.Uint32(f.Bytes(a, d.Offset, 4)))
		data := f.Bytes(a, d.Offset+4, size+4)
		format.Expect(crc32.ChecksumIEEE(data[:size]) == binary.BigEndian.Uint32(data[size:]), "a deletion vector does not match its checksum")
		return parseVector(data[:size], mark)
	})
}

func parseVector(data []byte, mark func(row int64)) error {
	const magic, header = 1681511377, 12
	format.Expect(len(data) >= header && binary.LittleEndian.Uint32(data) == magic, "a deletion vector is not in the portable format")
	rest := data[header:]
	for range binary.LittleEndian.Uint64(data[4:]) {
		format.Expect(len(rest) >= 4, "a deletion vector ends too soon")
		high, low := int64(binary.LittleEndian.Uint32(rest))<<32, roaring.New()
		size, err := low.ReadFrom(bytes.NewReader(rest[4:]))
		if err != nil {
			return err
		}
		for rows := low.Iterator(); rows.HasNext(); {
			mark(high | int64(rows.Next()))
		}
		rest = rest[4+size:]
	}
	return nil
}

// A deleteFile is one that has been read: the positions of each data file, or the keys of the rows that it deletes.
type deleteFile struct {
	positions map[string][]int64
	keys      map[string]struct{}
	size      int
}

func (d *deleteFile) Size() int { return d.size }

// loadDeletes reads a delete file, which may serve many data files, unless it is cached.
func (s *Source) loadDeletes(d *compute.Deletes, columns []plan.FileColumn, add func(to *deleteFile, values []*vector.Vector, row int)) (*deleteFile, error) {
	f, key := s.open(&d.File), "deletes "+typesOf(columns)
	defer f.release()
	if known, ok := f.cached(key).(*deleteFile); ok {
		return known, nil
	}
	loaded, charges := &deleteFile{positions: map[string][]int64{}, keys: map[string]struct{}{}}, vector.NewArena(s.Memory)
	defer charges.Release()
	err := s.ReadParquet(&d.File, columns, func(values []*vector.Vector) error {
		before := loaded.size
		for row := range values[0].Len {
			add(loaded, values, row)
		}
		format.Charge(charges, loaded.size-before)
		return s.ctx.Err()
	})
	if err == nil {
		f.keep(key, loaded)
	}
	return loaded, err
}

func typesOf(columns []plan.FileColumn) (text string) {
	for _, c := range columns {
		text += fmt.Sprint(c.Stored.ID, c.Type, " ")
	}
	return text
}

var positionColumns = []plan.FileColumn{
	{Column: schema.Column{Name: "file_path", Type: types.Text, NotNull: true}, Stored: &plan.StoredField{Names: []string{"file_path"}}, Default: types.Null},
	{Column: schema.Column{Name: "pos", Type: types.BigInt, NotNull: true}, Stored: &plan.StoredField{Names: []string{"pos"}}, Default: types.Null},
}

func (s *Source) readPositions(d *compute.Deletes, mark func(row int64)) error {
	var path string
	loaded, err := s.loadDeletes(d, positionColumns, func(to *deleteFile, values []*vector.Vector, row int) {
		if path != string(values[0].Bytes(row)) {
			path = string(values[0].Bytes(row))
			to.size += len(path)
		}
		to.positions[path], to.size = append(to.positions[path], values[1].Ints[row]), to.size+16
	})
	if err != nil {
		return err
	}
	for _, row := range loaded.positions[d.DataFile] {
		mark(row)
	}
	return nil
}

// markEqual reads the data file once for each set of columns that some deletes compare.
func (f *file) markEqual(pending []*compute.Deletes, mark func(row int64)) error {
	const entryBytes = 48
	for len(pending) > 0 {
		columns := pending[0].Columns
		var alike []*compute.Deletes
		alike, pending = list.Partition(pending, func(d *compute.Deletes) bool { return typesOf(d.Columns) == typesOf(columns) })
		var key []byte
		files := make([]*deleteFile, len(alike))
		for i, d := range alike {
			var err error
			files[i], err = f.source.loadDeletes(d, columns, func(to *deleteFile, values []*vector.Vector, row int) {
				key = appendKey(key[:0], values, row)
				to.keys[string(key)], to.size = struct{}{}, to.size+len(key)+entryBytes
			})
			if err != nil {
				return err
			}
		}
		deletes := func(d *deleteFile) bool {
			_, ok := d.keys[string(key)]
			return ok
		}
		var first int64
		err := f.source.ReadParquet(f.split, columns, func(values []*vector.Vector) error {
			for row := range values[0].Len {
				if key = appendKey(key[:0], values, row); slices.ContainsFunc(files, deletes) {
					mark(first + int64(row))
				}
			}
			first += int64(values[0].Len)
			return f.source.ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// appendKey spells a row so that only the same values have the same bytes, whatever their collation. NULL equals NULL.
func appendKey(key []byte, values []*vector.Vector, row int) []byte {
	for _, v := range values {
		switch {
		case v.IsNull(row):
			key = append(key, 0)
		case v.Class == types.ClassBytes:
			key = append(binary.AppendUvarint(append(key, 1), uint64(len(v.Bytes(row)))), v.Bytes(row)...)
		default:
			key = format.AppendBigEndian(append(key, 1), v.Wide(row))
		}
	}
	return key
}
