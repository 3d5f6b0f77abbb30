package parser

import (
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

// place is what the parser knows of where it is in a script.
type place struct {
	lines, counted int // the batch has so many line ends before the offset counted
	declared       []ast.VariableDefinition
	loops, catches int                // around this point
	returns        bool               // the batch has a RETURN of its own
	routine        *ast.CreateRoutine // being defined
}

// script = batch { GO [ count ] batch }
func (p *parser) script() (steps []*ast.Step) {
	for {
		batch := p.batch()
		if p.Peek().Kind == token.End {
			return append(steps, batch...)
		}
		t := p.Advance()
		count, _ := strconv.Atoi(t.Text)
		if count > maxRepeats || len(steps)+count*len(batch) > maxRepeats {
			panic(sqlerr.New(sqlerr.LimitExceeded, "GO repeats more than %d statements", maxRepeats).At(t.Pos))
		}
		for range max(count, 1) {
			steps = append(steps, batch...)
		}
		p.lines, p.counted, p.returns = 0, t.End, false
	}
}

func (p *parser) atBatchEnd() bool { return p.Peek().Kind == token.End || p.Peek().Kind == token.Go }

// batch = { statement | ";" }
func (p *parser) batch() (steps []*ast.Step) {
	start := ast.Start{Pos: p.Pos()}
	for !p.atBatchEnd() {
		if !p.Accept(";") {
			steps = append(steps, p.outermostStep())
			if !p.Is(";") && !p.atBatchEnd() {
				p.NoteTSQL()
			}
		}
	}
	if p.returns {
		whole := &ast.Block{Flow: ast.Flow{Start: start}, Steps: steps, IsBatch: true}
		steps = []*ast.Step{{Statement: whole, Text: p.Source(start.Pos), Line: 1, Params: p.Params, Dialect: p.Dialect}}
	}
	if len(steps) > 0 {
		steps[0].OpensBatch = true
	}
	return steps
}

func (p *parser) outermostStep() *ast.Step {
	around := p.declared
	p.declared = nil
	step := p.step()
	step.Declared, p.declared = p.declared, around
	return step
}

func (p *parser) step() *ast.Step { return p.stepOf(p.statement) }

func (p *parser) stepOf(parse func() ast.Statement) *ast.Step {
	from := p.Pos()
	p.lines, p.counted = p.lines+strings.Count(p.Src[p.counted:from], "\n"), int(from)
	step := &ast.Step{Line: p.lines + 1, Dialect: p.Dialect}
	step.Statement = parse()
	step.Text, step.Params = p.Source(from), p.Params
	return step
}

// stepsToEnd = { statement | ";" } END
func (p *parser) stepsToEnd() (steps []*ast.Step) {
	for !p.Accept("END") {
		if p.atBatchEnd() {
			panic(p.Unexpected().Hint("A BEGIN has no END. psql cuts blocks at each semicolon; mppd sql sends them whole."))
		}
		if !p.Accept(";") {
			steps = append(steps, p.step())
		}
	}
	return steps
}
