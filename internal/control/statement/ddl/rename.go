package ddl

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/materialized"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/statement/security"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.Rename]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.Rename) error {
			if s.Object == nil { // lockRelation checks the table of the index
				return nil
			}
			return permit.OnObject(r, s.Object, schema.Alter)
		},
		Run: statement.As("ALTER TABLE", rename),
	})
	statement.Register(statement.Handler[*ast.Transfer]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.Transfer) error {
			return cmp.Or(permit.OnObject(r, s.Object, schema.Control), r.Catalog().Require(schema.Alter, r.Catalog().SchemaSecurable(s.To.Text)))
		},
		Run: transfer,
	})
	statement.RegisterProcedure("sp_rename", "@objname nvarchar(1035), @newname nvarchar(max), @objtype varchar(13) = NULL", statement.WritesDatabase, spRename)
}

func rename(r statement.Request, s *ast.Rename) error {
	if s.Object == nil {
		table, err := tableOf(r, ast.IndexName{Schema: s.IndexSchema, Name: s.Index})
		if err != nil {
			return statement.SkipIf(r, err, sqlerr.UndefinedObject, s.IfExists)
		}
		return rename(r, &ast.Rename{Start: s.Start, Object: table, Index: s.Index, To: s.To})
	}
	kind := ast.TableObject
	whole := s.Column.Text == "" && s.Constraint.Text == "" && s.Index.Text == ""
	if whole {
		kind = ""
	}
	entry, err := lockRelation(r, s.Object, kind, s.IfExists)
	if entry == nil || err != nil {
		return err
	}
	if whole {
		return move(r, entry, ast.Name{{Pos: s.To.Pos, Text: entry.Relation().Schema}, s.To})
	}
	table := *entry.Table
	table.Columns, table.Indexes, table.Constraints = slices.Clone(table.Columns), slices.Clone(table.Indexes), slices.Clone(table.Constraints)
	table.Checks = slices.Clone(table.Checks)
	if s.Column.Text != "" {
		err = renameColumn(&table, s.Column, s.To)
	} else {
		err = renamePart(&table, s)
	}
	if err != nil {
		return err
	}
	return Define(r, &schema.Entry{Table: &table})
}

func transfer(r statement.Request, s *ast.Transfer) (statement.Completion, error) {
	const command = "ALTER SCHEMA"
	entry, err := lockRelation(r, s.Object, "", s.IfExists)
	if entry == nil || err != nil {
		return statement.Done(command), err
	}
	// As in T-SQL its permissions go, since it may now have an owner who did not give them.
	if id := entry.Relation().ID; r.Catalog().Access(id).Grants != nil {
		if err := r.Txn().Apply(security.PutAccess(id, schema.Access{Owner: r.Catalog().Access(id).Owner})); err != nil {
			return statement.None, err
		}
	}
	return statement.Done(command), move(r, entry, ast.Name{s.To, {Pos: s.To.Pos, Text: entry.Relation().Name}})
}

// move gives an object that has been locked another name, which has two parts.
func move(r statement.Request, entry *schema.Entry, name ast.Name) error {
	old := entry.Relation()
	if strings.HasPrefix(old.Name, "#") {
		return sqlerr.Unsupported("renaming a temporary table").At(name.Offset())
	}
	if entry.Materialization() != nil {
		return sqlerr.Unsupported("renaming a materialized view").At(name.Offset())
	}
	if err := cmp.Or(checkUnbound(r, old), checkUnused(r, entry.Sequence), materialized.CheckFree(entry.Table)); err != nil {
		return err
	}
	object, existing, err := Reserve(r, name)
	switch {
	case err != nil:
		return err
	case object.Session != old.Session:
		return sqlerr.Unsupported("making a table temporary or permanent").At(name.Offset())
	case existing != nil && existing != entry:
		return taken(name)
	}
	if err := r.Txn().Apply(catalog.Define(r.Catalog().RelationKey(old), nil)); err != nil {
		return err
	}
	return Define(r, entry.Renamed(object.Schema, object.Name))
}

func renameColumn(table *schema.Table, from, to ast.Ident) error {
	i := table.Find(from.Text)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, "column %q does not exist", from.Text).At(from.Offset())
	}
	if other := table.Find(to.Text); other >= 0 && other != i {
		return sqlerr.New(sqlerr.DuplicateColumn, "there is already a column named %q", to.Text).At(to.Offset())
	}
	table.Columns[i].Name = to.Text
	for c, check := range table.Checks {
		table.Checks[c] = check.WithColumnRenamed(table.Columns[i].ID, to.Text)
	}
	return nil
}

// renamePart renames an index or a constraint. An enforced key and its index share their name.
func renamePart(table *schema.Table, s *ast.Rename) error {
	from := s.Constraint
	if from.Text == "" {
		from = s.Index
	}
	names := func(name string) (found []*string) {
		if index := table.IndexNamed(name); index != nil {
			found = append(found, &index.Name)
		}
		if key := table.ConstraintNamed(name); key != nil {
			found = append(found, &key.Name)
		}
		if check := table.CheckNamed(name); check != nil {
			found = append(found, &check.Name)
		}
		if column := table.DefaultNamed(name); column != nil {
			found = append(found, &column.DefaultName)
		}
		return found
	}
	old, others := names(from.Text), names(s.To.Text)
	switch {
	case old == nil:
		return sqlerr.New(sqlerr.UndefinedObject, "table %q has no index or constraint named %q", table.Name, from.Text).At(from.Offset())
	case others != nil && !slices.Equal(old, others):
		return sqlerr.New(sqlerr.DuplicateTable, "table %q already has an index or constraint named %q", table.Name, s.To.Text).At(s.To.Offset())
	}
	for _, name := range old {
		*name = s.To.Text
	}
	return nil
}

func spRename(r statement.Request, args []types.Value) error {
	const longestName = 128
	name, err := statement.ObjectName(args[0])
	if err != nil {
		return err
	}
	if length := len([]rune(args[1].Bytes)); length == 0 || length > longestName {
		return sqlerr.New(sqlerr.InvalidParameter, "the new name must have 1 to %d characters", longestName)
	}
	s := &ast.Rename{Object: name, To: ast.Ident{Text: args[1].Bytes}}
	kind := collate.FoldName(args[2].Bytes)
	if entry, _ := r.Catalog().Find(name); kind == "" && entry == nil && len(name) > 1 {
		if table, _ := r.Catalog().Find(name[:len(name)-1]); table != nil {
			kind = "column"
		}
	}
	switch {
	case kind == "column" && len(name) > 1:
		s.Object, s.Column = name[:len(name)-1], name.Last()
	case kind == "index" && len(name) > 1:
		s.Object, s.Index = name[:len(name)-1], name.Last()
	case kind != "" && kind != "object":
		return sqlerr.Unsupported("sp_rename of %q as %s", name, args[2].Bytes)
	}
	return r.Execute(s)
}
