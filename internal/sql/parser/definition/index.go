package definition

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

func init() {
	define(createIndex(schema.Nonclustered, false), "CREATE INDEX", "CREATE NONCLUSTERED INDEX")
	define(createIndex(schema.Nonclustered, true), "CREATE UNIQUE INDEX", "CREATE UNIQUE NONCLUSTERED INDEX")
	define(createIndex(schema.Clustered, false), "CREATE CLUSTERED INDEX")
	define(createIndex(schema.Clustered, true), "CREATE UNIQUE CLUSTERED INDEX")
	define(createIndex(schema.Columnstore, false), "CREATE CLUSTERED COLUMNSTORE INDEX")
	define(func(_ *Parser, start ast.Start) ast.Statement {
		panic(sqlerr.Unsupported("a nonclustered columnstore index").At(start.Offset()).Hint("Use CREATE CLUSTERED COLUMNSTORE INDEX."))
	}, "CREATE COLUMNSTORE", "CREATE NONCLUSTERED COLUMNSTORE")
	define((*Parser).dropIndex, "DROP INDEX")
	define((*Parser).alterIndex, "ALTER INDEX")
}

// createIndex = [ CONCURRENTLY ] [ IF NOT EXISTS ] [ ident ] ON name index indexOptions
// index       = [ USING ( BTREE | HASH | BRIN ) ] indexColumns [ INCLUDE columns ] | [ ORDER indexColumns ]
func createIndex(kind schema.IndexKind, unique bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		p.Accept("CONCURRENTLY") // readers never wait
		s := &ast.CreateIndex{Start: start, IfNotExists: p.Accept("IF", "NOT", "EXISTS")}
		s.Index = ast.Index{Pos: p.Pos(), Kind: kind, Unique: unique}
		if !p.Is("ON") {
			s.Index.Name = p.Ident()
		}
		p.Expect("ON")
		s.Table = p.Name()
		if kind == schema.Columnstore {
			s.Index.Columns = p.columnstoreOrder()
		} else {
			_ = p.Accept("USING", "BTREE") || p.Accept("USING", "HASH") || p.Accept("USING", "BRIN") // it serves what those would
			p.Refuse("USING")
			s.Index.Columns = p.indexColumns()
		}
		if p.Accept("INCLUDE") {
			s.Index.Included = token.ParenthesizedList(p, p.Ident)
		}
		s.Index.NullsDistinct = p.nullsDistinct()
		if p.Is("WHERE") {
			panic(sqlerr.Unsupported("a filtered index").At(p.Peek().Pos).Hint("Without WHERE, the index covers every row."))
		}
		s.DropExisting = p.indexOptions("DROP_EXISTING")
		p.filegroups()
		return s
	}
}

// nullsDistinct = [ NULLS [ NOT ] DISTINCT ]
func (p *Parser) nullsDistinct() bool {
	return p.Accept("NULLS", "DISTINCT") || !p.Accept("NULLS", "NOT", "DISTINCT") && p.Dialect.Has(dialect.NullsAreDistinct)
}

// The tuning options of SQL Server's indexes have nothing to tune here.
var (
	tuningSwitches = token.WordSet(`ALLOW_PAGE_LOCKS ALLOW_ROW_LOCKS ONLINE OPTIMIZE_FOR_SEQUENTIAL_KEY PAD_INDEX SORT_IN_TEMPDB
		STATISTICS_NORECOMPUTE XML_COMPRESSION`)
	tuningNumbers = token.WordSet("COMPRESSION_DELAY FILLFACTOR MAXDOP")
)

// indexOptions = [ WITH "(" option { "," option } ")" ]
// option = flag "=" ( ON | OFF ) | DATA_COMPRESSION "=" ident [ ON PARTITIONS "(" ... ")" ] | tuning "=" ( ON | OFF | number )
//
// It returns the statement's own flag. The other options change nothing: there is one compression, and readers never wait.
func (p *Parser) indexOptions(flag string) (on bool) {
	if !p.Accept("WITH", "(") {
		return false
	}
	for more := true; more; more = p.Accept(",") {
		switch option := p.Peek().Key; {
		case p.Accept(flag, "="):
			on = p.switchedOn()
		case tuningSwitches[option]:
			p.Expect(option, "=")
			p.switchedOn()
		case tuningNumbers[option]:
			p.Expect(option, "=")
			p.Word()
		case p.Accept("IGNORE_DUP_KEY", "=", "OFF"):
		case p.Accept("DATA_COMPRESSION", "="):
			if !p.AcceptAny("COLUMNSTORE", "COLUMNSTORE_ARCHIVE", "NONE") {
				p.Unsupported("this kind of compression")
			}
			if p.Accept("ON", "PARTITIONS") {
				p.SkipParenthesized()
			}
		default:
			p.Unsupported("the option " + option)
		}
	}
	p.Expect(")")
	return on
}

func (p *Parser) switchedOn() bool {
	if p.Accept("OFF") {
		return false
	}
	if next := p.Peek(); next.Kind == token.String && next.Text == "on" {
		p.Advance()
		return true
	}
	p.Expect("ON")
	return true
}

// dropIndex = [ CONCURRENTLY ] [ IF EXISTS ] index { "," index } indexOptions [ CASCADE | RESTRICT ]
// index     = ident ON name | [ ident "." ] ident
func (p *Parser) dropIndex(start ast.Start) ast.Statement {
	p.Accept("CONCURRENTLY")
	s := &ast.DropIndex{Start: start, IfExists: p.Accept("IF", "EXISTS")}
	s.Indexes = token.List(p, func() ast.IndexName {
		name := p.Name()
		if len(name) == 1 && p.Accept("ON") {
			return ast.IndexName{Name: name.Last(), Table: p.Name()}
		}
		if len(name) > 2 {
			return ast.IndexName{Name: name.Last(), Table: name[:len(name)-1]}
		}
		return ast.IndexName{Name: name.Last(), Schema: name.Qualifier(1)}
	})
	p.indexOptions("ONLINE")
	p.AcceptAny("CASCADE", "RESTRICT")
	return s
}

// alterIndex = ( ident | ALL ) ON name upkeep | [ IF EXISTS ] name RENAME TO ident
func (p *Parser) alterIndex(start ast.Start) ast.Statement {
	s, ifExists := &ast.AlterIndex{Start: start}, p.Accept("IF", "EXISTS")
	if !p.Accept("ALL") {
		name := p.Name()
		if p.Accept("RENAME", "TO") {
			return &ast.Rename{Start: start, IndexSchema: name.Qualifier(1), Index: name.Last(), To: p.Ident(), IfExists: ifExists}
		}
		s.Index = name.Last()
	}
	p.Expect("ON")
	s.Table = p.Name()
	return p.upkeep(s)
}

// upkeep = ( REBUILD | REORGANIZE ) [ PARTITION "=" ( ALL | value ) ] indexOptions | DISABLE
func (p *Parser) upkeep(s *ast.AlterIndex) ast.Statement {
	s.Upkeep = ast.Upkeep(p.Peek().Key)
	if p.Accept("DISABLE") {
		return s
	}
	if !p.AcceptAny("REBUILD", "REORGANIZE") {
		panic(p.Unexpected().Hint("Expected REBUILD, REORGANIZE or DISABLE here."))
	}
	if p.Accept("PARTITION", "=") && !p.Accept("ALL") {
		s.Partition.Value = p.Value()
	}
	s.CompressAll = p.indexOptions("COMPRESS_ALL_ROW_GROUPS")
	return s
}

// alterStorage parses the forms of ALTER TABLE that move rows. If none comes next, it returns nil.
//
//	REBUILD ... | ( SPLIT | MERGE ) RANGE "(" value ")" | SWITCH [ PARTITION value ] TO name [ PARTITION value ] indexOptions
func (p *Parser) alterStorage(start ast.Start, table ast.Name) ast.Statement {
	partition := func() (n ast.PartitionNumber) {
		if p.Accept("PARTITION") {
			n.Value = p.Value()
		}
		return n
	}
	split := p.Is("SPLIT")
	switch {
	case p.Is("REBUILD"):
		return p.upkeep(&ast.AlterIndex{Start: start, Table: table})
	case p.AcceptAny("SPLIT", "MERGE"):
		p.Expect("RANGE")
		return &ast.AlterRange{Start: start, Table: table, Split: split, Boundary: token.Parenthesized(p, p.Value)}
	case p.Accept("SWITCH"):
		s := &ast.Switch{Start: start, Source: table, From: partition()}
		p.Expect("TO")
		s.Target, s.To, s.TruncateTarget = p.Name(), partition(), p.indexOptions("TRUNCATE_TARGET")
		return s
	}
	return nil
}
