package materialized

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// Overrides has the rows of tables that exist only in one plan.
type Overrides map[schema.ID]*manifest.Table

// add returns a table that is defined like another, and has the given rows.
func (s Overrides) add(like *schema.Table, rows *manifest.Table) *schema.Table {
	const firstID = 1 << 62
	table := *like
	table.ID = firstID + schema.ID(len(s))
	s[table.ID] = rows
	return &table
}

// A delta is what a statement did to a table, as if it first removed rows and then added some.
type delta struct {
	table                  schema.ID
	before, between, after *manifest.Table
	removed, added         *manifest.Table
}

func isDeletion(c manifest.Change) bool { return c.Kind == manifest.DeleteRows }

// deltaOf copies no rows: those added and removed are views of the segments that hold them.
func deltaOf(before *manifest.Snapshot, table schema.ID, changes []manifest.Change) delta {
	var deletions, removed, added []manifest.Change
	for _, c := range changes {
		if !isDeletion(c) {
			added = append(added, c)
			continue
		}
		part, _ := before.Table(table).Find(c.Distribution, c.SegmentID)
		others := c
		others.Rows = slices.Clone(c.Rows)
		others.Rows.Not(part.Rows)
		whole := manifest.Change{Kind: manifest.AddSegment, Table: table, Distribution: c.Distribution, Partition: part.Partition, Segment: part.Segment}
		if removed == nil {
			whole.Totals = before.Table(table).Totals()
		}
		deletions, removed = append(deletions, c), append(removed, whole, others)
	}
	return delta{
		table: table, before: before.Table(table), between: before.With(deletions).Table(table),
		removed: manifest.TableOf(table, removed), added: manifest.TableOf(table, added),
	}
}

// A statement is one write to a hidden table.
type statement struct {
	query     *plan.Query
	maker     *expr.ColumnMaker
	overrides Overrides
}

func newStatement() statement { return statement{maker: new(expr.ColumnMaker), overrides: Overrides{}} }

// A reading says which rows each scan of a view reads. Nil means those of its table.
type reading []*manifest.Table

// reading has one scan of the changed table read changed, the table's scans before it earlier, and those after it later.
// Summed over each choice of that scan, these make the change in a join of a table with itself.
func (v *view) reading(table schema.ID, at int, earlier, changed, later *manifest.Table) reading {
	r := make(reading, len(v.scans))
	for _, i := range occurrences(v.scans, table) {
		r[i] = later
		if i < at {
			r[i] = earlier
		}
	}
	r[at] = changed
	return r
}

// instance returns the view's shape over new scans, for use in a statement.
func (v *view) instance(s statement, r reading) *shape {
	scans := make([]*plan.Scan, len(v.scans))
	for i, scan := range v.scans {
		table := scan.Table
		if r[i] != nil {
			table = s.overrides.add(table, r[i])
		}
		scans[i] = &plan.Scan{Table: table, Columns: s.maker.Like(scan.Columns...)}
	}
	return v.over(scans)
}

// follow returns the statements that bring the hidden table up to date with a delta.
func (v *view) follow(d delta) (statements []statement) {
	for _, at := range occurrences(v.scans, d.table) {
		lost := v.reading(d.table, at, d.between, d.removed, d.before)
		switch {
		case d.removed.Rows() == 0:
		case v.subtracts():
			statements = append(statements, v.addition(lost, true))
		default:
			left := v.reading(d.table, at, d.between, d.between, d.between)
			statements = append(statements, v.removal(lost), v.recomputation(lost, left))
		}
	}
	for _, at := range occurrences(v.scans, d.table) {
		if d.added.Rows() > 0 {
			statements = append(statements, v.addition(v.reading(d.table, at, d.after, d.added, d.between), false))
		}
	}
	return statements
}

// addition appends the aggregates of some rows, or their negatives.
func (v *view) addition(r reading, negated bool) statement {
	s := newStatement()
	own := v.instance(s, r)
	rows, keys := own.rows(s.maker)
	p := own.aggregate(s.maker, rows, keys)
	if negated {
		p = p.negated(s.maker)
	}
	s.query = p.insertInto(s.maker, v.Stored)
	return s
}

// removal deletes the groups that have lost rows.
func (v *view) removal(lost reading) statement {
	s := newStatement()
	p, scan := v.read(s.maker, v.Stored)
	scan.RowID = s.maker.New("row id", types.BigInt)
	write := &plan.Write{Unary: plan.Over(v.inGroups(s, scan, p.keys, lost)), Table: v.Stored, RowID: scan.RowID}
	s.query = &plan.Query{Root: write, Columns: s.maker}
	return s
}

// recomputation appends the groups that have lost rows, from the rows that are left.
func (v *view) recomputation(lost, left reading) statement {
	s := newStatement()
	own := v.instance(s, left)
	rows, keys := own.rows(s.maker)
	s.query = own.aggregate(s.maker, v.inGroups(s, rows, keys, lost), keys).insertInto(s.maker, v.Stored)
	return s
}

// inGroups keeps the rows of node whose keys are those of a row in a reading.
func (v *view) inGroups(s statement, node plan.Node, keys []*expr.Column, r reading) plan.Node {
	rows, wanted := v.instance(s, r).rows(s.maker)
	join := &plan.Join{Kind: plan.Semi, Left: node, Right: rows}
	for i, key := range keys {
		join.On = append(join.On, expr.Predicate(expr.OpSame, key.Ref(), wanted[i].Ref()))
	}
	return join
}

// compaction appends the merged groups of some former rows of the hidden table.
func (v *view) compaction(old *manifest.Table) statement {
	s := newStatement()
	p, _ := v.read(s.maker, s.overrides.add(v.Stored, old))
	s.query = v.merge(s.maker, p).insertInto(s.maker, v.Stored)
	return s
}
