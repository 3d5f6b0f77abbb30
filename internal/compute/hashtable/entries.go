package hashtable

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// entryGroups remembers the group of each entry of a dictionary, so that an entry is hashed once.
type entryGroups struct {
	groups *Groups
	// eager takes in a short dictionary whole, which may make groups that no row has.
	eager bool

	dict     *vector.Vector
	byCode   []int64 // -1 for an entry not yet seen
	identity bool    // each code is its own group
}

// assign is Groups.Assign for a coded vector.
func (e *entryGroups) assign(scratch *vector.Arena, v *vector.Vector) (groups []int64, fresh []int32) {
	if v.Dict != e.dict {
		e.use(scratch, v.Dict)
	}
	if e.identity {
		return v.Ints, nil
	}
	groups, unseen := vector.Make[int64](scratch, v.Len), scratch.Mask(v.Len)
	kernel.Gather(groups, e.byCode, v.Ints)
	kernel.InRange(unseen, kernel.Whole(groups), -1, -1)
	rows := scratch.Where(unseen)
	if len(rows.Rows) == 0 {
		return groups, nil
	}
	found, fresh := e.lookUp(scratch, v.Take(scratch, rows).Flat(scratch))
	for i, row := range rows.Rows {
		groups[row], e.byCode[v.Ints[row]] = found[i], found[i]
	}
	kernel.Gather(fresh, rows.Rows, fresh)
	return groups, fresh
}

func (e *entryGroups) lookUp(scratch *vector.Arena, flat *vector.Vector) (groups []int64, fresh []int32) {
	return e.groups.Assign(scratch, scratch.BatchOf(flat.Len, flat))
}

func (e *entryGroups) use(scratch *vector.Arena, dict *vector.Vector) {
	const short = 256
	e.dict, e.identity = dict, e.eager && dict.Len <= short
	e.byCode = vector.GrowTo(e.groups.arena, e.byCode[:0], dict.Len, -1)
	if e.identity {
		groups, _ := e.lookUp(scratch, dict)
		for code, group := range groups {
			e.byCode[code], e.identity = group, e.identity && group == int64(code)
		}
	}
}
