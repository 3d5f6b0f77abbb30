package procedure

import (
	"context"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
)

// FirstResult returns the columns of the first query that is written in a step, or in a procedure that it calls.
// It returns nil if there is none, and runs nothing.
func (s *State) FirstResult(host Host, step *ast.Step) ([]plan.Field, error) {
	defer func(before State) { *s = before }(*s)
	s.Begin(step)
	w := s.newWalker(host)
	w.walk(step)
	return w.fields, w.err
}

// FirstResultOf is FirstResult for dynamic SQL.
func (s *State) FirstResultOf(host Host, text, parameters string) ([]plan.Field, error) {
	w := s.newWalker(host)
	p, err := w.dynamic(text, parameters)
	if err != nil {
		return nil, err
	}
	w.inside(p)
	if w.err != nil {
		return nil, sqlerr.From(w.err).Unplaced()
	}
	return w.fields, nil
}

// formatOnlySteps returns what runs in place of a step that would choose, repeat, wait or stop.
func formatOnlySteps(step *ast.Step) (_ []*ast.Step, isReplaced bool) {
	switch s := step.Statement.(type) {
	case *ast.If:
		if s.Else == nil {
			return []*ast.Step{s.Then}, true
		}
		return []*ast.Step{s.Then, s.Else}, true
	case *ast.While:
		return []*ast.Step{s.Body}, true
	case *ast.Break, *ast.Return, *ast.Throw, *ast.RaiseError, *ast.Print, *ast.WaitFor:
		return nil, true
	}
	return nil, false
}

// A walker visits statements in the order in which they are written, each with its variables declared, until it finds a query.
type walker struct {
	*interpreter
	seen   map[*ast.Step]bool
	fields []plan.Field
	err    error
}

func (s *State) newWalker(host Host) *walker {
	return &walker{interpreter: &interpreter{s, context.Background(), host}, seen: map[*ast.Step]bool{}}
}

func (w *walker) walk(steps ...*ast.Step) bool {
	for _, step := range steps {
		if step == nil || w.seen[step] || w.declare(step.Declared) != nil {
			continue
		}
		w.seen[step] = true
		if w.visit(step) {
			return true
		}
	}
	return false
}

func (w *walker) visit(step *ast.Step) bool {
	switch s := step.Statement.(type) {
	case *ast.Block:
		return w.walk(s.Steps...)
	case *ast.If:
		return w.walk(s.Then, s.Else)
	case *ast.While:
		return w.walk(s.Body)
	case *ast.Try:
		return w.walk(s.Steps...) || w.walk(s.Catch...)
	case *ast.ExecText:
		return w.inside(w.literalSQL(s.Text))
	case *ast.Exec:
		if s.Name == nil {
			return false
		} else if IsSystemName(s.Name, "sp_executesql") && s.Values != nil {
			return w.inside(w.literalSQL(s.Values))
		}
		callee, _ := w.host.Find(s.Name)
		return w.inside(callee)
	case *ast.Query:
		w.fields, w.err = w.host.Describe(step)
		return true
	}
	return false
}

// literalSQL returns the dynamic SQL in some arguments, or nil unless that is written out.
func (w *walker) literalSQL(args *ast.Query) *Procedure {
	var texts [2]string
	for i, value := range args.Scalars() {
		if literal, ok := value.(*ast.Literal); ok && i < len(texts) {
			texts[i] = literal.Text
		}
	}
	callee, _ := w.dynamic(texts[0], texts[1])
	return callee
}

func (w *walker) inside(p *Procedure) bool {
	if p == nil || w.Level == maxLevel {
		return false
	}
	defer func(caller Frame) { w.Frame = caller }(w.Frame)
	w.Frame = w.callee(p)
	return w.declare(p.Params) == nil && w.walk(p.Steps...)
}
