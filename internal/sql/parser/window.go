package parser

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/frame"
)

// analyticClauses = [ FILTER "(" WHERE expr ")" ] nullTreatment [ OVER ( name | window ) ]
func (p *parser) analyticClauses(c *ast.Call) {
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		c.Filter = p.expr()
		p.expect(")")
	}
	p.nullTreatment(c)
	switch {
	case !p.accept("OVER"):
	case p.is("("):
		c.Over = p.window()
	default:
		c.Over = &ast.Window{Pos: p.pos(), Base: p.ident()}
	}
}

// nullTreatment = [ ( IGNORE | RESPECT ) NULLS ]
func (p *parser) nullTreatment(c *ast.Call) {
	if p.accept("IGNORE", "NULLS") {
		c.IgnoreNulls = true
	} else {
		p.accept("RESPECT", "NULLS")
	}
}

// namedWindows = [ WINDOW name AS window { "," ... } ]
func (p *parser) namedWindows() []ast.NamedWindow {
	if !p.accept("WINDOW") {
		return nil
	}
	return list(p, func() ast.NamedWindow {
		name := p.ident()
		p.expect("AS")
		return ast.NamedWindow{Name: name, Window: p.window()}
	})
}

// window = "(" [ name ] [ PARTITION BY exprs ] [ ORDER BY ... ] [ frame ] ")"
func (p *parser) window() *ast.Window {
	w := &ast.Window{Pos: p.pos()}
	p.expect("(")
	atFrame := func() bool { return p.is("ROWS") || p.is("RANGE") || p.is("GROUPS") }
	if p.peek().isName() && !p.is("PARTITION") && !atFrame() {
		w.Base = p.ident()
	}
	if p.accept("PARTITION", "BY") {
		w.PartitionBy = list(p, p.expr)
	}
	if p.accept("ORDER", "BY") {
		w.OrderBy = list(p, p.orderItem)
	}
	if atFrame() {
		w.Frame = p.frame()
	}
	p.expect(")")
	return w
}

// frame = ( ROWS | RANGE | GROUPS ) ( bound | BETWEEN bound AND bound ) [ EXCLUDE ( CURRENT ROW | GROUP | TIES | NO OTHERS ) ]
func (p *parser) frame() *frame.Frame[ast.Expr] {
	unit := p.advance()
	f, between := &frame.Frame[ast.Expr]{Unit: frame.Unit(unit.key)}, p.accept("BETWEEN")
	f.Start = p.frameBound()
	if between {
		p.expect("AND")
		f.End = p.frameBound()
	}
	if f.Start.Side > f.End.Side || f.Start.Side == frame.UnboundedFollowing || f.End.Side == frame.UnboundedPreceding {
		panic(sqlerr.New(sqlerr.Windowing, "a frame cannot run from %s to %s", f.Start.Side, f.End.Side).At(unit.pos))
	}
	switch {
	case !p.accept("EXCLUDE"):
	case p.accept("CURRENT", "ROW"):
		f.Exclude = frame.ExcludeRow
	case p.accept("GROUP"):
		f.Exclude = frame.ExcludePeer
	case p.accept("TIES"):
		f.Exclude = frame.ExcludeTies
	default:
		p.expect("NO", "OTHERS")
	}
	return f
}

// bound = CURRENT ROW | ( UNBOUNDED | value ) ( PRECEDING | FOLLOWING )
func (p *parser) frameBound() (bound frame.Bound[ast.Expr]) {
	switch {
	case p.accept("CURRENT", "ROW"):
	case p.accept("UNBOUNDED", "PRECEDING"):
		bound.Side = frame.UnboundedPreceding
	case p.accept("UNBOUNDED", "FOLLOWING"):
		bound.Side = frame.UnboundedFollowing
	default:
		bound.Offset, bound.Side = p.value(), frame.Preceding
		if !p.accept("PRECEDING") {
			p.expect("FOLLOWING")
			bound.Side = frame.Following
		}
	}
	return bound
}
