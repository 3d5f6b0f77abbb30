package deploy

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
)

// subjectOf looks inside the wrappings that make a definition safe to run again, such as IF ... EXEC ('CREATE SCHEMA s').
func (d *Deployment) subjectOf(statement ast.Statement) ast.Statement {
	var steps []*ast.Step
	switch s := statement.(type) {
	case *ast.If:
		steps = []*ast.Step{s.Then, s.Else}
	case *ast.Block:
		steps = s.Steps
	case *ast.Try:
		steps = s.Steps
	case *ast.ExecText:
		steps, _ = parser.Script(constantText(s), d.current.Only()) // the server reports what does not parse
	}
	subject := statement
	for _, step := range steps {
		if step == nil {
			continue
		}
		switch inner := d.subjectOf(step.Statement); inner.(type) {
		case *ast.Print, *ast.RaiseError, *ast.Set, *ast.Block: // the last has only those
		case *ast.Drop, *ast.DropExternalTable: // unless what takes its place follows
			subject = inner
		default:
			return inner
		}
	}
	return subject
}

// constantText returns what an EXEC runs, or nothing if that is computed.
func constantText(s *ast.ExecText) string {
	if row, ok := s.Text.Body.(*ast.Select); ok {
		if literal, ok := row.Items[0].Expr.(*ast.Literal); ok {
			return literal.Text
		}
	}
	return ""
}
