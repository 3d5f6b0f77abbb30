package manifest

import "mppd/internal/sql/schema"

// Footprint is at least the definitions and tables that some changes touch. The zero value is that of none.
type Footprint struct {
	keys map[string]bool
	// tables says of each whether some change of it is not bySegment.
	tables map[schema.ID]bool
}

// bySegment reports whether c concerns just one segment. Such changes of two transactions give the same table in either order.
func (c *Change) bySegment() bool {
	return c.Kind == AddSegment || c.Kind == DeleteRows || c.Kind == RemoveSegment || c.Kind == RelocateSegment
}

// tables lists those whose rows c changes.
func (c *Change) tables() []schema.ID {
	switch c.Kind {
	case Define:
		return nil
	case MovePartition:
		return []schema.ID{c.Table, c.Target}
	}
	return []schema.ID{c.Table}
}

// Add takes in more changes.
func (f *Footprint) Add(changes []Change) {
	for _, c := range changes {
		if c.Kind == Define {
			if f.keys == nil {
				f.keys = map[string]bool{}
			}
			f.keys[c.Key] = true
		}
		for _, id := range c.tables() {
			if f.tables == nil {
				f.tables = map[schema.ID]bool{}
			}
			f.tables[id] = f.tables[id] || !c.bySegment()
		}
	}
}

// Rebase is for a snapshot that some changes, within own, made of an older base. Given the changes that others
// have committed since, it returns what its own make of the new base, in time that depends only on those of the others.
// It returns nil if the order of the two lists could matter.
func (s *Snapshot) Rebase(own Footprint, others []Change, base *Snapshot) *Snapshot {
	next := *s
	var shared []Change
	for _, c := range others {
		if c.Kind == Define && own.keys[c.Key] {
			return nil
		} else if c.Kind == Define && own.keys != nil {
			next.define(c.Key, c.Entry)
		}
		for _, id := range c.tables() {
			switch whole, touched := own.tables[id]; {
			case !touched:
				next.setTable(id, base.Table(id))
			case whole || !c.bySegment():
				return nil
			default:
				shared = append(shared, c)
			}
		}
	}
	if own.keys == nil {
		next.catalog, next.byID = base.catalog, base.byID
	}
	rebased := next.With(shared)
	rebased.Sequence = base.Sequence
	return rebased
}

func (s *Snapshot) setTable(id schema.ID, t *Table) {
	if t.rows == 0 {
		s.tables, _, _ = s.tables.Delete(tableKey(id))
	} else {
		s.tables, _, _ = s.tables.Insert(tableKey(id), t)
	}
}
