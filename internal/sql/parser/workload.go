package parser

import (
	"strings"

	"mppd/internal/sql/ast"
)

func init() {
	for _, verb := range []ast.Verb{ast.Creates, ast.Alters, ast.Drops} {
		define(workload(verb, false), string(verb)+" WORKLOAD GROUP")
	}
	define(workload(ast.Creates, true), "CREATE WORKLOAD CLASSIFIER")
	define(workload(ast.Drops, true), "DROP WORKLOAD CLASSIFIER")
	define((*parser).kill, "KILL")
}

// workload = ident [ WITH "(" { ident "=" word [ "," ] } ")" ]
func workload(verb ast.Verb, isClassifier bool) production {
	return func(p *parser, start ast.Start) ast.Statement {
		s := &ast.Workload{Start: start, Verb: verb, IsClassifier: isClassifier, Name: p.ident()}
		if verb == ast.Drops {
			return s
		}
		for p.expect("WITH", "("); !p.accept(")"); p.accept(",") {
			name := p.label()
			p.expect("=")
			s.Options = append(s.Options, ast.Option{Pos: name.Pos, Name: strings.ToLower(name.Text), Value: p.word(), HasValue: true})
		}
		return s
	}
}

func (p *parser) kill(start ast.Start) ast.Statement {
	return &ast.Kill{Start: start, Target: ast.Ident{Pos: p.pos(), Text: p.word()}}
}
