package parser

import (
	"context"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
)

func init() {
	for word, kind := range map[string]ast.ObjectKind{"PROC": ast.ProcedureObject, "PROCEDURE": ast.ProcedureObject, "FUNCTION": ast.FunctionObject} {
		define(createRoutine(kind, false, false), "CREATE "+word)
		define(createRoutine(kind, true, false), "CREATE OR ALTER "+word, "CREATE OR REPLACE "+word)
		define(createRoutine(kind, true, true), "ALTER "+word)
	}
	define((*parser).exec, "EXEC", "EXECUTE", "CALL")
}

// Routine parses the statement that made a procedure or function.
func Routine(src string, d dialect.Dialect) (*ast.CreateRoutine, error) {
	return run(context.Background(), src, d.Only(), func(p *parser) *ast.CreateRoutine {
		routine, ok := p.statement().(*ast.CreateRoutine)
		if !ok {
			p.Fail()
		}
		return routine
	})
}

// Parameters parses a list of parameters, as sp_executesql is given one.
func Parameters(src string) ([]ast.VariableDefinition, error) {
	return run(context.Background(), src, dialect.Mixed.Only(), (*parser).parameters)
}

// parameters = [ "(" ] [ parameter { "," parameter } ] [ ")" ]
// parameter  = definition [ OUT | OUTPUT ]
func (p *parser) parameters() (params []ast.VariableDefinition) {
	if p.Is("(") {
		defer p.Ascend(p.Depth)
		p.Descend()
		return token.Parenthesized(p, p.parameters)
	}
	if !p.AtVariable() {
		return nil
	}
	seen := map[string]bool{}
	return token.List(p, func() ast.VariableDefinition {
		d := p.variableDefinition()
		if seen[collate.FoldName(d.Name.Text)] {
			panic(sqlerr.New(sqlerr.InvalidDefinition, "parameter %s is declared twice", d.Name.Text).At(d.Name.Offset()))
		}
		seen[collate.FoldName(d.Name.Text)], d.Output = true, p.AcceptAny("OUT", "OUTPUT")
		return d
	})
}

// createRoutine = name parameters ( procedure | function )
func createRoutine(kind ast.ObjectKind, replace, mustExist bool) production {
	return func(p *parser, start ast.Start) ast.Statement {
		if p.routine != nil {
			panic(sqlerr.New(sqlerr.Syntax, "a procedure or function cannot be defined inside another").At(start.Offset()).
				Hint("A procedure goes on to the end of its batch. End it with a line that holds only GO."))
		}
		p.NoteTSQL()
		s := &ast.CreateRoutine{Start: start, Kind: kind, Name: p.Name(), Replace: replace, MustExist: mustExist}
		around, scope, first := p.place, p.Scope, p.At
		p.routine, p.loops, p.catches = s, 0, 0
		p.InRoutine, p.Known = true, map[string]bool{}
		s.Params = p.parameters()
		if kind == ast.ProcedureObject {
			p.procedureBody(s)
		} else {
			p.functionBody(s)
		}
		s.Reads = slices.ContainsFunc(p.Tokens[first:p.At], func(t token.Token) bool { return t.Key == "FROM" })
		s.Text, p.place, p.Scope = p.Source(start.Pos), around, scope
		return s
	}
}

// options = [ WITH option { "," option } ]
func (p *parser) routineOptions(s *ast.CreateRoutine) {
	for more := p.Accept("WITH"); more; more = p.Accept(",") {
		switch {
		case p.Accept("RETURNS", "NULL", "ON", "NULL", "INPUT"):
			s.NullOnNullInput = true
		case p.Accept("INLINE", "="):
			p.Word()
		case !p.AcceptAny("RECOMPILE", "SCHEMABINDING") && !p.Accept("CALLED", "ON", "NULL", "INPUT") && !p.Accept("EXECUTE", "AS", "CALLER"):
			p.Unsupported("the option " + p.Peek().Text)
		}
	}
	p.Refuse("LANGUAGE")
}

// procedure = options AS batch
func (p *parser) procedureBody(s *ast.CreateRoutine) {
	p.routineOptions(s)
	p.Expect("AS")
	for !p.atBatchEnd() || s.Steps == nil {
		if p.Is("END") {
			p.Fail()
		} else if !p.Accept(";") {
			s.Steps = append(s.Steps, p.outermostStep())
		}
	}
}

// function = RETURNS ( TABLE options [ AS ] RETURN query | type options [ AS ] BEGIN { statement } END )
func (p *parser) functionBody(s *ast.CreateRoutine) {
	p.Expect("RETURNS")
	if p.AtVariable() {
		p.Unsupported("a table function of several statements")
	}
	isTable := p.Accept("TABLE")
	if !isTable {
		s.Returns = p.TypeName()
	}
	p.routineOptions(s)
	p.Accept("AS")
	if isTable {
		p.Expect("RETURN")
		s.Query = p.StoredQuery()
		return
	}
	if p.Peek().Kind == token.String {
		p.Unsupported("a function in a language other than T-SQL")
	} else if !p.Is("BEGIN") {
		p.Expect("BEGIN")
	}
	s.Steps = []*ast.Step{p.outermostStep()}
}

// exec = "(" expr ")" | [ variable "=" ] ( name | variable ) [ arguments | "(" arguments ")" ]
func (p *parser) exec(start ast.Start) ast.Statement {
	if p.Is("(") {
		return &ast.ExecText{Flow: ast.Flow{Start: start}, Text: token.Parenthesized(p, p.row)}
	}
	s := &ast.Exec{Flow: ast.Flow{Start: start}}
	if p.AtVariableAssignment() {
		s.Status = p.Variable()
		p.Expect("=")
	}
	if p.AtVariable() {
		s.NamedBy = p.Variable()
	} else {
		s.Name = p.Name()
	}
	var values []ast.Expr
	enclosed := p.Accept("(")
	for more := p.atValue(); more; more = p.Accept(",") {
		arg, value := p.argument()
		s.Args, values = append(s.Args, arg), append(values, value)
	}
	if enclosed {
		p.Expect(")")
	}
	p.Accept("WITH", "RECOMPILE")
	if values != nil {
		s.Values = ast.OneRow(start.Pos, values...)
	}
	return s
}

// argument = [ variable "=" ] ( DEFAULT | variable OUTPUT | expr )
func (p *parser) argument() (ast.Argument, ast.Expr) {
	arg := ast.Argument{Pos: p.Pos()}
	if p.AtVariableAssignment() {
		arg.Name = p.VariableName().Text
		p.Expect("=")
	}
	value := p.Expr()
	switch v := value.(type) {
	case *ast.Default:
		arg.IsDefault, value = true, &ast.Literal{Pos: v.Pos}
	case *ast.ColumnRef: // a bare word is a string
		value = &ast.Literal{Pos: arg.Pos, Kind: ast.StringLiteral, Text: v.String()}
	case *ast.Variable:
		if p.AcceptAny("OUT", "OUTPUT") {
			arg.Output = v
		}
	}
	return arg, value
}
