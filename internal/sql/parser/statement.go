package parser

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/definition"
	"mppd/internal/sql/parser/token"
)

// A production parses the rest of a statement, after its leading keywords.
type production func(p *parser, start ast.Start) ast.Statement

// productions maps the leading keywords of each kind of statement, up to
// maxLeading of them, to its production. The longest match wins.
var productions = map[string]production{}

const maxLeading = 4

func init() {
	for keywords, parse := range definition.Productions {
		define(func(p *parser, start ast.Start) ast.Statement { return parse(&p.Parser, start) }, keywords)
	}
	define(func(_ *parser, start ast.Start) ast.Statement {
		panic(sqlerr.Unsupported("a sensitivity classification").At(start.Offset()))
	}, "ADD SENSITIVITY CLASSIFICATION", "DROP SENSITIVITY CLASSIFICATION")
}

func define(parse production, leading ...string) {
	for _, keywords := range leading {
		productions[keywords] = parse
	}
}

// unbuilt words start statements of T-SQL or PostgreSQL. Where no production
// matches, such a statement is refused as unsupported, not as bad syntax.
var unbuilt = token.WordSet(`ALTER ANALYZE COMMENT CREATE DENY DISCARD DO DROP GOTO GRANT KILL LISTEN LOCK OPEN RENAME RESTORE REVERT REVOKE VACUUM WAITFOR`)

// needsObject words say too little to name a statement by themselves.
var needsObject = token.WordSet("ALTER CREATE DROP RENAME")

// tsqlStatements are those that only T-SQL has, though each of their leading keywords is PostgreSQL's too.
var tsqlStatements = map[string]bool{"IF": true, "RETURN": true, "COPY INTO": true, "UPDATE STATISTICS": true, "CREATE OR ALTER VIEW": true}

func (p *parser) statement() ast.Statement {
	defer p.Ascend(p.Depth)
	p.Descend()
	start := ast.Start{Pos: p.Pos()}
	var parse production
	leading, matched, taken := "", "", 0
	for n := 0; n < maxLeading && p.Ahead(n).Kind == token.Word; n++ {
		leading += p.Ahead(n).Key
		if productions[leading] != nil {
			parse, matched, taken = productions[leading], leading, n+1
		}
		leading += " "
	}
	if tsqlStatements[matched] {
		p.NoteTSQL()
	}
	p.TakeKeywords(taken)
	if parse != nil {
		return p.Hinted(parse(p, start))
	}
	if word := p.Peek().Key; unbuilt[word] {
		if needsObject[word] {
			word += " " + p.Ahead(1).Key
		}
		p.Unsupported(word)
	}
	if p.atBareCall() {
		return p.exec(start)
	}
	return selectVariables(p.Hinted(p.DataStatement(start)))
}

// atBareCall reports whether a batch starts with the name of a procedure, where T-SQL needs no EXEC.
func (p *parser) atBareCall() bool {
	isFirst := p.At == 0 || p.Tokens[p.At-1].Kind == token.Go
	return isFirst && p.Dialect.Has(dialect.BatchMayStartWithCall) && (p.Peek().IsName() || p.Is(".")) && !dataKeywords[p.Peek().Key]
}

var dataKeywords = token.WordSet("WITH INSERT UPDATE DELETE MERGE SELECT VALUES")
