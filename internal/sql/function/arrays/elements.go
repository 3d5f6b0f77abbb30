package arrays

import (
	"strconv"

	"mppd/internal/data/compound"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// The binder converts the arguments of the functions here, so that an element suits its array.

// The names of the functions that stand for syntax.
const (
	Construct = "ARRAY[]"
	Subscript = "[]"
	Slice     = "[:]"
	Field     = "()."
	Any       = "ANY()"
	Contains  = "ARRAY @> ARRAY"
)

func init() {
	element := func(args []types.Type) types.Type { return args[0].Element() }
	fromOne := func(args []types.Type) types.Type { return args[0].Plain() }
	topic.Define(Construct).Does("`ARRAY[a, b]` makes an array, and `ARRAY(query)` one of a query's rows.", "ARRAY[1, NULL]", "{1,NULL}").
		On("any...", func(args []types.Type) types.Type { return types.ArrayOf(args[0]) }, pack).SeeingNulls()
	topic.Define("ROW").Does("Makes a record, whose fields are named f1, f2 and so on.", "ROW(1, 'a b')", `(1,"a b")`).
		On("any...", recordType, pack).SeeingNulls()
	topic.Define(Field).Does("`(record).name` gives a field.", "(ROW(4, 5)).f2", "5").
		On("any, integer", function.TypeOfArg(0), field)
	topic.Define(Subscript).Does("`array[i]` gives an element, or NULL if there is none.", "(ARRAY[4, 5])[2]", "5").
		On("array, integer", element, subscript)
	topic.Define(Slice).Does("`array[i:j]` gives the elements from i to j.", "(ARRAY[4, 5, 6])[2:3]", "{5,6}").
		On("array, integer, integer", fromOne, slice)
	topic.Define(Any).Does("`x = ANY (array)` compares x with each element, as do other comparisons and `ALL`.", "5 > ANY (ARRAY[4, 6])", "t").
		On("array, any, integer", function.Returns(types.Bit), anyElement).SeeingNulls()
	topic.Define("ARRAY_CAT", "ARRAY_APPEND", "ARRAY_PREPEND").
		Does("Joins two arrays, or an array and an element, as `||` does.", "array_append(ARRAY[4], 5)", "{4,5}").
		On("array, array", fromOne, concatenate).SeeingNulls()
	topic.Define(Contains).Does("`a @> b` and `b <@ a` test whether a has every element of b.", "ARRAY[4, 5] @> ARRAY[5]", "t").
		On("array, array", function.Returns(types.Bit), sharing(func(shared, all int) bool { return shared == all }))
	topic.Define("&&").Does("Tests whether two arrays share an element.", "ARRAY[4, 5] && ARRAY[5, 6]", "t").
		On("array, array", function.Returns(types.Bit), sharing(func(shared, _ int) bool { return shared > 0 }))
	topic.Define("ARRAY_POSITION").Does("Gives the subscript of a value, or NULL.", "array_position(ARRAY[4, 5], 5)", "2").
		On("array, any", returnsInt, position).SeeingNulls()
	topic.Define("ARRAY_REMOVE").Does("Leaves out the elements that equal a value.", "array_remove(ARRAY[4, NULL], NULL)", "{4}").
		On("array, any", fromOne, remove).SeeingNulls()
}

func recordType(args []types.Type) types.Type {
	fields := make([]types.Field, len(args))
	for i, t := range args {
		fields[i] = types.Field{Name: "f" + strconv.Itoa(i+1), Type: t}
	}
	return types.RecordOf(fields...)
}

func pack(c *function.Call) (*vector.Vector, error) {
	return compound.Rows(c.Arena, c.Len, c.Args, c.Types), nil
}

func field(c *function.Call) (*vector.Vector, error) {
	return compound.Fields(c.Arena, c.Args[0], c.Types[0])[c.Args[1].Ints[0]], nil
}

// place returns where the element of a row with a subscript lies, which may be outside the row.
func place(c *function.Call, arrays compound.Arrays, row, arg int) int {
	const farOff = 1 << 32
	return int(arrays.Offsets[row]) + int(min(max(c.Args[arg].Ints[row], -farOff), farOff)-c.Types[0].FirstSubscript())
}

func subscript(c *function.Call) (*vector.Vector, error) {
	arrays := unpack(c, 0)
	rows, picked := vector.Make[int32](c.Arena, c.Len)[:0], vector.Make[int32](c.Arena, c.Len)[:0]
	for row := range c.Len {
		from, to := arrays.Range(row)
		if at := place(c, arrays, row, 1); from <= at && at < to {
			rows, picked = append(rows, int32(row)), append(picked, int32(at))
		}
	}
	if len(rows) == 0 {
		return vector.Repeat(c.Arena, c.Result, types.Null, c.Len), nil
	}
	found := vector.Part{Rows: rows, Values: arrays.Elements.Take(c.Arena, c.Arena.Pick(picked))}
	return vector.Merge(c.Arena, c.Result, c.Len, []vector.Part{found}), nil
}

// filter returns the arrays with only the elements that pass a test.
func filter(c *function.Call, arrays compound.Arrays, keep func(row, at int) bool) (*vector.Vector, error) {
	element := c.Result.Element()
	out, err := c.Texts(func(w *vector.TextWriter, row int) {
		for at, end := arrays.Range(row); at < end; at++ {
			if keep(row, at) {
				compound.Write(w, arrays.Elements, element, at)
			}
		}
		w.Add(nil)
	})
	out.Nulls = c.Args[0].Nulls
	return out, err
}

func slice(c *function.Call) (*vector.Vector, error) {
	arrays := unpack(c, 0)
	return filter(c, arrays, func(row, at int) bool { return place(c, arrays, row, 1) <= at && at <= place(c, arrays, row, 2) })
}

// besideElements repeats the second argument for each element of the first.
func besideElements(c *function.Call) (compound.Arrays, *vector.Vector) {
	arrays := unpack(c, 0)
	return arrays, c.Args[1].Take(c.Arena, c.Arena.Pick(arrays.Owners(c.Arena)))
}

// equalElements finds the elements that are not distinct from the second argument.
func equalElements(c *function.Call) (compound.Arrays, kernel.Mask) {
	arrays, values := besideElements(c)
	if values.Len == 0 {
		return arrays, nil
	}
	return arrays, keys.Same(c.Arena, values, arrays.Elements, c.Types[1])
}

func position(c *function.Call) (*vector.Vector, error) {
	arrays, equal := equalElements(c)
	return intsOrNull(c, func(row int) (int64, bool) {
		from, to := arrays.Range(row)
		for at := from; at < to; at++ {
			if equal.Has(at) {
				return int64(at-from) + c.Types[0].FirstSubscript(), true
			}
		}
		return 0, false
	})
}

func remove(c *function.Call) (*vector.Vector, error) {
	arrays, equal := equalElements(c)
	return filter(c, arrays, func(_, at int) bool { return !equal.Has(at) })
}

// anyElement ORs a comparison over the elements, in three-valued logic. The last argument is a keys.Op.
func anyElement(c *function.Call) (*vector.Vector, error) {
	arrays, values := besideElements(c)
	var holds kernel.Mask
	if values.Len > 0 {
		holds = keys.Compare(c.Arena, keys.Op(c.Args[2].Ints[0]), values, arrays.Elements, c.Types[1])
	}
	return intsOrNull(c, func(row int) (int64, bool) {
		known := !c.Args[0].IsNull(row)
		for at, end := arrays.Range(row); at < end; at++ {
			if values.IsNull(at) || arrays.Elements.IsNull(at) {
				known = false
			} else if holds.Has(at) {
				return 1, true
			}
		}
		return 0, known
	})
}

// concatenate takes a NULL array as an empty one, unless both are NULL.
func concatenate(c *function.Call) (*vector.Vector, error) {
	nulls := vector.Make[bool](c.Arena, c.Len)
	out, err := c.Texts(func(w *vector.TextWriter, i int) {
		for _, arg := range c.Args {
			if !arg.IsNull(i) {
				w.Write(arg.Bytes(i))
			}
		}
		w.Add(nil)
		nulls[i] = c.Args[0].IsNull(i) && c.Args[1].IsNull(i)
	})
	out.Nulls = vector.TrimNulls(nulls)
	return out, err
}

// sharing returns the test of how many elements of the second array are in the first, and how many it has.
func sharing(test func(shared, all int) bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		t, first, second := c.Types[0].Element(), unpack(c, 0), unpack(c, 1)
		if first.Elements.Len > 0 && second.Elements.Len > 0 {
			first.Elements, second.Elements = keys.Normal(c.Arena, first.Elements, t), keys.Normal(c.Arena, second.Elements, t)
		}
		return c.Bools(func(row int) bool {
			present, shared := map[types.Value]bool{}, 0
			for at, end := first.Range(row); at < end; at++ {
				present[first.Elements.Value(at)] = !first.Elements.IsNull(at)
			}
			from, to := second.Range(row)
			for at := from; at < to; at++ {
				shared += kernel.Bit(present[second.Elements.Value(at)])
			}
			return test(shared, to-from)
		})
	}
}
