package parser

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*parser).insertBulk, "INSERT BULK")
	define((*parser).bulkInsert, "BULK INSERT")
}

// insertBulk = name [ "(" ident type [ COLLATE name ] [ [ NOT ] NULL ] { "," ... } ")" ] [ bulkOptions ]
//
// The types are left out of the tree: the rows come with their own.
func (p *parser) insertBulk(start ast.Start) ast.Statement {
	s := &ast.Copy{Start: start, In: true, Bulk: true, Table: p.Name()}
	if p.Is("(") {
		s.Columns = token.ParenthesizedList(p, func() ast.Ident {
			name := p.Ident()
			p.TypeName()
			if p.Accept("COLLATE") {
				p.Name()
			}
			_ = p.Accept("NULL") || p.Accept("NOT", "NULL")
			return name
		})
	}
	for _, o := range p.bulkOptions() {
		if o.Name != "KEEP_NULLS" && !bulkHints[o.Name] {
			panic(sqlerr.Unsupported("the option %s of INSERT BULK", o.Name).At(o.Offset()))
		}
		s.KeepsNulls = s.KeepsNulls || o.Name == "KEEP_NULLS"
	}
	return s
}

// bulkInsert = name FROM string [ bulkOptions ]
func (p *parser) bulkInsert(start ast.Start) ast.Statement {
	s := &ast.CopyInto{Start: start, Bulk: true, Table: p.Name()}
	p.Expect("FROM")
	s.From = []string{p.Location()}
	s.Options = slices.DeleteFunc(p.bulkOptions(), func(o ast.FileOption) bool { return bulkHints[o.Name] })
	return s
}

// bulkHints are the options that cannot change what a load stores here. Constraints are always checked, and a load is one transaction.
var bulkHints = token.WordSet("BATCHSIZE CHECK_CONSTRAINTS FIRE_TRIGGERS KEEP_IDENTITY KILOBYTES_PER_BATCH ORDER ROWS_PER_BATCH TABLOCK")

// bulkOptions = WITH "(" bulkOption { "," bulkOption } ")"
// bulkOption  = word [ "=" value ] | ORDER "(" ... ")"
func (p *parser) bulkOptions() []ast.FileOption {
	if !p.Is("WITH", "(") {
		return nil
	}
	p.Expect("WITH")
	return token.ParenthesizedList(p, func() ast.FileOption {
		if p.Ahead(1).Key == "=" {
			return p.FileOption()
		}
		o := ast.FileOption{Pos: p.Pos(), Name: strings.ToUpper(p.Label().Text), Values: []string{"ON"}}
		if o.Name == "ORDER" && p.Is("(") {
			p.SkipParenthesized()
		}
		return o
	})
}
