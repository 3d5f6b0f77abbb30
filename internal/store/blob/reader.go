package blob

import (
	"mppd/internal/data/vector"
	"mppd/internal/store/segment"
)

// Reader reads data files for one goroutine. It keeps the last one open, since opening costs as much as reading a chunk.
type Reader struct {
	backend Backend
	number  uint64
	file    File
}

// Reader returns one that must be closed.
func (f *Folder) Reader() Reader { return Reader{backend: f.backend} }

// Read returns some of the bytes of a segment, in memory from scratch unless they are inline.
func (r *Reader) Read(scratch *vector.Arena, seg *segment.Segment, from, to int) ([]byte, error) {
	extents := seg.Locate(make([]segment.Extent, 0, 1), from, to)
	if len(extents) == 1 && extents[0].File == 0 {
		return extents[0].Inline, nil
	}
	data := vector.Make[byte](scratch, to-from)[:0]
	for _, e := range extents {
		data = data[:len(data)+e.Size]
		if err := r.readExtent(data[len(data)-e.Size:], e); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (r *Reader) readExtent(dst []byte, e segment.Extent) error {
	if e.File == 0 {
		copy(dst, e.Inline)
		return nil
	}
	if r.number != e.File {
		r.Close()
		file, err := r.backend.Open(e.File)
		if err != nil {
			return err
		}
		r.number, r.file = e.File, file
	}
	if _, err := r.file.ReadAt(dst, e.Offset); err != nil {
		return Unreadable(e.File, err)
	}
	return nil
}

// Close closes the open file. The reader may be used again.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close() // nothing was written
	}
	r.number, r.file = 0, nil
}
