package parquet

import (
	"context"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"mppd/internal/external/format"
)

// A structs reads Thrift's structs, in which Parquet keeps its footer and the headers of its pages.
type structs struct{ *thrift.TCompactProtocol }

func newStructs(in io.Reader) structs {
	return structs{thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: in}, nil)}
}

// each calls read for each field of the next struct, and skips those for which it returns false.
func (s structs) each(read func(id int16, kind thrift.TType) bool) {
	ctx := context.Background()
	must(s.ReadStructBegin(ctx))
	for {
		_, kind, id, err := s.ReadFieldBegin(ctx)
		format.Check(err)
		if kind == thrift.STOP {
			format.Check(s.ReadStructEnd(ctx))
			return
		}
		if !read(id, kind) {
			format.Check(s.Skip(ctx, kind))
		}
	}
}

// numbers is the first fields of a struct, by their IDs, as far as they are integers or Booleans.
type numbers struct {
	of  [9]int32
	has [9]bool
}

// number keeps a field in n, and reports whether it is one that belongs there.
func (s structs) number(n *numbers, id int16, kind thrift.TType) bool {
	switch {
	case id < 0 || int(id) >= len(n.of) || kind != thrift.I32 && kind != thrift.BOOL:
		return false
	case kind == thrift.I32:
		n.of[id] = must(s.ReadI32(context.Background()))
	case must(s.ReadBool(context.Background())):
		n.of[id] = 1
	}
	n.has[id] = true
	return true
}

func (s structs) numbers() (n numbers) {
	s.each(func(id int16, kind thrift.TType) bool { return s.number(&n, id, kind) })
	return n
}

func must[T any](value T, err error) T {
	format.Check(err)
	return value
}

// list calls read for each element of a field, and reports true, if the field is a list.
func (s structs) list(kind thrift.TType, read func()) bool {
	if kind != thrift.LIST {
		return false
	}
	_, elements, err := s.ReadListBegin(context.Background())
	format.Check(err)
	for range elements {
		read()
	}
	return true
}
