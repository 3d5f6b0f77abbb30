package definition

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

func init() {
	define((*Parser).createTable, "CREATE TABLE", "CREATE UNLOGGED TABLE")
	define((*Parser).truncate, "TRUNCATE", "TRUNCATE TABLE")
	define(createView(false), "CREATE VIEW")
	define(createView(true), "CREATE OR ALTER VIEW", "CREATE OR REPLACE VIEW")
	define((*Parser).alterView, "ALTER VIEW")
	define((*Parser).lockTables, "LOCK", "LOCK TABLE")
	define(func(_ *Parser, start ast.Start) ast.Statement {
		panic(sqlerr.Unsupported("CREATE TYPE").At(start.Offset()).Hint("For an enum, use text with CHECK (column IN (...))."))
	}, "CREATE TYPE")
	define((*Parser).createSchema, "CREATE SCHEMA")
	for _, kind := range []ast.ObjectKind{ast.DatabaseObject, ast.SchemaObject, ast.TableObject, ast.ViewObject, ast.SequenceObject, ast.ProcedureObject, ast.FunctionObject} {
		define(drop(kind), "DROP "+string(kind))
	}
	define(drop(ast.ProcedureObject), "DROP PROC")
}

// createTable = [ IF NOT EXISTS ] name ( elements filegroups options onCommit | [ columns ] options onCommit AS query [ WITH [ NO ] DATA ] )
func (p *Parser) createTable(start ast.Start) ast.Statement {
	s := &ast.CreateTable{Start: start, IfNotExists: p.Accept("IF", "NOT", "EXISTS"), Name: p.Name()}
	if third := p.Ahead(2).Key; p.Is("(") && third != "," && third != ")" {
		p.tableElements(s)
		p.filegroups()
		s.Options, s.OnCommit = p.tableOptions(), p.onCommit()
		return s
	}
	s.ColumnNames, s.Options, s.OnCommit = p.ColumnList(), p.tableOptions(), p.onCommit()
	p.Expect("AS")
	s.Query = p.Query()
	if p.Accept("WITH", "NO", "DATA") {
		s.Query.Limit = ast.Limit{Count: &ast.Literal{Pos: s.Pos, Kind: ast.NumberLiteral, Text: "0"}}
	}
	p.Accept("WITH", "DATA")
	return s
}

// elements = "(" ( column | key | like ) { "," ( column | key | like ) } [ "," ] ")"
func (p *Parser) tableElements(s *ast.CreateTable) {
	p.Expect("(")
	for more := true; more; more = p.Accept(",") && !p.Is(")") {
		if p.atKey() {
			s.Keys = append(s.Keys, p.key(nil))
		} else if p.Accept("LIKE") {
			s.Like = append(s.Like, p.like(len(s.Columns)))
		} else {
			s.Columns = append(s.Columns, p.ColumnDefinition())
		}
	}
	if s.Columns == nil && s.Like == nil {
		panic(p.Unexpected().Hint("A table needs a column."))
	}
	p.Expect(")")
}

var likeOptions = strings.Fields("COMMENTS COMPRESSION CONSTRAINTS DEFAULTS GENERATED IDENTITY INDEXES STATISTICS STORAGE")

// like = LIKE name { ( INCLUDING | EXCLUDING ) ( ALL | DEFAULTS | CONSTRAINTS | INDEXES | IDENTITY | ... ) }
func (p *Parser) like(place int) ast.LikeTable {
	like := ast.LikeTable{Table: p.Name(), Place: place, Including: map[string]bool{}}
	for p.Is("INCLUDING") || p.Is("EXCLUDING") {
		includes, word := p.Advance().Key == "INCLUDING", p.Peek().Key
		if !p.Accept("ALL") && !p.AcceptAny(likeOptions...) {
			p.Fail()
		}
		for _, option := range likeOptions {
			if word == option || word == "ALL" {
				like.Including[option] = includes
			}
		}
	}
	return like
}

// filegroups = [ ON name ] [ TEXTIMAGE_ON name ], which SQL Server's scripts have and which mean nothing here
func (p *Parser) filegroups() {
	if !p.Is("ON", "COMMIT") && p.Accept("ON") {
		p.Label()
	}
	if p.Accept("TEXTIMAGE_ON") {
		p.Label()
	}
}

// onlyName = [ ONLY ] name. No table inherits from another, so the word changes nothing.
func (p *Parser) onlyName() ast.Name {
	if p.Ahead(1).IsName() {
		p.Accept("ONLY")
	}
	return p.Name()
}

var lockModes = map[string]ast.LockMode{
	"ACCESS SHARE": ast.ForReading, "ROW SHARE": ast.ForReading, "ROW EXCLUSIVE": ast.ForWriting, "SHARE UPDATE EXCLUSIVE": ast.ForWriting,
	"SHARE": ast.AgainstWriters, "SHARE ROW EXCLUSIVE": ast.AgainstWriters, "EXCLUSIVE": ast.AgainstWriters, "ACCESS EXCLUSIVE": ast.AgainstWriters,
}

// lockTables = onlyName { "," onlyName } [ IN mode MODE ]
func (p *Parser) lockTables(start ast.Start) ast.Statement {
	s := &ast.LockTables{Start: start, Tables: token.List(p, p.onlyName), Mode: ast.AgainstWriters}
	for words, mode := range lockModes {
		if p.Accept(strings.Fields("IN " + words + " MODE")...) {
			s.Mode = mode
		}
	}
	if s.Mode == ast.ForReading {
		p.Accept("NOWAIT")
	}
	p.Refuse("NOWAIT")
	return s
}

// truncate = onlyName { "," onlyName } [ ( RESTART | CONTINUE ) IDENTITY ] [ CASCADE | RESTRICT ]
func (p *Parser) truncate(start ast.Start) ast.Statement {
	s := &ast.Truncate{Start: start, Tables: token.List(p, p.onlyName)}
	s.RestartsIdentity = p.Accept("RESTART", "IDENTITY") || !p.Accept("CONTINUE", "IDENTITY") && !p.Dialect.Has(dialect.TruncateKeepsIdentity)
	p.AcceptAny("CASCADE", "RESTRICT") // no foreign key is enforced
	if p.Is("WITH", "(", "PARTITIONS") {
		panic(sqlerr.Unsupported("truncating some partitions").At(p.Peek().Pos).Hint("SWITCH them to another table, and truncate that."))
	}
	return s
}

func createView(replace bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		return p.view(&ast.CreateView{Start: start, Name: p.Name(), Replace: replace})
	}
}

// alterView = [ IF EXISTS ] name ( alterObject | view )
func (p *Parser) alterView(start ast.Start) ast.Statement {
	ifExists, name := p.Accept("IF", "EXISTS"), p.Name()
	if s := p.alterObject(start, name, ifExists); s != nil {
		return s
	}
	return p.view(&ast.CreateView{Start: start, Name: name, Replace: true, MustExist: true})
}

// view = [ columns ] [ WITH "(" viewDialect ")" ] AS query
func (p *Parser) view(s *ast.CreateView) *ast.CreateView {
	s.Columns = p.ColumnList()
	if p.Accept("WITH", "(", "DIALECT") {
		s.Dialect = p.viewDialect()
		p.Expect(")")
	} else if p.Accept("WITH") {
		p.Unsupported("the view option " + p.Peek().Key)
	}
	p.viewQuery(s, (*Parser).StoredQuery)
	if p.Is("WITH", "CHECK", "OPTION") {
		p.Unsupported("WITH CHECK OPTION")
	}
	return s
}

// viewDialect = DIALECT "=" word
func (p *Parser) viewDialect() *dialect.Dialect {
	p.Expect("=")
	at := p.Peek().Pos
	d, ok := dialect.Lookup(p.Word())
	if !ok {
		panic(sqlerr.New(sqlerr.InvalidParameter, "the dialects are %s", strings.Join(dialect.Names, ", ")).At(at))
	}
	return &d
}

func (p *Parser) viewQuery(s *ast.CreateView, query func(*Parser) *ast.Query) {
	p.Expect("AS")
	s.Query = query(p)
	s.Text = p.Source(s.Query.Pos)
	if s.Dialect != nil {
		s.Query = nested(s.Text, *s.Dialect, s.Query.Pos, query)
	}
}

// createSchema = [ IF NOT EXISTS ] ident [ AUTHORIZATION ident ]
func (p *Parser) createSchema(start ast.Start) ast.Statement {
	s := &ast.CreateSchema{Start: start, IfNotExists: p.Accept("IF", "NOT", "EXISTS"), Name: p.Ident()}
	if p.Accept("AUTHORIZATION") {
		s.Owner = p.Ident()
	}
	return s
}

// drop = [ IF EXISTS ] name { "," name } [ CASCADE | RESTRICT ]
func drop(kind ast.ObjectKind) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.Drop{Start: start, Kind: kind, IfExists: p.Accept("IF", "EXISTS"), Names: token.List(p, p.Name)}
		s.Cascade = !p.Accept("RESTRICT") && p.Accept("CASCADE")
		return s
	}
}

// onCommit = [ ON COMMIT ( PRESERVE ROWS | DELETE ROWS | DROP ) ]
func (p *Parser) onCommit() schema.OnCommit {
	switch {
	case p.Accept("ON", "COMMIT", "DROP"):
		return schema.DropOnCommit
	case p.Accept("ON", "COMMIT", "DELETE", "ROWS"):
		return schema.EmptyOnCommit
	}
	p.Accept("ON", "COMMIT", "PRESERVE", "ROWS")
	return ""
}
