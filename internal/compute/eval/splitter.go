package eval

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Splitter evaluates expressions on as many rows at a time as fit in memory.
//
// What a function such as REPLICATE makes of a batch cannot be known before it runs. So
// evaluation is abandoned at a buffer that is too large, and repeated on fewer rows.
type Splitter struct {
	*Context
	rows      int // in a piece, or zero while every batch has fitted whole
	successes int // with that many
}

// Batches passes each piece of b to use, with the values of some expressions for it.
func (s *Splitter) Batches(b *vector.Batch, exprs []Expr, use func(rows, values *vector.Batch) error) error {
	var values *vector.Batch
	evaluate := func(rows *vector.Batch, _ int) (err error) {
		values, err = Batch(s.Scratch, exprs, rows)
		return err
	}
	return s.each(b, evaluate, func(rows *vector.Batch) error { return use(rows, values) })
}

func (s *Splitter) refine(b *vector.Batch, mask kernel.Mask, refine func(*vector.Batch, kernel.Mask) error) error {
	evaluate := func(rows *vector.Batch, from int) error {
		if rows == b {
			return refine(b, mask)
		}
		own := s.Scratch.NoRows(rows.Len)
		for i := range rows.Len {
			own.SetIf(i, mask.Has(from+i))
		}
		err := refine(rows, own)
		own.Not(rows.Len)
		for i := range own.All() {
			mask.Clear(from + i)
		}
		return err
	}
	return s.each(b, evaluate, func(*vector.Batch) error { return nil })
}

// each calls evaluate on pieces of b, and then use on each that fitted.
func (s *Splitter) each(b *vector.Batch, evaluate func(rows *vector.Batch, from int) error, use func(*vector.Batch) error) error {
	a := s.Scratch
	if s.rows == 0 || s.rows >= b.Len {
		if fits, err := s.try(b, 0, evaluate); err != nil {
			return err
		} else if fits {
			return use(b)
		}
	}
	for from, mark := 0, a.Mark(); from < b.Len; a.Rewind(mark) {
		a.Checkpoint()
		piece := b.Slice(a, from, min(from+s.rows, b.Len))
		fits, err := s.try(piece, from, evaluate)
		if fits && err == nil {
			err = use(piece)
			from += piece.Len
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// try also sizes the next pieces: far smaller after a failure, and larger again after many successes.
func (s *Splitter) try(rows *vector.Batch, from int, evaluate func(*vector.Batch, int) error) (fits bool, err error) {
	const shrink, patience = 4, 16
	most := s.LargestBuffer
	if rows.Len <= 1 {
		most = 0
	}
	fits, err = s.Scratch.Try(most, func() error { return evaluate(rows, from) })
	s.successes++
	if !fits {
		s.rows, s.successes = max(rows.Len/shrink, 1), 0
	} else if s.successes >= patience && s.rows <= rows.Len {
		s.rows, s.successes = 2*s.rows, 0
	}
	return fits, err
}
