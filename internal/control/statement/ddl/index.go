package ddl

import (
	"slices"
	"strings"

	"mppd/internal/compute/upkeep"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateIndex]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.CreateIndex) error {
			return permit.ToMaintain(r, s.Table)
		},
		Run: statement.As("CREATE INDEX", createIndex),
	})
	statement.Register(statement.Handler[*ast.AlterIndex]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.AlterIndex) error {
			return permit.ToMaintain(r, s.Table)
		},
		Run: statement.As("ALTER INDEX", alterIndex),
	})
	statement.Register(statement.Handler[*ast.DropIndex]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.DropIndex) error {
			return permit.Each(s.Indexes, func(index ast.IndexName) error { return toDropIndex(r, index) })
		},
		Run: statement.As("DROP INDEX", dropIndexes),
	})
}

func toDropIndex(r statement.Request, index ast.IndexName) error {
	table, err := tableOf(r, index)
	if err != nil { // the statement reports it, or IF EXISTS excuses it
		return nil
	}
	return permit.OnObject(r, table, schema.Alter)
}

// rewrite replaces some of a table's segments.
func rewrite(r statement.Request, job upkeep.Copy) error {
	changes, err := upkeep.Rewrite(r.Context(), r.Server().Dispatcher.Rewrite, r.Txn().View().Table(job.From.ID), job)
	if err != nil {
		return err
	}
	return r.Txn().Apply(changes...)
}

// lacksIndex returns the test for the segments that have no share of one of a table's indexes.
// One whose description cannot be read passes, so that rewriting it reports that.
func lacksIndex(r statement.Request, table *schema.Table) func(manifest.Part) bool {
	indexes := table.AllIndexes()
	return func(p manifest.Part) bool {
		d, err := r.Server().Store.Cache().Describe(p.Segment)
		return err != nil || slices.ContainsFunc(indexes, d.Lacks)
	}
}

// enforces reports whether a table keeps the key of an index unique.
func enforces(table *schema.Table, x schema.Index) bool {
	return slices.ContainsFunc(table.UniqueIndexes(), func(own schema.Index) bool {
		return slices.Equal(own.Keys, x.Keys) && (x.NullsDistinct || !own.NullsDistinct)
	})
}

// redesign gives a table other indexes. It rewrites the segments that they do not fit, and any others that rebuild picks.
func redesign(r statement.Request, old, table *schema.Table, rebuild func(manifest.Part) bool) error {
	moved := old.Storage.Kind != table.Storage.Kind || !slices.Equal(old.Storage.Keys, table.Storage.Keys)
	if err := Define(r, &schema.Entry{Table: table}); err != nil {
		return err
	}
	lacks := lacksIndex(r, table)
	pick := upkeep.Where(func(p manifest.Part) bool { return moved || lacks(p) || rebuild != nil && rebuild(p) })
	if err := rewrite(r, upkeep.Copy{From: old, To: table, Pick: pick, Origin: segment.Rebuilt}); err != nil {
		return err
	}
	unchecked := slices.DeleteFunc(table.UniqueIndexes(), func(x schema.Index) bool { return enforces(old, x) })
	return upkeep.CheckUnique(r.Context(), r.Server().Store, table, unchecked, r.Txn().View().Table(table.ID), manifest.Any, manifest.Any)
}

func createIndex(r statement.Request, s *ast.CreateIndex) error {
	old, err := lockRows(r, s.Table)
	if err != nil {
		return err
	}
	if strings.HasPrefix(old.Name, "#") && s.Index.Kind == schema.Nonclustered {
		return sqlerr.Unsupported("a nonclustered index on a temporary table").At(s.Table.Offset()).Hint("Use a clustered index.")
	}
	table, err := ddl.Index(old, s)
	if err != nil {
		return statement.SkipIf(r, err, sqlerr.DuplicateTable, s.IfNotExists)
	}
	return redesign(r, old, table, nil)
}

func noSuchIndex(name ast.Ident) error {
	return sqlerr.New(sqlerr.UndefinedObject, "index %q does not exist", name.Text).At(name.Offset())
}

// tableOf finds the table of an index that is named without one, as schema.index or table.index.
func tableOf(r statement.Request, index ast.IndexName) (table ast.Name, err error) {
	for _, entry := range r.Catalog().Temporaries() {
		if index.Schema == "" && entry.Table != nil && entry.Table.IndexNamed(index.Name.Text) != nil {
			return ast.Name{{Pos: index.Name.Pos, Text: schema.Temporary}, {Pos: index.Name.Pos, Text: entry.Table.Name}}, nil
		}
	}
	for _, in := range r.Catalog().SchemasFor(ast.Name{{Text: index.Schema}, index.Name}) {
		for _, entry := range r.Catalog().Relations(in) {
			if entry.Table == nil || entry.Table.IndexNamed(index.Name.Text) == nil {
				continue
			} else if table != nil {
				return nil, sqlerr.New(sqlerr.DuplicateAlias, "several tables have an index named %q", index.Name.Text).
					At(index.Name.Offset()).Hint("Say which with ON.")
			}
			table = ast.Name{{Pos: index.Name.Pos, Text: in}, {Pos: index.Name.Pos, Text: entry.Table.Name}}
		}
	}
	qualifier := (ast.Name{{Pos: index.Name.Pos, Text: index.Schema}})
	if table == nil {
		if entry, _ := r.Catalog().Find(qualifier); entry == nil {
			return nil, noSuchIndex(index.Name)
		}
		return qualifier, nil
	}
	return table, nil
}

func dropIndex(r statement.Request, name ast.IndexName, ifExists bool) (err error) {
	if name.Table == nil {
		if name.Table, err = tableOf(r, name); err != nil {
			return statement.SkipIf(r, err, sqlerr.UndefinedObject, ifExists)
		}
	}
	old, err := lockRows(r, name.Table)
	if err != nil {
		return statement.SkipIf(r, err, sqlerr.UndefinedTable, ifExists)
	}
	index := old.IndexNamed(name.Name.Text)
	if index == nil {
		return statement.SkipIf(r, noSuchIndex(name.Name), sqlerr.UndefinedObject, ifExists)
	}
	table, err := ddl.WithoutIndex(old, index, name.Name)
	if err != nil {
		return err
	}
	return redesign(r, old, table, nil)
}

func alterIndex(r statement.Request, s *ast.AlterIndex) error {
	old, err := lockRows(r, s.Table)
	if err != nil {
		return err
	}
	chosen := manifest.Any
	if s.Partition.Value != nil {
		partition, err := partitionNumber(r, old, s.Partition)
		if err != nil {
			return err
		}
		chosen = inPartition(partition)
	}
	if s.Index.Text != "" && old.IndexNamed(s.Index.Text) == nil {
		return noSuchIndex(s.Index)
	}
	if s.Upkeep == ast.Reorganize {
		return reorganize(r, old, chosen, s.CompressAll)
	}
	table, disable := *old, s.Upkeep == ast.Disable
	table.Indexes = slices.Clone(old.Indexes)
	if s.Index.Text != "" {
		table.IndexNamed(s.Index.Text).Disabled = disable
	} else {
		table.Storage.Disabled = disable && table.Storage.Kind != schema.Heap
		for i := range table.Indexes {
			table.Indexes[i].Disabled = disable
		}
	}
	if disable {
		chosen = nil
	}
	return redesign(r, old, &table, chosen)
}

func reorganize(r statement.Request, table *schema.Table, chosen func(manifest.Part) bool, compressAll bool) error {
	const leastToMerge = 2
	isOpen := func(p manifest.Part) bool { return p.IsRows() && table.Storage.Kind == schema.Columnstore }
	fragmented := upkeep.Fragmented(leastToMerge, func(p manifest.Part) bool { return compressAll && isOpen(p) })
	wanted := upkeep.Where(func(p manifest.Part) bool { return chosen(p) && (compressAll || !isOpen(p)) })
	pick := func(parts []manifest.Part) []manifest.Part { return fragmented(wanted(parts)) }
	return rewrite(r, upkeep.Copy{From: table, To: table, Pick: pick, Origin: segment.Reorganized})
}

func dropIndexes(r statement.Request, s *ast.DropIndex) error {
	for _, name := range s.Indexes {
		if err := dropIndex(r, name, s.IfExists); err != nil {
			return err
		}
	}
	return nil
}
