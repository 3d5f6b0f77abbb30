package blob

import (
	"slices"
	"sync"

	"mppd/internal/store/segment"
)

const (
	// What a statement writes goes in the log, sparing its commit a file and two syncs, if each segment and their sum are small.
	inlineSegmentBytes = 16 << 10
	inlineBytes        = 128 << 10
	// FileBytes is the size at which a data file is ended, and another begun.
	FileBytes = 256 << 20
)

// Numbers gives out those of segments and files.
type Numbers interface {
	// TakeNumbers returns the first of so many that nothing has had.
	TakeNumbers(count int) (uint64, error)
}

// Appender writes new data files, each once from start to end. Any number of goroutines may append at once.
type Appender struct {
	folder    *Folder
	numbers   Numbers
	fileBytes int64

	mu      sync.Mutex
	current draft
	created []uint64
}

// A draft is a file that has not been ended. It is created only once it is too large to be inline.
type draft struct {
	number uint64
	size   int64
	held   []byte // the last of its bytes, which have not been written
	sink   Sink
}

// NewAppender starts writing. The caller must call Finish or Abort.
func (f *Folder) NewAppender(numbers Numbers) *Appender {
	return &Appender{folder: f, numbers: numbers, fileBytes: FileBytes}
}

// Append adds bytes, and returns where they will lie.
func (a *Appender) Append(data []byte) (segment.Extent, error) {
	extent, full, err := a.append(data)
	if full != nil {
		err = full.Finish() // outside the lock, so that others go on with the next file
	}
	return extent, err
}

// append also returns the file, if it is now full.
func (a *Appender) append(data []byte) (extent segment.Extent, full Sink, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	d := &a.current
	if d.number == 0 {
		if d.number, err = a.numbers.TakeNumbers(1); err != nil {
			return extent, nil, err
		}
	}
	extent = segment.Extent{File: d.number, Offset: d.size, Size: len(data)}
	d.size += int64(len(data))
	if len(data) <= inlineSegmentBytes && len(d.held)+len(data) <= inlineBytes && d.size < a.fileBytes {
		d.held = append(d.held, data...)
		return extent, nil, nil
	}
	if err := a.write(data); err != nil || d.size < a.fileBytes {
		return extent, nil, err
	}
	full, *d = d.sink, draft{}
	return extent, full, nil
}

// write sends to the file what is held, and then data.
func (a *Appender) write(data []byte) (err error) {
	d := &a.current
	if d.sink == nil {
		if d.sink, err = a.folder.backend.Create(d.number); err != nil {
			return err
		}
		a.created = append(a.created, d.number)
	}
	for _, piece := range [][]byte{d.held, data} {
		if len(piece) == 0 {
			continue
		}
		if _, err := d.sink.Write(piece); err != nil {
			return err
		}
	}
	d.held = d.held[:0]
	return nil
}

// Finish makes all that was appended durable. If that is little there is no file, and the segments,
// which are not yet shared, are given their bytes inline instead.
func (a *Appender) Finish(segments []*segment.Segment) error {
	d := &a.current
	if a.created == nil {
		for _, s := range segments {
			d.inline(s)
		}
		return nil
	}
	if d.number == 0 {
		return nil
	}
	err := a.write(nil)
	if err == nil {
		err, d.sink = d.sink.Finish(), nil
	}
	if err != nil {
		a.Abort()
	}
	return err
}

func (d *draft) inline(s *segment.Segment) {
	extents := slices.Collect(s.Extents)
	for i, e := range extents {
		if e.File == d.number && e.File != 0 {
			extents[i] = segment.InlineExtent(slices.Clone(d.held[e.Offset:][:e.Size]))
		}
	}
	s.Place(extents...)
}

// Files lists those that have been created.
func (a *Appender) Files() []uint64 { return a.created }

// Abort frees all that was written.
func (a *Appender) Abort() {
	if a.current.sink != nil {
		a.current.sink.Abandon()
	}
	for _, number := range a.created {
		_ = a.folder.Remove(number) // or else the next start removes it
	}
	a.current, a.created = draft{}, nil
}
