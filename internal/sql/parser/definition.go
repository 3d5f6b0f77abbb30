package parser

import (
	"mppd/internal/sql/ast"
)

func init() {
	define((*parser).createTable, "CREATE TABLE")
	define((*parser).alterTable, "ALTER TABLE")
	define((*parser).renameObject, "RENAME OBJECT")
	define((*parser).truncate, "TRUNCATE", "TRUNCATE TABLE")
	define(createView(false, false), "CREATE VIEW")
	define(createView(true, false), "CREATE OR ALTER VIEW", "CREATE OR REPLACE VIEW")
	define(createView(true, true), "ALTER VIEW")
	define((*parser).createSchema, "CREATE SCHEMA")
	define((*parser).createDatabase, "CREATE DATABASE")
	for _, kind := range []ast.ObjectKind{ast.DatabaseObject, ast.SchemaObject, ast.TableObject, ast.ViewObject} {
		define(drop(kind), "DROP "+string(kind))
	}
}

// createTable = [ IF NOT EXISTS ] name ( elements options | [ columns ] options AS query )
func (p *parser) createTable(start ast.Start) ast.Statement {
	s := &ast.CreateTable{Start: start, IfNotExists: p.accept("IF", "NOT", "EXISTS"), Name: p.name()}
	if third := p.ahead(2).key; p.is("(") && third != "," && third != ")" {
		p.tableElements(s)
		s.Options = p.tableOptions()
		return s
	}
	s.ColumnNames, s.Options = p.columnList(), p.tableOptions()
	p.expect("AS")
	s.Query = p.query()
	return s
}

// elements = "(" ( column | key ) { "," ( column | key ) } [ "," ] ")"
func (p *parser) tableElements(s *ast.CreateTable) {
	p.expect("(")
	for more := true; more; more = p.accept(",") && !p.is(")") {
		if p.atKey() {
			s.Keys = append(s.Keys, p.key(nil))
		} else {
			s.Columns = append(s.Columns, p.columnDefinition())
		}
	}
	if s.Columns == nil {
		panic(p.unexpected().Hint("A table needs a column."))
	}
	p.expect(")")
}

func (p *parser) columnDefinitions() []ast.ColumnDefinition {
	columns := []ast.ColumnDefinition{p.columnDefinition()}
	for p.accept(",") && !p.is(")") { // T-SQL allows a last comma
		columns = append(columns, p.columnDefinition())
	}
	return columns
}

// column = ident type { COLLATE name | [ NOT ] NULL | [ CONSTRAINT name ] DEFAULT value | key }
func (p *parser) columnDefinition() ast.ColumnDefinition {
	c := ast.ColumnDefinition{Name: p.ident()}
	if p.is("AS") {
		p.unsupported("a computed column")
	}
	for c.Type = p.typeName(); ; {
		switch {
		case p.accept("COLLATE"):
			c.Collation = p.name().Last()
		case p.accept("NOT", "NULL"):
			c.NotNull = true
		case p.accept("NULL"):
		case p.atKey():
			c.Keys = append(c.Keys, p.key(&c.Name))
		case p.accept("CONSTRAINT"):
			p.ident()
		case p.accept("DEFAULT"):
			pos := p.pos()
			c.Default = p.value()
			c.DefaultText = p.source(pos)
		default:
			p.refuse("IDENTITY")
			return c
		}
	}
}

// alterTable = [ IF EXISTS ] name RENAME [ [ COLUMN ] ident ] TO ident
func (p *parser) alterTable(start ast.Start) ast.Statement {
	s := &ast.Rename{Start: start, IfExists: p.accept("IF", "EXISTS"), Object: p.name()}
	if storage := p.alterStorage(start, s.Object); storage != nil {
		return storage
	}
	if !p.accept("RENAME") {
		p.unsupported("ALTER TABLE " + p.peek().key)
	}
	return p.renameTo(s)
}

// renameObject = [ "::" ] name [ COLUMN ident ] TO ident
func (p *parser) renameObject(start ast.Start) ast.Statement {
	p.accept("::")
	return p.renameTo(&ast.Rename{Start: start, Object: p.name()})
}

func (p *parser) renameTo(s *ast.Rename) ast.Statement {
	if p.accept("COLUMN") || !p.is("TO") {
		s.Column = p.ident()
	}
	p.expect("TO")
	if s.To = p.ident(); p.is(".") {
		panic(p.unexpected().Hint("The new name has one part: an object keeps its schema."))
	}
	return s
}

// truncate = name { "," name }
func (p *parser) truncate(start ast.Start) ast.Statement {
	return &ast.Truncate{Start: start, Tables: list(p, p.name)}
}

// createView = name [ columns ] AS query
func createView(replace, mustExist bool) production {
	return func(p *parser, start ast.Start) ast.Statement {
		s := &ast.CreateView{Start: start, Name: p.name(), Columns: p.columnList(), Replace: replace, MustExist: mustExist}
		p.refuse("WITH")
		p.expect("AS")
		s.Query = p.query()
		s.Text = p.source(s.Query.Pos)
		return s
	}
}

// createSchema = [ IF NOT EXISTS ] ident [ AUTHORIZATION dbo ]
func (p *parser) createSchema(start ast.Start) ast.Statement {
	s := &ast.CreateSchema{Start: start, IfNotExists: p.accept("IF", "NOT", "EXISTS"), Name: p.ident()}
	p.accept("AUTHORIZATION", "DBO")
	p.refuse("AUTHORIZATION")
	return s
}

// createDatabase = ident [ COLLATE name ]
func (p *parser) createDatabase(start ast.Start) ast.Statement {
	s := &ast.CreateDatabase{Start: start, Name: p.ident()}
	if p.accept("COLLATE") {
		s.Collation = p.ident()
	}
	if p.is("(") {
		p.unsupported("a database option")
	}
	return s
}

// drop = [ IF EXISTS ] name { "," name } [ CASCADE | RESTRICT ]
func drop(kind ast.ObjectKind) production {
	return func(p *parser, start ast.Start) ast.Statement {
		s := &ast.Drop{Start: start, Kind: kind, IfExists: p.accept("IF", "EXISTS"), Names: list(p, p.name)}
		s.Cascade = !p.accept("RESTRICT") && p.accept("CASCADE")
		return s
	}
}
