package dms

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A transfer takes some partitions of an exchange to another process, as a series of chunks. Their integers
// are packed and their text stays coded. A dictionary crosses once, as a chunk of its own, before the first that uses it.

// dictionaryChunk stands in the place of a distribution for such a chunk.
const dictionaryChunk = 1 << 30

// mostDictionaries bounds what each end of a transfer keeps. The text of any more crosses flat.
const mostDictionaries = 256

// Export passes to send the chunks of a transfer, which it must not keep.
func (e *Exchange) Export(distributions kernel.Mask, send func(distribution int, chunk []byte) error) error {
	x := exporter{scratch: vector.NewArena(e.disk.Memory), columns: e.columns, send: send}
	defer x.scratch.Release()
	for d := range distributions.All() {
		for _, chunk := range e.partitions[d] {
			if err := x.export(d, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

type exporter struct {
	scratch      *vector.Arena
	columns      []types.Type
	send         func(distribution int, chunk []byte) error
	dictionaries []*vector.Vector
}

func (x *exporter) export(distribution int, chunk Chunk) (err error) {
	a := x.scratch
	defer a.Rewind(vector.Mark{})
	rows := chunk.batch
	if rows == nil {
		if rows, err = chunk.Load(a); err != nil {
			return err
		}
	}
	packed := a.Batch(rows.Len, len(rows.Columns))
	for i, column := range rows.Columns {
		v, err := x.introduce(column.Vector, x.columns[i])
		if err != nil {
			return err
		}
		packed.Columns[i] = vector.Column{Vector: v.Repacked(a)}
	}
	return x.send(distribution, encode(a, packed, x.dictionaries))
}

// introduce sends a vector's dictionary if that is new, and returns the vector as it is to cross.
func (x *exporter) introduce(v *vector.Vector, t types.Type) (*vector.Vector, error) {
	a := x.scratch
	switch {
	case v.Dict == nil || slices.Contains(x.dictionaries, v.Dict):
		return v, nil
	case len(x.dictionaries) == mostDictionaries || !v.Dict.Portable:
		flat := vector.NewBuilder(a, v.Class, v.Len)
		flat.Append(a, vector.Column{Vector: v})
		return flat.Vector(), nil
	}
	x.dictionaries = append(x.dictionaries, v.Dict)
	return v, x.send(dictionaryChunk, Encode(a, []types.Type{t}, a.BatchOf(v.Dict.Len, v.Dict)))
}

// Importer adds the chunks of one transfer to an exchange.
type Importer struct {
	// Rows counts those that have come.
	Rows int64

	sender       *Sender
	scratch      *vector.Arena
	share        func(coded *vector.Vector)
	dictionaries []*vector.Vector
}

// NewImporter returns one, which must be released. Share gives a coded vector the process's own copy of its dictionary, if there is one.
func (e *Exchange) NewImporter(share func(coded *vector.Vector)) *Importer {
	return &Importer{sender: e.NewSender(), scratch: vector.NewArena(e.disk.Memory), share: share}
}

// Import takes what Export sent.
func (m *Importer) Import(distribution int, chunk []byte) (err error) {
	defer sqlerr.Recover(&err)
	defer m.scratch.Rewind(vector.Mark{})
	rows := decode(m.scratch, chunk, m.dictionaries)
	if err := check(rows); err != nil {
		return err
	}
	if distribution == dictionaryChunk {
		return m.addDictionary(rows)
	}
	if !m.fits(distribution, rows) {
		return errMalformed
	}
	m.Rows += int64(rows.Len)
	return m.sender.Append(m.scratch, distribution, rows)
}

func (m *Importer) addDictionary(rows *vector.Batch) error {
	if len(rows.Columns) != 1 || rows.Columns[0].Vector.Class != types.ClassBytes || len(m.dictionaries) == mostDictionaries {
		return errMalformed
	}
	coded := &vector.Vector{Dict: vector.NewDictionary(m.scratch, rows.Columns[0].Vector)}
	m.share(coded)
	m.dictionaries = append(m.dictionaries, coded.Dict)
	return nil
}

func (m *Importer) fits(distribution int, rows *vector.Batch) bool {
	e := m.sender.exchange
	return 0 <= distribution && distribution < len(e.partitions) && slices.EqualFunc(rows.Columns, e.columns, func(c vector.Column, t types.Type) bool {
		return c.Vector.Class == t.Class() || c.Vector.Class == types.ClassWide && t.Class() == types.ClassInt
	})
}

// Finish delivers the last rows.
func (m *Importer) Finish() error { return m.sender.Close(m.scratch) }

// Release frees what the importer works in.
func (m *Importer) Release() { m.scratch.Release() }
