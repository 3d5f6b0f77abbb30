package procedure

import (
	"context"

	"mppd/internal/sql/ast"
)

// FirstResult offers a step's ordinary statements to hasResult, in the order in which they are written and each
// with its variables declared, until that returns true. It looks into procedures, but runs nothing.
func (s *State) FirstResult(host Host, step *ast.Step, hasResult func(*ast.Step) bool) {
	defer func(before State) { *s = before }(*s)
	s.Begin(step)
	w := &walker{&interpreter{s, context.Background(), host}, hasResult, map[*ast.Step]bool{}}
	w.walk(step)
}

type walker struct {
	*interpreter
	hasResult func(*ast.Step) bool
	seen      map[*ast.Step]bool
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
	case ast.Procedural:
		return false
	}
	return w.hasResult(step)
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
