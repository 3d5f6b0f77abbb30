package hashtable

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// An interner numbers text under its collation, so 'a' and 'A' get one number
// though they are two entries of a dictionary. It looks each entry up once.
type interner struct {
	groups *Groups

	dict     *vector.Vector
	byCode   []int64 // -1 for an entry not yet seen
	identity bool    // each code is its own number
}

func newInterner(a *vector.Arena, t types.Type) *interner {
	g := NewGroups(a, []types.Type{t}, 0, -1)
	g.hashed = true
	return &interner{groups: g}
}

func (in *interner) lookUp(scratch *vector.Arena, flat *vector.Vector) []int64 {
	numbers, _ := in.groups.Assign(scratch, scratch.BatchOf(flat.Len, flat))
	return numbers
}

func (in *interner) numbers(scratch *vector.Arena, v *vector.Vector) *vector.Vector {
	var numbers []int64
	if v.Dict == nil {
		numbers = in.lookUp(scratch, v)
	} else {
		numbers = in.translate(scratch, v.Unpacked(scratch))
	}
	out := vector.OfInts(scratch, numbers)
	out.Min, out.Max = 0, int64(in.groups.Len()-1)
	return out
}

func (in *interner) translate(scratch *vector.Arena, v *vector.Vector) []int64 {
	if v.Dict != in.dict {
		in.use(scratch, v.Dict)
	}
	if in.identity {
		return v.Ints
	}
	numbers, unseen := vector.Make[int64](scratch, v.Len), scratch.Mask(v.Len)
	kernel.Gather(numbers, in.byCode, v.Ints)
	kernel.InRange(unseen, kernel.Whole(numbers), -1, -1)
	if rows := scratch.Where(unseen); len(rows.Rows) > 0 {
		found := in.lookUp(scratch, v.Take(scratch, rows).Flat(scratch))
		for i, row := range rows.Rows {
			numbers[row], in.byCode[v.Ints[row]] = found[i], found[i]
		}
	}
	return numbers
}

// use takes in a short dictionary whole. The entries of a long one wait until a row needs them.
func (in *interner) use(scratch *vector.Arena, dict *vector.Vector) {
	const short = 256
	in.dict, in.identity = dict, dict.Len <= short
	if in.byCode = vector.GrowTo(in.groups.arena, in.byCode[:0], dict.Len, -1); dict.Len <= short {
		for code, number := range in.lookUp(scratch, dict) {
			in.byCode[code], in.identity = number, in.identity && number == int64(code)
		}
	}
}
