package definition

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*Parser).createSequence, "CREATE SEQUENCE", "CREATE UNLOGGED SEQUENCE")
	define((*Parser).alterSequence, "ALTER SEQUENCE")
}

// createSequence = [ IF NOT EXISTS ] name sequenceOptions
func (p *Parser) createSequence(start ast.Start) ast.Statement {
	return &ast.DefineSequence{Start: start, Create: true, Skips: p.Accept("IF", "NOT", "EXISTS"), Name: p.Name(), Options: p.sequenceOptions()}
}

// alterSequence = [ IF EXISTS ] name ( alterObject | sequenceOptions )
func (p *Parser) alterSequence(start ast.Start) ast.Statement {
	ifExists, name := p.Accept("IF", "EXISTS"), p.Name()
	if s := p.alterObject(start, name, ifExists); s != nil {
		return s
	}
	return &ast.DefineSequence{Start: start, Skips: ifExists, Name: name, Options: p.sequenceOptions()}
}

// sequenceOptions = { AS type | INCREMENT [ BY ] integer | START [ WITH ] integer | RESTART [ [ WITH ] integer ]
//
//	| ( MINVALUE | MAXVALUE | CACHE ) integer | NO ( MINVALUE | MAXVALUE | CACHE ) | [ NO ] CYCLE | OWNED BY name | SEQUENCE NAME name }
func (p *Parser) sequenceOptions() ast.SequenceOptions {
	for o := (ast.SequenceOptions{Pos: p.Pos()}); ; {
		switch {
		case p.Accept("AS"):
			o.Type = new(p.TypeName())
		case p.Accept("INCREMENT", "BY"), p.Accept("INCREMENT"):
			o.Step = new(p.signedInteger())
		case p.Accept("START", "WITH"), !p.Is("START", "TRANSACTION") && p.Accept("START"):
			o.Start = new(p.signedInteger())
		case p.Accept("RESTART"):
			o.Restart = true
			if p.Accept("WITH") || p.Is("-") || p.Peek().Kind == token.Number {
				o.RestartAt = new(p.signedInteger())
			}
		case p.Accept("MINVALUE"):
			o.Min = new(p.signedInteger())
		case p.Accept("MAXVALUE"):
			o.Max = new(p.signedInteger())
		case p.Accept("NO", "MINVALUE"):
			o.NoMin = true
		case p.Accept("NO", "MAXVALUE"):
			o.NoMax = true
		case p.Accept("CYCLE"):
			o.Cycle = new(true)
		case p.Accept("NO", "CYCLE"):
			o.Cycle = new(false)
		case p.Accept("CACHE"): // the server has one of its own
			if p.Peek().Kind == token.Number {
				p.Integer()
			}
		case p.Accept("OWNED", "BY"):
			o.OwnedBy = p.Name()
		case p.Accept("SEQUENCE", "NAME"):
			o.Name = p.Name()
		case !p.Accept("NO", "CACHE"):
			return o
		}
	}
}
