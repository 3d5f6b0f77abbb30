package ddl

import (
	"cmp"
	"slices"

	"mppd/internal/compute/upkeep"
	"mppd/internal/control/materialized"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

func init() {
	statement.Register(statement.Handler[*ast.AlterRange]{
		Access:    statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.AlterRange) error { return permit.OnObject(r, s.Table, schema.Alter) },
		Run:       statement.As("ALTER TABLE", alterRange),
	})
	statement.Register(statement.Handler[*ast.Switch]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.Switch) error {
			return cmp.Or(permit.OnObject(r, s.Source, schema.Alter), permit.OnObject(r, s.Target, schema.Alter), permit.ToExpose(r, s.Source))
		},
		Run: statement.As("ALTER TABLE", switchPartition),
	})
}

func inPartition(partition int) func(manifest.Part) bool {
	return func(p manifest.Part) bool { return p.Partition == partition }
}

// partitionNumber returns the partition that a statement names, counting from zero.
func partitionNumber(r statement.Request, table *schema.Table, n ast.PartitionNumber) (int, error) {
	return ddl.PartitionNumber(r.Catalog(), table, n.Value, r.Args().Types, evaluator(r))
}

func alterRange(r statement.Request, s *ast.AlterRange) error {
	old, err := lockRows(r, s.Table)
	if err != nil {
		return err
	}
	table, at, err := ddl.Range(r.Catalog(), old, s, r.Args().Types, evaluator(r))
	if err == nil {
		err = Define(r, &schema.Entry{Table: table})
	}
	if err != nil {
		return err
	}
	renumber := manifest.Change{Kind: manifest.RenumberPartitions, Table: table.ID, Partition: at + 1, TargetPartition: at}
	if !s.Split {
		return r.Txn().Apply(renumber)
	}
	renumber.TargetPartition = at + 2
	if err := r.Txn().Apply(renumber); err != nil {
		return err
	}
	// A segment that lies wholly below the new boundary stays as it is.
	column := table.Column(table.Partitioning.Column)
	moves := func(p manifest.Part) bool {
		if p.Partition != at || !column.Type.AlwaysInt() {
			return p.Partition == at
		}
		d, err := r.Server().Store.Cache().Describe(p.Segment)
		if err != nil || d.Chunk(column.ID) == nil { // rewriting it reports the error
			return true
		}
		chunk := d.Chunk(column.ID)
		return table.Partitioning.Of(keys.Cell{Number: wide.From(chunk.Range.Max)}, column.Type) > at
	}
	return rewrite(r, upkeep.Copy{From: table, To: table, Pick: upkeep.Where(moves), Origin: segment.Reorganized})
}

// A side is one table of a SWITCH, and its partition.
type side struct {
	*schema.Table
	partition int
}

func lockSide(r statement.Request, name ast.Name, n ast.PartitionNumber) (s side, err error) {
	if s.Table, err = lockRows(r, name); err != nil {
		return s, err
	}
	if views := materialized.Of(r.Catalog(), s.Table); views != nil {
		return s, sqlerr.New(sqlerr.DependentObjects, "SWITCH cannot change %q, which materialized view %q uses", name, views[0].Name).
			At(name.Offset()).Hint("Disable the view first, and rebuild it afterwards.")
	}
	if n.Value != nil {
		s.partition, err = partitionNumber(r, s.Table, n)
	} else if s.Partitioning != nil {
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "SWITCH needs a PARTITION number for %q, which is partitioned", name).At(name.Offset())
	}
	return s, err
}

func partsOf(r statement.Request, s side) (parts []manifest.Part) {
	for _, p := range r.Txn().View().Table(s.ID).All() {
		if p.Partition == s.partition {
			parts = append(parts, p)
		}
	}
	return parts
}

func switchPartition(r statement.Request, s *ast.Switch) error {
	from, err := lockSide(r, s.Source, s.From)
	if err != nil {
		return err
	}
	to, err := lockSide(r, s.Target, s.To)
	if err != nil {
		return err
	}
	if err := ddl.Switch(s, from.Table, from.partition, to.Table, to.partition); err != nil {
		return err
	}
	if !s.TruncateTarget && partsOf(r, to) != nil {
		return sqlerr.New(sqlerr.WrongState, "SWITCH needs an empty target, and %q has rows there", s.Target).
			At(s.Target.Offset()).Hint("To discard them, add WITH (TRUNCATE_TARGET = ON).")
	}
	parts := partsOf(r, from)
	if from.Partitioning == nil && to.Partitioning != nil {
		if err := checkWithin(r, parts, from.Table, to); err != nil {
			return err
		}
	}
	if err := handOver(r, from, to, parts); err != nil || to.Checks == nil {
		return err
	}
	validation, err := ddl.Validation(r.Catalog(), to.Table, s.Target)
	if err != nil {
		return err
	}
	return runPlan(r, validation)
}

// handOver replaces the rows of one side by those of the other, which are in parts.
func handOver(r statement.Request, from, to side, parts []manifest.Part) error {
	err := r.Txn().Apply(manifest.Change{Kind: manifest.ClearPartition, Table: to.ID, Partition: to.partition})
	if err != nil {
		return err
	}
	unchecked := to.UniqueIndexes()
	if canAdopt(r, to.Table, from.Table, parts) {
		// A key needs no check if the source kept it unique too, and no other partition can have the same values.
		unchecked = slices.DeleteFunc(unchecked, func(x schema.Index) bool {
			return enforces(from.Table, x) && (to.Partitioning == nil || slices.Contains(x.Columns(), to.Partitioning.Column))
		})
		err = r.Txn().Apply(manifest.Change{
			Kind: manifest.MovePartition, Table: from.ID, Partition: from.partition, Target: to.ID, TargetPartition: to.partition,
		})
	} else {
		err = rewrite(r, upkeep.Copy{From: from.Table, To: to.Table, Pick: upkeep.Where(inPartition(from.partition)), Origin: segment.Rebuilt})
	}
	if err != nil {
		return err
	}
	return upkeep.CheckUnique(r.Context(), r.Server().Store, to.Table, unchecked, r.Txn().View().Table(to.ID), inPartition(to.partition), manifest.Any)
}

// canAdopt reports whether a table can take another's segments as they are. It cannot if
// they lack one of its indexes, or if dropping columns has numbered the two tables' apart.
func canAdopt(r statement.Request, to, from *schema.Table, parts []manifest.Part) bool {
	sameIDs := slices.EqualFunc(from.Columns, to.Columns, func(x, y schema.Column) bool { return x.ID == y.ID })
	return sameIDs && from.LastDropped <= to.NextColumnID()-1 && !slices.ContainsFunc(parts, lacksIndex(r, to))
}

// checkWithin checks that all the rows of some segments belong in a partition.
func checkWithin(r statement.Request, parts []manifest.Part, from *schema.Table, to side) error {
	a := vector.NewArena(r.Server().Store.Memory())
	defer a.Release()
	column := from.Columns[to.Position(to.Partitioning.Column)]
	values := to.Partitioning.Values(to.partition)
	for _, p := range parts {
		stored, err := r.Server().Store.Cache().Columns(a, p.Segment, cache.KeepDecoded, column)
		if err != nil {
			return err
		}
		for row := range p.LiveRows(a).All() {
			if v := keys.CellAt(stored.Columns[0].Vector, row); !values.From.Precedes(v, column.Type) || values.To.Precedes(v, column.Type) {
				return outOfPartition(v, column, to)
			}
		}
		a.Rewind(vector.Mark{})
	}
	return nil
}

func outOfPartition(v keys.Cell, column schema.Column, to side) error {
	text := "NULL"
	if !v.Null {
		text = sqlerr.Excerpt(convert.DisplayValue(v.Value(), column.Type))
	}
	return sqlerr.New(sqlerr.CheckViolation, "SWITCH needs all rows to belong in partition %d of %q", to.partition+1, to.Name).
		Detail("A row has %s = %s.", column.Name, text)
}

func evaluator(r statement.Request) ddl.Evaluator {
	return func(e ast.Expr) (*expr.Expr, error) { return statement.Evaluate(r, e) }
}
