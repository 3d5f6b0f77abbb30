package ddl

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

const propertyLevels = `@level0type varchar(128) = NULL, @level0name sysname = NULL, @level1type varchar(128) = NULL, @level1name sysname = NULL,
	@level2type varchar(128) = NULL, @level2name sysname = NULL`

func init() {
	statement.Register(statement.Handler[*ast.Comment]{
		Access:    statement.WritesDatabase,
		Authorize: permit.CheckedLater[*ast.Comment],
		Run:       statement.As("COMMENT", comment),
	})
	const withValue = "@name sysname, @value nvarchar(max) = NULL, " + propertyLevels
	statement.RegisterProcedure("sp_addextendedproperty", withValue, statement.WritesDatabase, propertyProcedure(ast.Creates))
	statement.RegisterProcedure("sp_updateextendedproperty", withValue, statement.WritesDatabase, propertyProcedure(ast.Alters))
	statement.RegisterProcedure("sp_dropextendedproperty", "@name sysname, "+propertyLevels, statement.WritesDatabase, propertyProcedure(ast.Drops))
}

// A subject is what a property describes.
type subject struct {
	id   schema.ID
	part schema.Part
}

func comment(r statement.Request, s *ast.Comment) error {
	on, err := commented(r, s)
	if err != nil {
		return sqlerr.From(err).At(s.Name.Offset())
	}
	return changeProperty(r, on, schema.Description, func(bool) (*string, error) {
		if s.Text == "" {
			return nil, nil
		}
		return &s.Text, nil
	})
}

func commented(r statement.Request, s *ast.Comment) (subject, error) {
	switch s.Kind {
	case ast.DatabaseObject:
		if catalog.DatabaseKey(s.Name.String()) != catalog.DatabaseKey(r.Database().Name) {
			return subject{}, sqlerr.Unsupported("a reference to another database")
		}
		return databaseSubject(r)
	case ast.SchemaObject:
		return schemaSubject(r, s.Name.String())
	case ast.ColumnObject:
		return relationSubject(r, s.Name[:len(s.Name)-1], s.Kind, s.Name.Last().Text)
	case ast.ConstraintObject:
		return relationSubject(r, s.Table, s.Kind, s.Name.Last().Text)
	case ast.IndexObject:
		table, err := tableOf(r, ast.IndexName{Schema: s.Name.Qualifier(1), Name: s.Name.Last()})
		if err != nil {
			return subject{}, err
		}
		return relationSubject(r, table, s.Kind, s.Name.Last().Text)
	}
	return relationSubject(r, s.Name, "", "")
}

func databaseSubject(r statement.Request) (subject, error) {
	return subject{id: r.Database().ID}, permit.OnDatabase(r, schema.Alter)
}

func schemaSubject(r statement.Request, name string) (subject, error) {
	if err := r.Lock(r.Catalog().SchemaKey(name), txn.Shared); err != nil {
		return subject{}, err
	}
	on := r.Catalog().SchemaSecurable(name)
	if on.ID == 0 {
		return subject{}, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", name)
	}
	return subject{id: on.ID}, r.Catalog().Require(schema.Alter, on)
}

// relationSubject locks a relation and, if a kind is given, finds its part with a name.
func relationSubject(r statement.Request, relation ast.Name, kind ast.ObjectKind, name string) (subject, error) {
	entry, err := lockRelation(r, relation, "", false)
	if err != nil {
		return subject{}, err
	}
	on := subject{id: entry.Relation().ID}
	if kind == "" {
		return on, nil
	}
	table, missing := cmp.Or(entry.Table, &schema.Table{}), sqlerr.UndefinedObject
	switch kind {
	case ast.ColumnObject:
		if entry.View != nil {
			if table.Columns, err = ddl.ViewColumns(r.Catalog(), entry.View); err != nil {
				return on, err
			}
		}
		missing = sqlerr.UndefinedColumn
		if i := table.Find(name); i >= 0 {
			on.part.Column = entry.ColumnKey(i, name)
		}
	case ast.IndexObject:
		if index := table.IndexNamed(name); index != nil {
			on.part.Index = index.Number
		}
	case ast.ConstraintObject:
		for other, id := range table.ConstraintIDs() {
			if collate.SameName(other, name) {
				on.part.Constraint = id
			}
		}
	default:
		return on, sqlerr.Unsupported("an extended property of a %s", kind)
	}
	if on.part == (schema.Part{}) {
		return on, sqlerr.New(missing, "%q has no %s named %q", relation, strings.ToLower(string(kind)), name)
	}
	return on, nil
}

// changeProperty gives a property the value that change returns, or with nil removes it.
func changeProperty(r statement.Request, on subject, name string, change func(exists bool) (*string, error)) error {
	if err := r.Lock(catalog.PropertiesKey(on.id), txn.Exclusive); err != nil {
		return err
	}
	old := r.Catalog().Properties(on.id)
	others := slices.DeleteFunc(slices.Clone(old), func(p schema.Property) bool { return p.Part == on.part && collate.SameName(p.Name, name) })
	value, err := change(len(others) < len(old))
	if err != nil {
		return err
	}
	if value != nil {
		others = append(others, schema.Property{Part: on.part, Name: name, Value: *value})
	}
	return r.Txn().Apply(catalog.PutProperties(on.id, others))
}

func propertyProcedure(verb ast.Verb) func(statement.Request, []types.Value) error {
	return func(r statement.Request, args []types.Value) error {
		name := args[0].Bytes
		if name == "" {
			return sqlerr.New(sqlerr.InvalidParameter, "an extended property needs a name")
		}
		on, err := subjectAtLevels(r, args[len(args)-6:])
		if err != nil {
			return err
		}
		return changeProperty(r, on, name, func(exists bool) (*string, error) {
			switch {
			case exists && verb == ast.Creates:
				return nil, sqlerr.New(sqlerr.DuplicateObject, "the property %q already exists", name)
			case !exists && verb != ast.Creates:
				return nil, sqlerr.New(sqlerr.UndefinedObject, "the property %q does not exist", name)
			case verb == ast.Drops:
				return nil, nil
			}
			return &args[1].Bytes, nil
		})
	}
}

// subjectAtLevels reads the type and the name of a schema, of a relation in it, and of a part of that.
func subjectAtLevels(r statement.Request, levels []types.Value) (subject, error) {
	switch {
	case levels[0].Null:
		return databaseSubject(r)
	case !strings.EqualFold(levels[0].Bytes, "SCHEMA"):
		return subject{}, sqlerr.Unsupported("an extended property of a %s", sqlerr.Excerpt(levels[0].Bytes))
	case levels[2].Null:
		return schemaSubject(r, levels[1].Bytes)
	}
	return relationSubject(r, ast.Name{{Text: levels[1].Bytes}, {Text: levels[3].Bytes}}, ast.ObjectKind(strings.ToUpper(levels[4].Bytes)), levels[5].Bytes)
}

// dropStaleProperties removes those of the parts that a table no longer has.
func dropStaleProperties(r statement.Request, table *schema.Table) error {
	old := r.Catalog().Properties(table.ID)
	kept := slices.DeleteFunc(slices.Clone(old), func(p schema.Property) bool { return !table.Has(p.Part) })
	if len(kept) == len(old) {
		return nil
	}
	return r.Txn().Apply(catalog.PutProperties(table.ID, kept))
}
