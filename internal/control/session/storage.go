package session

import (
	"mppd/internal/data/vector"
	"mppd/internal/store/segment"
)

func (s storage) Page(scratch *vector.Arena, seg *segment.Segment, page int) ([]*segment.Column, error) {
	return s.store.Page(scratch, seg, page)
}

func (s storage) IndexColumn(scratch *vector.Arena, seg *segment.Segment, x *segment.Index, i int) (*vector.Vector, error) {
	return s.store.IndexColumn(scratch, seg, x, i)
}
