package parser

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*parser).declare, "DECLARE")
	define((*parser).ifElse, "IF")
	define((*parser).while, "WHILE")
	define(leaveLoop(false), "BREAK")
	define(leaveLoop(true), "CONTINUE")
	define((*parser).returnStatement, "RETURN")
	define((*parser).try, "BEGIN TRY")
	define((*parser).throw, "THROW")
	define((*parser).raiseError, "RAISERROR")
	define((*parser).print, "PRINT")
	define(waitFor(false), "WAITFOR DELAY")
	define(waitFor(true), "WAITFOR TIME")
}

// row is an expression, as the query that computes it.
func (p *parser) row() *ast.Query { return ast.OneRow(p.Pos(), p.Expr()) }

// definition = variable [ AS ] type [ "=" expr ]
func (p *parser) variableDefinition() ast.VariableDefinition {
	d := ast.VariableDefinition{Name: p.VariableName()}
	p.Accept("AS")
	if p.Is("TABLE") {
		p.Unsupported("a table variable")
	} else if p.Is("CURSOR") {
		p.Unsupported("a T-SQL cursor")
	}
	d.Type = p.TypeName()
	if p.Accept("=") {
		d.Default = p.row()
	}
	if p.routine != nil {
		p.Known[collate.FoldName(d.Name.Text)] = true
	}
	return d
}

// declare = definition { "," definition } | declareCursor
func (p *parser) declare(start ast.Start) ast.Statement {
	if p.Peek().Kind != token.Variable {
		return p.declareCursor(start)
	}
	s := &ast.Declare{Flow: ast.Flow{Start: start}}
	for _, d := range token.List(p, p.variableDefinition) {
		p.declared = append(p.declared, d)
		if d.Default != nil {
			s.Values = append(s.Values, &ast.SetVariables{Flow: s.Flow, Targets: []*ast.Variable{{Ident: d.Name}}, Query: d.Default})
		}
	}
	return s
}

// setVariable = variableAssignment
func (p *parser) setVariable(start ast.Start) ast.Statement {
	item := p.VariableAssignment()
	return &ast.SetVariables{Flow: ast.Flow{Start: start}, Targets: []*ast.Variable{item.Target}, Query: ast.OneRow(start.Pos, item.Expr)}
}

// selectVariables turns a SELECT that sets variables into the statement that it is.
func selectVariables(statement ast.Statement) ast.Statement {
	q, ok := statement.(*ast.Query)
	if !ok {
		return statement
	}
	body, ok := q.Body.(*ast.Select)
	if !ok || body.Items[0].Target == nil {
		return q
	}
	s := &ast.SetVariables{Flow: ast.Flow{Start: ast.Start{Pos: q.Pos}}, Query: q}
	for i, item := range body.Items {
		if item.Target == nil {
			panic(sqlerr.New(sqlerr.Syntax, "a SELECT that sets variables cannot also return columns").At(item.Expr.Offset()))
		}
		s.Targets, s.ReadsTargets = append(s.Targets, item.Target), s.ReadsTargets || item.ReadsTarget
		body.Items[i].Target = nil
	}
	values := q.Scalars()
	if len(values) < 2 {
		return s
	}
	inTurn := &ast.Declare{Flow: s.Flow} // so that each value sees those before it
	for i, value := range values {
		inTurn.Values = append(inTurn.Values, &ast.SetVariables{Flow: s.Flow, Targets: s.Targets[i : i+1], Query: ast.OneRow(q.Pos, value)})
	}
	return inTurn
}

func (p *parser) block(start ast.Start) ast.Statement {
	p.NoteTSQL()
	return &ast.Block{Flow: ast.Flow{Start: start}, Steps: p.stepsToEnd()}
}

// branch is the statement after IF, ELSE or WHILE, where "BEGIN;" opens a block.
func (p *parser) branch() *ast.Step {
	if p.Is("END") {
		p.Fail()
	}
	if !p.Is("BEGIN", ";") {
		return p.step()
	}
	defer p.Ascend(p.Depth)
	p.Descend()
	return p.stepOf(func() ast.Statement { return p.block(ast.Start{Pos: ast.Pos(p.Advance().Pos)}) })
}

// ifElse = expr statement [ [ ";" ] ELSE statement ]
func (p *parser) ifElse(start ast.Start) ast.Statement {
	s := &ast.If{Flow: ast.Flow{Start: start}, Condition: p.row(), Then: p.branch()}
	if p.Accept("ELSE") || p.Accept(";", "ELSE") {
		s.Else = p.branch()
	}
	return s
}

// while = expr statement
func (p *parser) while(start ast.Start) ast.Statement {
	if p.routine != nil {
		p.routine.Loops = true
	}
	p.loops++
	s := &ast.While{Flow: ast.Flow{Start: start}, Condition: p.row(), Body: p.branch()}
	p.loops--
	return s
}

func leaveLoop(continues bool) production {
	return func(p *parser, start ast.Start) ast.Statement {
		if p.loops == 0 {
			panic(sqlerr.New(sqlerr.Syntax, "BREAK and CONTINUE belong inside WHILE").At(start.Offset()))
		}
		return &ast.Break{Flow: ast.Flow{Start: start}, Continue: continues}
	}
}

var startsValue = token.WordSet("( + - ~ CASE DEFAULT EXISTS LEFT NOT NULL RIGHT")

// atValue tells an optional expression from the start of the next statement.
func (p *parser) atValue() bool {
	t := p.Peek()
	if t.Kind != token.Word && t.Kind != token.SymbolToken {
		return !p.atBatchEnd()
	}
	leads := productions[t.Key] != nil || productions[t.Key+" "+p.Ahead(1).Key] != nil
	return startsValue[t.Key] || t.IsName() && !leads && !token.NotAlias[t.Key]
}

// return = [ expr ]
func (p *parser) returnStatement(start ast.Start) ast.Statement {
	s := &ast.Return{Flow: ast.Flow{Start: start}}
	if p.routine == nil {
		p.returns = true
	}
	if p.atValue() {
		if p.routine == nil {
			panic(sqlerr.New(sqlerr.Syntax, "RETURN takes a value only in a procedure or function").At(start.Offset()))
		}
		s.Value = p.row()
	}
	return s
}

// try = { statement } END TRY BEGIN CATCH { statement } END CATCH
func (p *parser) try(start ast.Start) ast.Statement {
	s := &ast.Try{Flow: ast.Flow{Start: start}, Steps: p.stepsToEnd()}
	p.Expect("TRY")
	p.Accept(";")
	p.Expect("BEGIN", "CATCH")
	p.catches++
	s.Catch = p.stepsToEnd()
	p.catches--
	p.Expect("CATCH")
	return s
}

// throw = [ number "," message "," state ]
func (p *parser) throw(start ast.Start) ast.Statement {
	s := &ast.Throw{Flow: ast.Flow{Start: start}}
	if !p.atValue() {
		if p.catches == 0 {
			panic(sqlerr.New(sqlerr.Syntax, "THROW without arguments belongs inside CATCH").At(start.Offset()))
		}
		return s
	}
	values := token.List(p, p.Expr)
	if len(values) != 3 {
		panic(sqlerr.New(sqlerr.Syntax, "THROW takes a number, a message and a state").At(start.Offset()))
	}
	s.Values = ast.OneRow(start.Pos, values...)
	return s
}

// raiseError = "(" format "," severity "," state { "," expr } ")" [ WITH option { "," option } ]
func (p *parser) raiseError(start ast.Start) ast.Statement {
	values := token.ParenthesizedList(p, p.Expr)
	if len(values) < 3 {
		panic(sqlerr.New(sqlerr.Syntax, "RAISERROR takes a message, a severity and a state").At(start.Offset()))
	}
	for p.Accept("WITH", "NOWAIT") || p.Accept(",", "NOWAIT") {
	}
	if p.Is("WITH", "LOG") || p.Is("WITH", "SETERROR") || p.Is(",") {
		p.Unsupported("RAISERROR WITH " + p.Ahead(1).Key)
	}
	return &ast.RaiseError{Flow: ast.Flow{Start: start}, Values: ast.OneRow(start.Pos, values...)}
}

func (p *parser) print(start ast.Start) ast.Statement {
	return &ast.Print{Flow: ast.Flow{Start: start}, Value: p.row()}
}

func waitFor(until bool) production {
	return func(p *parser, start ast.Start) ast.Statement {
		return &ast.WaitFor{Flow: ast.Flow{Start: start}, Value: p.row(), Until: until}
	}
}
