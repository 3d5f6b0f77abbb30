package parser

import (
	"strings"

	"mppd/internal/sql/ast"
)

func init() {
	define((*parser).begin, "BEGIN")
	define((*parser).startTransaction, "START TRANSACTION")
	define((*parser).commit, "COMMIT", "END")
	define((*parser).rollback, "ROLLBACK", "ABORT")
	define((*parser).savepoint, "SAVEPOINT", "SAVE TRAN", "SAVE TRANSACTION")
	define((*parser).release, "RELEASE", "RELEASE SAVEPOINT")
	define((*parser).setTransaction, "SET TRANSACTION", "SET LOCAL TRANSACTION")
	define((*parser).setCharacteristics, "SET SESSION CHARACTERISTICS")
}

// begin = [ ( TRAN | TRANSACTION ) [ name ] | WORK ] mode
func (p *parser) begin(start ast.Start) ast.Statement {
	bare := p.atBatchEnd() || p.is(";") && p.routine == nil
	nests := p.is("TRAN") || p.is("TRANSACTION")
	if !nests && !bare && !p.is("WORK") && !p.is("ISOLATION") && !p.is("READ") {
		return p.block(start)
	}
	return &ast.Begin{Start: start, Name: p.transactionName(), Mode: p.transactionMode(), Nests: nests}
}

func (p *parser) startTransaction(start ast.Start) ast.Statement {
	return &ast.Begin{Start: start, Mode: p.transactionMode()}
}

// transactionName = [ ( TRAN | TRANSACTION | WORK ) [ name ] ]
func (p *parser) transactionName() (name ast.Ident) {
	if !p.acceptAny("TRAN", "TRANSACTION", "WORK") || p.is("ISOLATION") || p.is("READ") || p.is("SAVE") {
		return name
	}
	if p.peek().kind == variableToken { // it stands for itself, which serves to match it with its savepoint
		return ast.Ident{Pos: p.pos(), Text: p.advance().text}
	}
	if p.atAlias() && productions[p.peek().key] == nil {
		return p.ident()
	}
	return name
}

// mode = { ISOLATION LEVEL level | READ ( ONLY | WRITE ) | [ NOT ] DEFERRABLE }
func (p *parser) transactionMode() (mode ast.TransactionMode) {
	for mode.Pos = p.pos(); ; {
		switch {
		case p.accept("ISOLATION", "LEVEL"):
			p.refuse("SERIALIZABLE")
			from := p.pos()
			if !p.accept("READ", "COMMITTED") && !p.accept("READ", "UNCOMMITTED") && !p.accept("SNAPSHOT") {
				p.expect("REPEATABLE", "READ")
			}
			mode.Isolation = strings.Join(strings.Fields(p.source(from)), " ")
		case p.accept("READ", "ONLY"):
			mode.ReadOnly = "on"
		case p.accept("READ", "WRITE"):
			mode.ReadOnly = "off"
		case !p.acceptAny(",", "DEFERRABLE") && !p.accept("NOT", "DEFERRABLE"): // it affects only SERIALIZABLE
			return mode
		}
	}
}

func (p *parser) commit(start ast.Start) ast.Statement {
	p.transactionName()
	return &ast.Commit{Start: start}
}

// rollback = transactionName [ TO [ SAVEPOINT ] name ]
func (p *parser) rollback(start ast.Start) ast.Statement {
	s := &ast.Rollback{Start: start, To: p.transactionName()}
	if p.accept("TO", "SAVEPOINT") || p.accept("TO") {
		s.To = p.ident()
	}
	return s
}

func (p *parser) savepoint(start ast.Start) ast.Statement {
	if p.peek().kind == variableToken {
		return &ast.Savepoint{Start: start, Name: ast.Ident{Pos: p.pos(), Text: p.advance().text}}
	}
	return &ast.Savepoint{Start: start, Name: p.ident()}
}

func (p *parser) release(start ast.Start) ast.Statement {
	return &ast.Release{Start: start, Name: p.ident()}
}

func (p *parser) setTransaction(start ast.Start) ast.Statement {
	if !p.is("ISOLATION") && !p.is("READ") {
		p.fail()
	}
	return &ast.SetTransaction{Start: start, Mode: p.transactionMode()}
}

func (p *parser) setCharacteristics(start ast.Start) ast.Statement {
	p.expect("AS", "TRANSACTION")
	return &ast.SetTransaction{Start: start, Mode: p.transactionMode(), ForSession: true}
}
