package parser

import (
	"strings"

	"mppd/internal/sql/ast"
)

func init() {
	define((*parser).begin, "BEGIN", "START TRANSACTION")
	define((*parser).commit, "COMMIT", "END")
	define((*parser).rollback, "ROLLBACK", "ABORT")
	define((*parser).setTransaction, "SET TRANSACTION")
	define((*parser).set, "SET", "SET SESSION")
	define((*parser).reset, "RESET")
	define((*parser).show, "SHOW")
	define((*parser).use, "USE")
	define((*parser).explain, "EXPLAIN")
}

// begin = [ ( TRAN | TRANSACTION ) [ name ] | WORK ] mode
func (p *parser) begin(start ast.Start) ast.Statement {
	bare := p.peek().kind == endToken || p.peek().kind == goToken || p.is(";")
	nests := p.is("TRAN") || p.is("TRANSACTION")
	if !p.transactionWord() && !bare && !p.is("ISOLATION") && !p.is("READ") {
		p.unsupported("a BEGIN ... END block")
	}
	return &ast.Begin{Start: start, Mode: p.transactionMode(), Nests: nests}
}

func (p *parser) transactionWord() bool {
	ok := p.acceptAny("TRAN", "TRANSACTION", "WORK")
	if ok && p.atAlias() && !p.is("ISOLATION") && !p.is("READ") && productions[p.peek().key] == nil {
		p.advance() // a transaction's name means nothing
	}
	return ok
}

// mode = { ISOLATION LEVEL level | READ ( ONLY | WRITE ) }
func (p *parser) transactionMode() (mode ast.TransactionMode) {
	for {
		switch {
		case p.accept("ISOLATION", "LEVEL"):
			p.refuse("SERIALIZABLE")
			if mode.Isolation = ast.Snapshot; p.accept("READ", "COMMITTED") || p.accept("READ", "UNCOMMITTED") {
				mode.Isolation = ast.ReadCommitted
			} else if !p.accept("SNAPSHOT") {
				p.expect("REPEATABLE", "READ")
			}
		case p.accept("READ", "ONLY"):
			mode.ReadOnly = true
		case !p.accept("READ", "WRITE") && !p.accept(","):
			return mode
		}
	}
}

func (p *parser) commit(start ast.Start) ast.Statement {
	p.transactionWord()
	return &ast.Commit{Start: start}
}

func (p *parser) rollback(start ast.Start) ast.Statement {
	if p.transactionWord(); p.is("TO") {
		p.unsupported("a savepoint")
	}
	return &ast.Rollback{Start: start}
}

func (p *parser) setTransaction(start ast.Start) ast.Statement {
	if !p.is("ISOLATION") && !p.is("READ") {
		p.fail()
	}
	return &ast.SetTransaction{Start: start, Mode: p.transactionMode()}
}

// set = setting [ "=" | TO ] ( DEFAULT | word { "," word } )
func (p *parser) set(start ast.Start) ast.Statement {
	if p.refuse("LOCAL"); p.peek().kind == variableToken {
		p.unsupported("a variable")
	}
	s := &ast.Set{Start: start, Name: p.setting()}
	p.acceptAny("=", "TO")
	if s.ToDefault = p.accept("DEFAULT"); !s.ToDefault {
		s.Value = strings.Join(list(p, p.word), ", ")
	}
	return s
}

func (p *parser) setting() ast.Ident {
	switch pos := p.pos(); {
	case p.accept("TIME", "ZONE"):
		return ast.Ident{Pos: pos, Text: "TimeZone"}
	case p.accept("TRANSACTION", "ISOLATION", "LEVEL"):
		return ast.Ident{Pos: pos, Text: "transaction_isolation"}
	}
	return p.label()
}

// word is the text of an option's value, however it is quoted.
func (p *parser) word() string {
	if p.accept("-") {
		return "-" + p.advance().text
	}
	if kind := p.peek().kind; kind == symbolToken || kind == endToken || kind == goToken {
		p.fail()
	}
	return p.advance().text
}

func (p *parser) reset(start ast.Start) ast.Statement {
	return &ast.Set{Start: start, Name: p.setting(), ToDefault: true}
}

func (p *parser) show(start ast.Start) ast.Statement {
	return &ast.Show{Start: start, Name: p.setting()}
}

func (p *parser) use(start ast.Start) ast.Statement {
	return &ast.Use{Start: start, Database: p.ident()}
}

// explain = [ ANALYZE | "(" ANALYZE ")" ] statement
func (p *parser) explain(start ast.Start) ast.Statement {
	s := &ast.Explain{Start: start, Analyze: p.accept("ANALYZE") || p.accept("(", "ANALYZE", ")")}
	if p.refuse("WITH_RECOMMENDATIONS"); p.is("(") && !p.atQuery(p.at) {
		p.unsupported("an EXPLAIN option other than ANALYZE")
	}
	s.Statement = p.statement()
	return s
}
