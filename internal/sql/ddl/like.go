package ddl

import (
	"mppd/internal/data/list"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

// addColumns gives a new table the columns that are defined for it, with those of each LIKE in their place.
func (b *binder) addColumns(table *schema.Table, s *ast.CreateTable) {
	for place := range len(s.Columns) + 1 {
		for _, like := range s.Like {
			if like.Place == place {
				b.copyColumns(table, like)
			}
		}
		if place < len(s.Columns) {
			bind.AddColumn(table, b.Column(s.Columns[place]), s.Columns[place].Name)
		}
	}
}

// model returns the table of a LIKE. For a view it has only columns.
func (b *binder) model(like ast.LikeTable) *schema.Table {
	entry, err := b.Catalog.Relation(like.Table)
	ast.Must(like.Table, err)
	b.Require(schema.Select, entry.Relation(), like.Table)
	if entry.Table != nil {
		return entry.Table
	}
	all := &ast.Select{From: &ast.Table{Name: like.Table}, Items: []ast.SelectItem{{Expr: &ast.Star{}}}}
	table := &schema.Table{}
	b.columnsFromQuery(table, &ast.CreateTable{Query: &ast.Query{Pos: like.Table[0].Pos, Body: all}})
	return table
}

func (b *binder) copyColumns(table *schema.Table, like ast.LikeTable) {
	for _, c := range b.model(like).Columns {
		column := schema.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull, Mask: c.Mask}
		if like.Including["DEFAULTS"] {
			column.Default, column.DefaultDialect = c.Default, c.DefaultDialect
		}
		if from := c.Identity; from != nil && like.Including["IDENTITY"] {
			column.Identity = &schema.Identity{Seed: from.Seed, Step: from.Step, TakesValues: from.TakesValues}
		}
		bind.AddColumn(table, column, like.Table)
	}
}

// copyConstraints adds the checks, keys and indexes that a LIKE includes.
func (b *binder) copyConstraints(table *schema.Table, like ast.LikeTable) {
	from, at := b.model(like), like.Table[0].Pos
	if like.Including["CONSTRAINTS"] {
		for _, check := range from.Checks {
			check.ID, check.Mentions = 0, list.Map(check.Mentions, func(m schema.Mention) schema.Mention {
				m.Column = table.Columns[table.Find(from.Column(m.Column).Name)].ID
				return m
			})
			checkNameIsFree(table, check.Name, at)
			table.Checks = append(table.Checks, check)
		}
	}
	if !like.Including["INDEXES"] {
		return
	}
	for _, x := range from.AllIndexes() {
		columns := list.Map(x.Keys, func(key schema.IndexKey) ast.IndexColumn {
			return ast.IndexColumn{Name: ast.Ident{Pos: at, Text: from.Column(key.Column).Name}, Descending: key.Descending}
		})
		switch key := from.ConstraintNamed(x.Name); {
		case x.Kind == schema.Heap || x.Kind == schema.Columnstore:
		case key != nil:
			b.addKey(table, ast.Key{Pos: at, Kind: key.Kind, Columns: columns, NullsDistinct: x.NullsDistinct})
		default:
			addIndex(table, ast.Index{Pos: at, Kind: schema.Nonclustered, Columns: columns, Unique: x.Unique, NullsDistinct: x.NullsDistinct})
		}
	}
}
