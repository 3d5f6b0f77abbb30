package advisor

import (
	"encoding/binary"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/marshal"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
)

// A saved workload is the hash of the build that wrote it, and then its statements, the latest first.
// Each is a length and the bytes of package marshal, which only the same build can read.
type savedStatement struct {
	Query    *plan.Query
	Database schema.ID
	Hash     uint64
	Runs     int64
}

var codec = sync.OnceValue(func() *marshal.Codec {
	c := &marshal.Codec{}
	step.Teach(c)
	marshal.Register[*plan.CTEScan](c)
	marshal.Substitute(c, (*expr.ColumnMaker).Made, func(made int) (*expr.ColumnMaker, error) { return expr.MakerAfter(made), nil })
	return c
})

func (w *Workload) build() uint64 {
	info, _ := debug.ReadBuildInfo() // every binary has it
	return xxh3.HashString(w.Version + info.String())
}

// Changes implements history.Part.
func (w *Workload) Changes() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.counted
}

// Save implements history.Part.
func (w *Workload) Save(limit int) ([]byte, error) {
	saved := binary.LittleEndian.AppendUint64(nil, w.build())
	for _, s := range slices.Backward(w.all()) {
		data, err := marshal.Encode(codec(), savedStatement{s.query, s.shape.database, s.shape.hash, s.runs.Load()})
		if err != nil {
			return nil, err
		}
		if len(saved)+binary.MaxVarintLen64+len(data) <= limit {
			saved = append(binary.AppendUvarint(saved, uint64(len(data))), data...)
		}
	}
	return saved, nil
}

// Load implements history.Part. It skips the workload of another build.
func (w *Workload) Load(saved []byte) error {
	if binary.LittleEndian.Uint64(saved) != w.build() {
		return nil
	}
	var statements []*Statement
	for rest := saved[8:]; len(rest) > 0; {
		size, head := binary.Uvarint(rest)
		read, err := marshal.Decode[savedStatement](codec(), rest[head:][:size])
		if err != nil {
			return err
		}
		s := &Statement{query: read.Query, shape: shape{read.Database, read.Hash}}
		s.runs.Store(read.Runs)
		statements, rest = append(statements, s), rest[head:][size:]
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range slices.Backward(statements) {
		w.latest().Add(s.shape, s)
	}
	return nil
}
