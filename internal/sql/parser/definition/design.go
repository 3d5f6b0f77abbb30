package definition

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// options = [ WITH "(" option { "," option } ")" ]
// option  = DISTRIBUTION "=" distribution | storage | PARTITION "(" partitioning ")" | LOCATION "=" USER_DB
func (p *Parser) tableOptions() (options ast.TableOptions) {
	if p.Is("WITH", "(") && p.atStorageParameter(2) && p.Accept("WITH") {
		return p.storageParameters()
	}
	if !p.Accept("WITH", "(") {
		return options
	}
	p.NoteTSQL()
	for seen := map[string]bool{}; ; {
		pos, option, code := p.Pos(), p.Peek().Key, sqlerr.Syntax
		switch {
		case p.Accept("DISTRIBUTION"):
			p.distribution(&options)
		case p.Accept("PARTITION"):
			options.Partitioning = token.Parenthesized(p, p.partitioning)
		case p.Accept("LOCATION"):
			p.Expect("=", "USER_DB")
		default:
			option, code, options.Storage = "HEAP or CLUSTERED option", sqlerr.InvalidTableDefinition, p.storage()
		}
		if seen[option] {
			panic(sqlerr.New(code, "a table has only one %s", option).At(pos.Offset()))
		}
		seen[option] = true
		if !p.Accept(",") {
			p.Expect(")")
			return options
		}
	}
}

// distribution = HASH columns | ROUND_ROBIN | REPLICATE
func (p *Parser) distribution(options *ast.TableOptions) {
	p.Expect("=")
	switch {
	case p.Accept("HASH"):
		options.HashColumns = token.ParenthesizedList(p, p.Ident)
	case p.Accept("REPLICATE"):
		options.Replicate = true
	case !p.Accept("ROUND_ROBIN"):
		panic(p.Unexpected().Hint("A distribution is HASH (column), ROUND_ROBIN or REPLICATE."))
	}
}

// storage = HEAP | CLUSTERED INDEX indexColumns | CLUSTERED COLUMNSTORE INDEX [ ORDER indexColumns ]
func (p *Parser) storage() *ast.Index {
	x := &ast.Index{Pos: p.Pos()}
	switch {
	case p.Accept("HEAP"):
		x.Kind = schema.Heap
	case p.Accept("CLUSTERED", "INDEX"):
		x.Kind, x.Columns = schema.Clustered, p.indexColumns()
	case p.Accept("CLUSTERED", "COLUMNSTORE", "INDEX"):
		x.Kind, x.Columns = schema.Columnstore, p.columnstoreOrder()
	default:
		panic(p.Unexpected().Hint("The options are DISTRIBUTION, HEAP, CLUSTERED INDEX, CLUSTERED COLUMNSTORE INDEX and PARTITION."))
	}
	return x
}

func (p *Parser) columnstoreOrder() []ast.IndexColumn {
	if !p.Accept("ORDER") {
		return nil
	}
	return p.indexColumns()
}

// indexColumns = "(" ident [ ASC | DESC ] { "," ident [ ASC | DESC ] } ")"
func (p *Parser) indexColumns() []ast.IndexColumn {
	return token.ParenthesizedList(p, func() ast.IndexColumn {
		return ast.IndexColumn{Name: p.Ident(), Descending: !p.Accept("ASC") && p.Accept("DESC")}
	})
}

// partitioning = ident RANGE [ LEFT | RIGHT ] FOR VALUES "(" [ value { "," value } ] ")"
func (p *Parser) partitioning() *ast.Partitioning {
	s := &ast.Partitioning{Column: p.Ident()}
	p.Expect("RANGE")
	s.Right = !p.Accept("LEFT") && p.Accept("RIGHT")
	p.Expect("FOR", "VALUES")
	if !p.Accept("(", ")") {
		s.Boundaries = token.ParenthesizedList(p, p.Value)
	}
	return s
}

// atKey reports whether a key comes next.
func (p *Parser) atKey() bool {
	word := p.Peek().Key
	if word == "CONSTRAINT" {
		word = p.Ahead(2).Key
	}
	return word == "PRIMARY" || word == "UNIQUE" || word == "FOREIGN" || word == "REFERENCES" || word == "CHECK"
}

// key = [ CONSTRAINT ident ] ( check | ( unique | foreign ) [ [ NOT ] ENFORCED ] )
// unique  = ( PRIMARY KEY | UNIQUE ) [ CLUSTERED | NONCLUSTERED ] indexColumns
// foreign = [ FOREIGN KEY indexColumns ] REFERENCES name [ columns ]
//
// A key that is written on a column has no list of columns. For any other, column is nil.
func (p *Parser) key(column *ast.Ident) ast.Key {
	k := ast.Key{Pos: p.Pos(), Kind: schema.ForeignKey}
	if p.Accept("CONSTRAINT") {
		k.Name = p.Ident()
	}
	if p.Accept("CHECK") {
		return p.check(k)
	}
	switch {
	case p.Accept("PRIMARY", "KEY"):
		k.Kind = schema.PrimaryKey
	case p.Accept("UNIQUE"):
		k.Kind, k.NullsDistinct = schema.UniqueKey, p.nullsDistinct()
	case column == nil || !p.Is("REFERENCES"):
		p.Expect("FOREIGN", "KEY")
	}
	k.Clustered = k.Kind != schema.ForeignKey && !p.Accept("NONCLUSTERED") && p.Accept("CLUSTERED")
	if column == nil || p.Is("(") {
		k.Columns = p.indexColumns()
	} else {
		k.Columns = []ast.IndexColumn{{Name: *column}}
	}
	if k.Kind == schema.ForeignKey {
		p.Expect("REFERENCES")
		k.References, k.Referenced = p.Name(), p.ColumnList()
		if p.Is("ON", "DELETE") || p.Is("ON", "UPDATE") {
			p.Unsupported("an action on a foreign key")
		}
	}
	if k.Kind != schema.ForeignKey {
		k.NotEnforced = p.indexOptions("NOT_ENFORCED") // as pg_dump has to spell it
		p.filegroups()
	}
	k.NotEnforced = k.NotEnforced || !p.Accept("ENFORCED") && p.Accept("NOT", "ENFORCED")
	return k
}

// check = CHECK [ NOT FOR REPLICATION ] "(" expr ")" [ NOT VALID ]
func (p *Parser) check(k ast.Key) ast.Key {
	p.Accept("NOT", "FOR", "REPLICATION")
	p.Expect("(")
	k.Kind, k.TextPos, k.Condition = schema.CheckConstraint, p.Pos(), p.Expr()
	k.Text = p.Source(k.TextPos)
	p.Expect(")")
	k.Unvalidated = p.Accept("NOT", "VALID")
	return k
}

// storageParameter = DESIGN "=" string | ( FILLFACTOR | autovacuum ) "=" word
//
// It is PostgreSQL's form of an option. The design is T-SQL's options in a string, and the others have nothing to tune here.
func (p *Parser) storageParameters() (options ast.TableOptions) {
	token.ParenthesizedList(p, func() bool {
		if !p.atStorageParameter(0) {
			p.Unsupported("the option " + p.Peek().Text)
		}
		isDesign := p.Advance().Key == "DESIGN"
		p.Expect("=")
		at, value := p.Pos(), p.Word()
		if isDesign {
			options = nested("WITH ("+value+")", dialect.Mixed, at, (*Parser).tableOptions)
		}
		return true
	})
	return options
}

func (p *Parser) atStorageParameter(ahead int) bool {
	name := p.Ahead(ahead).Key
	return name == "DESIGN" || name == "FILLFACTOR" || strings.HasPrefix(name, "AUTOVACUUM_")
}
