package planner

import (
	"context"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
)

// Statement is a parsed statement, and the plan that it last ran with.
type Statement struct {
	*ast.Step
	plan *Plan
}

// IsScript reports whether the statement is interpreted, and so may run many others.
func (s *Statement) IsScript() bool {
	_, ok := s.Statement.(ast.Procedural)
	return ok
}

// IsQuery reports whether the statement does nothing but return rows.
func (s *Statement) IsQuery() bool {
	_, ok := s.Statement.(*ast.Query)
	return ok
}

// ResultMayChange reports whether the columns of the statement's result may differ from one run to the next.
func (s *Statement) ResultMayChange() bool {
	_, isFetch := s.Statement.(*ast.Fetch)
	return isFetch || s.IsScript()
}

// The limits of a Cache.
const (
	cachedScripts = 128
	cachedPlans   = 512
	longestCached = 16 << 10
)

// Cache is a session's recent statements, which spares a repeated one its parsing and planning.
type Cache struct {
	scripts *simplelru.LRU[script, []*Statement]
	nested  *simplelru.LRU[ast.Statement, *Statement] // inside blocks and procedures
}

type script struct {
	text   string
	choice dialect.Choice
}

// NewCache returns an empty cache.
func NewCache() Cache {
	scripts, _ := simplelru.NewLRU[script, []*Statement](cachedScripts, nil) // only a size below one fails
	nested, _ := simplelru.NewLRU[ast.Statement, *Statement](cachedPlans, nil)
	return Cache{scripts, nested}
}

// Parse returns the statements of a script.
func (c Cache) Parse(ctx context.Context, text string, choice dialect.Choice) ([]*Statement, error) {
	if statements, ok := c.scripts.Get(script{text, choice}); ok {
		return statements, nil
	}
	steps, err := parser.ScriptContext(ctx, text, choice)
	if err != nil {
		return nil, err
	}
	statements := make([]*Statement, len(steps))
	for i, step := range steps {
		statements[i] = &Statement{Step: step}
	}
	if len(text) <= longestCached {
		c.scripts.Add(script{text, choice}, statements)
	}
	return statements, nil
}

// Nested returns the statement for a step inside a block or procedure.
func (c Cache) Nested(step *ast.Step) *Statement {
	statement, ok := c.nested.Get(step.Statement)
	if !ok {
		statement = &Statement{Step: step}
		c.nested.Add(step.Statement, statement)
	}
	return statement
}

// Purge forgets everything.
func (c Cache) Purge() {
	c.scripts.Purge()
	c.nested.Purge()
}
