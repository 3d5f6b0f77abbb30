package format

import (
	"errors"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Tally keeps count of the rows that a statement reads. Workers call it side by side.
type Tally interface {
	// Count notes that so many rows were tried, and which of them failed. It returns an error if that is too many.
	Count(tried int, rejects []Reject) error
	// Warn tells the client of something odd that is no error. Of those with one topic, it keeps the first.
	Warn(topic string, warning *sqlerr.Error)
}

// Reject is a row that cannot be loaded.
type Reject struct {
	Row    int    // among those tried
	Column string // empty if the whole row is at fault
	Cause  *sqlerr.Error
	Origin
}

// Origin is where a row came from.
type Origin struct {
	Place string // such as: file "sales.csv", line 7
	Text  []byte // the row as it stood, if rejected rows are being kept
}

// Rows makes a batch from the fields of some rows, and leaves out those that are rejected.
type Rows struct {
	// IsUTF8 says that all their text is known to be valid.
	IsUTF8 bool

	request *Request
	arena   *vector.Arena
	batch   *vector.Batch
	rejects []Reject    // one for each row, once any has failed
	live    kernel.Mask // nil unless some are deleted
}

// NewRows starts a batch of n rows.
func (q *Request) NewRows(a *vector.Arena, n int) *Rows {
	b := a.Batch(n, len(q.Columns))
	clear(b.Columns)
	return &Rows{request: q, arena: a, batch: b}
}

// omit leaves out, as no fault, those that are deleted from a file. The batch starts at one of its rows.
func (r *Rows) omit(deleted kernel.Mask, first int64) {
	if deleted != nil {
		r.live = LiveRows(r.arena, deleted, first, r.batch.Len)
	}
}

// Reject leaves a row out. The column at fault may be -1, for none. Of a row's faults, the first is kept.
func (r *Rows) Reject(row, column int, cause *sqlerr.Error) {
	if r.rejects == nil {
		r.rejects = make([]Reject, r.batch.Len)
	}
	if reject := &r.rejects[row]; reject.Cause == nil {
		reject.Row, reject.Cause = row, cause
		if column >= 0 {
			reject.Column = r.request.Columns[column].Name
		}
	}
}

// Rejects returns an entry for each row, with a Cause if it has failed so far, or nil if none has.
func (r *Rows) Rejects() []Reject { return r.rejects }

// Set converts a flat or coded vector of some type, and makes it a column of the batch.
func (r *Rows) Set(column int, v *vector.Vector, from types.Type) {
	c := r.request.Columns[column]
	cast := convert.Cast{From: from, To: c.Type, Mode: convert.Store, Column: c.Name, Order: r.request.DateOrder, Zone: r.request.Zone}
	if from.IsText() && (!c.Type.IsBinary() || r.request.Escaped) {
		cast.Mode, cast.IsUTF8 = convert.Input, r.IsUTF8
	} else if from.IsText() {
		cast.From.Collation = collate.UTF8 // a binary column takes the file's bytes
	}
	if coded := r.convertEntries(cast, v); coded != nil && (!c.NotNull || !v.MayHaveNulls()) {
		r.batch.Columns[column] = vector.Column{Vector: coded}
		return
	}
	v = v.Flat(r.arena)
	if c.NotNull {
		for row, isNull := range v.Nulls {
			if isNull {
				r.Reject(row, column, c.NullError())
			}
		}
	}
	if !cast.IsNoOp() {
		v = r.convert(column, cast, v)
	}
	r.batch.Columns[column] = vector.Column{Vector: v}
}

// convertEntries converts the dictionary of coded bytes. It returns nil if that fails, or would not pay.
func (r *Rows) convertEntries(cast convert.Cast, v *vector.Vector) *vector.Vector {
	if v.Dict == nil || v.Dict.Len > v.Len/2 || cast.To.Class() != types.ClassBytes {
		return nil
	}
	if cast.IsNoOp() {
		return v
	}
	entries, err := cast.Apply(r.arena, v.Dict)
	if err != nil {
		return nil
	}
	return v.Recoded(r.arena, new(*entries)) // a dictionary's address identifies it
}

func (r *Rows) convert(column int, cast convert.Cast, v *vector.Vector) *vector.Vector {
	a := r.arena
	if out, err := cast.Apply(a, v); err == nil {
		return out
	}
	// A cast tells of its first failure only, so each row is tried alone.
	good := a.New(*v)
	good.Nulls = vector.Zeroed[bool](a, v.Len)
	copy(good.Nulls, v.Nulls)
	for row, mark := 0, a.Mark(); row < v.Len; row++ {
		_, err := cast.Apply(a, v.Slice(a, row, row+1))
		if bad, ok := errors.AsType[*convert.RowError](err); ok {
			r.Reject(row, column, bad.Err)
			good.Nulls[row] = true
		}
		a.Rewind(mark)
	}
	out, err := cast.Apply(a, good)
	Check(err)
	return out
}

// Emit counts the rows, and passes on the good ones.
func (r *Rows) Emit(origin func(row int) Origin, emit func(*vector.Batch) error) error {
	good, rejects := r.live, r.rejects[:0]
	if good == nil {
		good = r.arena.AllRows(r.batch.Len)
	}
	for row, reject := range r.rejects {
		if reject.Cause != nil && good.Has(row) {
			good.Clear(row)
			reject.Origin = origin(row)
			rejects = append(rejects, reject)
		}
	}
	if err := r.request.Tally.Count(r.batch.Len, rejects); err != nil || good.Count() == 0 {
		return err
	}
	return emit(r.batch.Filter(r.arena, good))
}
