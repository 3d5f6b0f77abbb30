package keys

import (
	"cmp"

	"mppd/internal/data/types"
)

// CompareValues orders two values of types that are comparable with t. NULL is lowest.
func CompareValues(x, y types.Value, t types.Type) int {
	switch {
	case x.Null && y.Null:
		return 0
	case x.Null:
		return -1
	case y.Null:
		return 1
	case t.Class() == types.ClassBytes:
		return t.Collation.Compare([]byte(x.Bytes), []byte(y.Bytes))
	case t.IsFloat():
		return cmp.Compare(orderedBits(x.Int()), orderedBits(y.Int()))
	case t.Kind == types.KindDateTimeOffset:
		return cmp.Compare(types.InstantOf(x.Number).UTC, types.InstantOf(y.Number).UTC)
	}
	return x.Number.Cmp(y.Number)
}
