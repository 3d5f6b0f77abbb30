package ddl

import (
	"cmp"
	"reflect"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.DefineSequence]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.DefineSequence) error {
			if s.Create {
				return permit.ToCreate(r, s.Name, schema.CreateTable, false)
			}
			return permit.OnObject(r, s.Name, schema.Alter)
		},
		Run: func(r statement.Request, s *ast.DefineSequence) (statement.Completion, error) {
			if s.Create {
				return statement.Done("CREATE SEQUENCE"), createSequence(r, s)
			}
			return statement.Done("ALTER SEQUENCE"), alterSequence(r, s)
		},
	})
}

func createSequence(r statement.Request, s *ast.DefineSequence) error {
	object, existing, err := Reserve(r, s.Name)
	switch {
	case err != nil:
		return err
	case object.Session != 0:
		return sqlerr.Unsupported("a temporary sequence").At(s.Name.Offset())
	case existing != nil || r.Catalog().Sequence(nameOf(object)) != nil:
		return statement.SkipIf(r, taken(s.Name), sqlerr.DuplicateTable, s.Skips)
	}
	sequence, err := ddl.Sequence(r.Catalog(), schema.Sequence{Object: object}, s.Options)
	if err != nil {
		return err
	}
	if err := restartSequence(r, *sequence, s.Options.RestartAt); err != nil {
		return err
	}
	return setOwningColumn(r, sequence, s.Options.OwnedBy)
}

func nameOf(o schema.Object) ast.Name { return ast.Name{{Text: o.Schema}, {Text: o.Name}} }

func alterSequence(r statement.Request, s *ast.DefineSequence) error {
	o := s.Options
	if found := r.Catalog().Sequence(s.Name); found != nil && found.Of != nil {
		return alterIdentity(r, found.Of, o)
	}
	entry, err := lockRelation(r, s.Name, ast.SequenceObject, s.Skips)
	if entry == nil || err != nil {
		return err
	}
	old := entry.Sequence
	sequence, err := ddl.Sequence(r.Catalog(), *old, o)
	switch {
	case err != nil:
	case o.Restart:
		err = restartSequence(r, *sequence, o.RestartAt)
	case sequence.Numbering != old.Numbering: // it goes on from where it is
		next, isTaken := r.Server().Counters.Position(r.Server().Store, r.Txn().View(), old)
		if isTaken {
			next += sequence.Numbering.Step
		}
		err = restartSequence(r, *sequence, &next)
	default:
		err = Define(r, &schema.Entry{Sequence: sequence})
	}
	if err != nil {
		return err
	}
	return setOwningColumn(r, sequence, o.OwnedBy)
}

// alterIdentity is ALTER SEQUENCE for the one that stands for a table's IDENTITY column.
func alterIdentity(r statement.Request, table *schema.Table, o ast.SequenceOptions) error {
	if !reflect.DeepEqual(o, ast.SequenceOptions{Pos: o.Pos, Restart: true, RestartAt: o.RestartAt}) {
		return sqlerr.Unsupported("changing the sequence of an identity, other than by RESTART,").At(o.Offset())
	}
	column := ast.Ident{Text: table.Columns[table.IdentityPosition()].Name}
	return r.Execute(&ast.AlterTable{Table: nameOf(table.Object), Actions: []ast.TableAction{ast.SetIdentity{Column: column, Verb: ast.Alters, RestartAt: o.RestartAt}}})
}

// restartSequence defines a sequence with a new counter. With nil, that starts where the sequence does.
func restartSequence(r statement.Request, s schema.Sequence, at *int64) error {
	if err := r.Txn().Apply(catalog.Define(catalog.CounterKey(&s.Numbering), nil)); err != nil {
		return err
	}
	s.Numbering, s.Modified = *s.Numbering.Restarted(at), catalog.Now()
	s.Numbering.Counter = r.Server().Store.NewID()
	return Define(r, &schema.Entry{Sequence: &s})
}

// restartNumbering restarts the IDENTITY column of a table that has been locked, and the sequences that its columns own.
func restartNumbering(r statement.Request, old *schema.Table) error {
	for _, column := range old.Columns {
		if owned := r.Catalog().OwnedSequence(column); owned != nil {
			if err := alterSequence(r, &ast.DefineSequence{Name: nameOf(owned.Object), Options: ast.SequenceOptions{Restart: true}}); err != nil {
				return err
			}
		}
	}
	i := old.IdentityPosition()
	if i < 0 {
		return nil
	}
	table := *old
	table.Columns = slices.Clone(old.Columns)
	table.Columns[i].Identity = old.Columns[i].Identity.Restarted(nil)
	return redefine(r, old, &table)
}

// tablesWith lists the tables, whoever may see them, that have a column which passes a test.
func tablesWith(r statement.Request, test func(schema.Column) bool) (tables []*schema.Table) {
	for _, entry := range (catalog.Catalog{Snapshot: r.Txn().Current(), Of: r.Database()}).Relations() {
		if entry.Table != nil && slices.ContainsFunc(entry.Table.Columns, test) {
			tables = append(tables, entry.Table)
		}
	}
	return tables
}

// changeColumns locks a table, and defines it again with what change makes of each column.
func changeColumns(r statement.Request, name ast.Name, change func(*schema.Column)) error {
	entry, err := lockRelation(r, name, ast.TableObject, false)
	if err != nil {
		return err
	}
	table := *entry.Table
	table.Columns = slices.Clone(table.Columns)
	for i := range table.Columns {
		change(&table.Columns[i])
	}
	return Define(r, &schema.Entry{Table: &table})
}

// setOwningColumn applies OWNED BY, if that was written.
func setOwningColumn(r statement.Request, s *schema.Sequence, owner ast.Name) error {
	if owner == nil {
		return nil
	}
	for _, table := range tablesWith(r, func(c schema.Column) bool { return c.Owns == s.ID }) {
		err := changeColumns(r, nameOf(table.Object), func(c *schema.Column) {
			if c.Owns == s.ID {
				c.Owns = 0
			}
		})
		if err != nil {
			return err
		}
	}
	if collate.SameName(owner.String(), "none") {
		return nil
	}
	missing := error(sqlerr.New(sqlerr.UndefinedColumn, "OWNED BY needs a column, as table.column, and there is no %q", owner).At(owner.Offset()))
	if len(owner) == 1 {
		return missing
	}
	err := changeColumns(r, owner[:len(owner)-1], func(c *schema.Column) {
		if collate.SameName(c.Name, owner.Last().Text) {
			c.Owns, missing = s.ID, nil
		}
	})
	return cmp.Or(err, missing)
}

func usersOf(r statement.Request, s *schema.Sequence) []*schema.Table {
	if s == nil {
		return nil
	}
	takesValue := s.NextValue()
	return tablesWith(r, func(c schema.Column) bool { return c.Default == takesValue })
}

// checkUnused fails if a default takes its values from a sequence, which may be nil.
func checkUnused(r statement.Request, s *schema.Sequence) error {
	if users := usersOf(r, s); users != nil {
		return sqlerr.New(sqlerr.DependentObjects, "a default of table %q uses sequence %q", users[0].Name, s.Name).Hint("Drop the default first.")
	}
	return nil
}

// detachSequence readies a sequence, which may be nil, to be dropped. With cascade, the defaults that use it go first.
func detachSequence(r statement.Request, s *schema.Sequence, cascade bool) error {
	if !cascade {
		return checkUnused(r, s)
	}
	return permit.Each(usersOf(r, s), func(table *schema.Table) error {
		return changeColumns(r, nameOf(table.Object), func(c *schema.Column) {
			if c.Default == s.NextValue() {
				c.Default, c.DefaultID, c.DefaultName = "", 0, ""
			}
		})
	})
}

// dropOwnedSequences drops those of the columns that a table no longer has.
func dropOwnedSequences(r statement.Request, old, table *schema.Table) error {
	return permit.Each(old.Columns, func(column schema.Column) error {
		if table.Position(column.ID) >= 0 {
			return nil
		}
		if owned := r.Catalog().OwnedSequence(column); owned != nil {
			return dropRelation(r, &ast.Drop{Kind: ast.SequenceObject}, nameOf(owned.Object))
		}
		return nil
	})
}
