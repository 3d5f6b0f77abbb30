package upkeep

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// CheckUnique checks some unique indexes of a table: no key of the segments that are
// fresh may be repeated, among them or in those that are rivals. NULL is a value like any other,
// unless the index has NullsDistinct.
//
// The fresh keys are sorted, and then stepped through beside each rival's
// index. So a small insert costs a search of each segment, and a large one a sort.
// Keys that are too many for that are split by their hashes, through a spill file.
func CheckUnique(
	ctx context.Context, s *store.Store, table *schema.Table, indexes []schema.Index, data *manifest.Table, fresh, rival func(manifest.Part) bool,
) (err error) {
	defer sqlerr.Recover(&err)
	account, quota := s.Memory().Open(0), dms.Quota{Disk: s.Blobs()}
	defer account.Close()
	a := waitingArena(ctx, account)
	defer a.Release()
	for _, index := range indexes {
		c := uniqueCheck{cache: s.Cache(), space: dms.Space{Memory: &account.Pool, TempFile: quota.TempFile}, arena: a, table: table, index: index}
		key := index.Columns()
		for _, id := range key {
			c.types = append(c.types, table.Column(id).Type)
		}
		hash, groups := table.Distribution.Keys, data.ByDistribution()
		if hash == nil || slices.ContainsFunc(hash, func(id schema.ColumnID) bool { return !slices.Contains(key, id) }) {
			groups = [][]manifest.Part{slices.Concat(groups...)} // equal keys may lie in any distribution
		}
		for _, parts := range groups {
			if news := Where(fresh)(parts); news != nil {
				if err := c.check(news, Where(func(p manifest.Part) bool { return !fresh(p) && rival(p) })(parts)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

type uniqueCheck struct {
	cache *cache.Cache
	space dms.Space
	arena *vector.Arena
	table *schema.Table
	index schema.Index
	types []types.Type
}

func (c *uniqueCheck) check(fresh, rivals []manifest.Part) error {
	const bytesPerKey, expansion = 64, 4
	size := 0
	for _, p := range fresh {
		d, err := c.cache.Describe(p.Segment)
		if err != nil {
			return err
		}
		size += bytesPerKey*len(c.types)*p.Live + expansion*d.Index(c.index.Keys, false).Size()
	}
	if size > c.room() {
		return c.checkInParts(c.stored(fresh), c.stored(rivals), size, 0)
	}
	defer c.arena.Rewind(c.arena.Mark())
	all := vector.NewTable(c.arena, c.types, vector.Capacity{})
	err := c.stored(fresh)(func(scratch *vector.Arena, b *vector.Batch) error {
		all.Append(scratch, b)
		return nil
	})
	if err != nil {
		return err
	}
	sorted := all.Batch(c.arena)
	if len(fresh) > 1 {
		sorted = c.sort(sorted)
	}
	for i := 1; i < sorted.Len; i++ {
		if i%vector.BatchRows == 0 {
			c.arena.Checkpoint()
		}
		if c.compare(sorted, i-1, sorted, i) == 0 {
			return c.violation(sorted, i)
		}
	}
	for _, rival := range rivals {
		if err := c.meet(sorted, rival); err != nil {
			return err
		}
	}
	return nil
}

// room returns the bytes that the keys being compared may take.
func (c *uniqueCheck) room() int {
	const shareOfMemory = 4
	pool := c.space.Memory
	room := int(pool.Limit() / shareOfMemory)
	for room/2 > pool.Floor() && !pool.HasRoomFor(room) {
		room /= 2
	}
	return room
}

// A keySource passes batches of keys to a function, with an arena for its work.
type keySource func(take func(scratch *vector.Arena, b *vector.Batch) error) error

// batches returns the source of so many pieces, each of which is loaded in its turn.
func (c *uniqueCheck) batches(pieces int, load func(scratch *vector.Arena, i int) (*vector.Batch, error)) keySource {
	return func(take func(*vector.Arena, *vector.Batch) error) error {
		scratch := vector.NewArena(c.space.Memory)
		defer scratch.Release()
		for i := range pieces {
			c.arena.Checkpoint()
			piece, err := load(scratch, i)
			if err == nil {
				err = piece.Split(scratch, func(b *vector.Batch) error { return take(scratch, b) })
			}
			if err != nil {
				return err
			}
			scratch.Rewind(vector.Mark{})
		}
		return nil
	}
}

// stored returns the keys of the live rows of some segments, but for those that are exempt.
func (c *uniqueCheck) stored(parts []manifest.Part) keySource {
	return c.batches(len(parts), func(scratch *vector.Arena, i int) (*vector.Batch, error) {
		p := parts[i]
		entries, rows, err := c.entries(scratch, p)
		if err != nil || p.Deleted == nil && !c.index.NullsDistinct {
			return entries, err
		}
		live := scratch.NoRows(p.Rows)
		for i, row := range rows.Flat(scratch).Ints {
			live.SetIf(i, p.Deleted == nil || !p.Deleted.Has(int(row)))
		}
		for i := 0; i < len(c.types) && c.index.NullsDistinct; i++ {
			keys.DropNulls(scratch, live, entries.Fetch(scratch, i))
		}
		return entries.Filter(scratch, live), nil
	})
}

// entries returns a segment's keys in order, and the number of the row of each.
func (c *uniqueCheck) entries(a *vector.Arena, p manifest.Part) (entries *vector.Batch, rows *vector.Vector, err error) {
	d, err := c.cache.Describe(p.Segment)
	if err != nil {
		return nil, nil, err
	}
	x := d.Index(c.index.Keys, false)
	entries = a.Batch(p.Rows, len(c.types))
	for i := range entries.Columns {
		column, err := c.cache.IndexColumn(a, p.Segment, x, i)
		if err != nil {
			return nil, nil, err
		}
		entries.Columns[i] = vector.Column{Vector: column}
	}
	rows, err = c.cache.IndexColumn(a, p.Segment, x, len(c.types))
	return entries, rows, err
}

func (c *uniqueCheck) sort(entries *vector.Batch) *vector.Batch {
	by := make([]keys.SortKey, len(c.types))
	for i, key := range c.index.Keys {
		by[i] = keys.SortKey{Values: entries.Columns[i].Vector, Type: c.types[i], Order: segment.OrderOf(key)}
	}
	sorted := entries.Select(c.arena, c.arena.Pick(keys.Sort(c.arena, by, entries.Len)))
	for i := range by {
		sorted.Fetch(c.arena, i)
	}
	return sorted
}

func isPlain(v *vector.Vector) bool { return v.Class == types.ClassInt && v.Nulls == nil }

func (c *uniqueCheck) compare(x *vector.Batch, i int, y *vector.Batch, j int) int {
	for k := range c.types {
		var order int
		if u, v := x.Columns[k].Vector, y.Columns[k].Vector; isPlain(u) && isPlain(v) {
			order = cmp.Compare(u.Integers().At(i), v.Integers().At(j))
		} else {
			order = keys.CellAt(u, i).Compare(keys.CellAt(v, j), c.types[k])
		}
		if c.index.Keys[k].Descending {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// meet looks for a live row of a segment among sorted keys. Each side in turn skips to the other's next key.
func (c *uniqueCheck) meet(sorted *vector.Batch, p manifest.Part) error {
	defer c.arena.Rewind(c.arena.Mark())
	c.arena.Checkpoint()
	entries, rows, err := c.entries(c.arena, p)
	if err != nil || sorted.Len == 0 || c.compare(entries, p.Rows-1, sorted, 0) < 0 {
		return err
	}
	for i, j := 0, 0; i < sorted.Len && j < entries.Len; {
		switch order := c.compare(sorted, i, entries, j); {
		case order < 0:
			i = c.skip(sorted, i, entries, j)
		case order > 0:
			j = c.skip(entries, j, sorted, i)
		case p.Deleted == nil || !p.Deleted.Has(int(rows.Integers().At(j))):
			return c.violation(sorted, i)
		default:
			j++
		}
	}
	return nil
}

// skip returns the first key of x after i that is not below key j of y, in time that grows with the log of the distance.
func (c *uniqueCheck) skip(x *vector.Batch, i int, y *vector.Batch, j int) int {
	const growth = 8
	step := 1
	for ; i+step < x.Len && c.compare(x, i+step, y, j) < 0; step *= growth {
		i += step
	}
	return i + 1 + sort.Search(min(step, x.Len-i)-1, func(n int) bool { return c.compare(x, i+1+n, y, j) >= 0 })
}

func (c *uniqueCheck) violation(entries *vector.Batch, i int) error {
	var names, values []string
	for k, id := range c.index.Columns() {
		value := "NULL"
		if cell := keys.CellAt(entries.Columns[k].Vector, i); !cell.Null {
			value = sqlerr.Excerpt(convert.DisplayValue(cell.Value(), c.types[k]))
		}
		names, values = append(names, c.table.Column(id).Name), append(values, value)
	}
	err := sqlerr.New(sqlerr.UniqueViolation, "duplicate key value violates unique constraint %q", c.index.Name)
	err.Constraint = c.index.Name
	return err.Detail("Key (%s)=(%s) would be in %s twice.", strings.Join(names, ", "), strings.Join(values, ", "), c.table.QualifiedName())
}
