package eval

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// maxNesting is T-SQL's limit on functions that call functions.
const maxNesting = 32

// A program runs an expr.Program for all the rows of a batch in step: each
// instruction is evaluated once, for those rows that have reached it.
type program struct {
	*Context
	*expr.Program
	args     []Expr
	compiled map[*expr.Expr]Expr // as they are reached, since a program may call itself
	values   map[*expr.Column][]types.Value
	// broken and continued are the rows that have left the innermost loop, and its present turn.
	broken, continued []int
}

func (c compiler) program(e *expr.Expr) Expr {
	return &program{Context: c.Context, Program: e.Program, args: c.exprs(e.Args), compiled: map[*expr.Expr]Expr{}}
}

func (p *program) Eval(b *vector.Batch) (*vector.Vector, error) {
	if p.nesting == maxNesting {
		return nil, sqlerr.New(sqlerr.TooComplex, "functions are nested more than %d deep", maxNesting)
	}
	p.values = map[*expr.Column][]types.Value{}
	for _, variable := range p.Variables {
		p.values[variable] = slices.Repeat([]types.Value{types.Null}, b.Len)
	}
	rows := make([]int, b.Len)
	for row := range rows {
		rows[row] = row
	}
	for i, arg := range p.args {
		v, err := Flat(p.Scratch, arg, b)
		if err != nil {
			return nil, err
		}
		for row, values := 0, p.values[p.Variables[i]]; row < b.Len; row++ {
			values[row] = v.Value(row)
		}
	}
	p.nesting++
	defer func() { p.nesting-- }()
	if _, err := p.run(p.Body, rows); err != nil {
		return nil, err
	}
	return p.vector(p.Result, rows), nil
}

func (p *program) vector(variable *expr.Column, rows []int) *vector.Vector {
	out, values := vector.NewBuilder(p.Scratch, variable.Type.Class(), len(rows)), p.values[variable]
	for _, row := range rows {
		out.AppendValue(p.Scratch, variable.Type, values[row])
	}
	return out.Vector()
}

// compute passes the value of e in each of some rows to take.
func (p *program) compute(e *expr.Expr, rows []int, take func(row int, value types.Value)) error {
	layout := expr.Uses(e)
	if p.compiled[e] == nil {
		p.compiled[e] = p.Compile(e, layout)
	}
	defer p.Scratch.Rewind(p.Scratch.Mark())
	columns := make([]*vector.Vector, len(layout))
	for i, variable := range layout {
		columns[i] = p.vector(variable, rows)
	}
	v, err := Flat(p.Scratch, p.compiled[e], p.Scratch.BatchOf(len(rows), columns...))
	if err != nil {
		return err
	}
	for i, row := range rows {
		take(row, v.Value(i))
	}
	return nil
}

func (p *program) split(condition *expr.Expr, rows []int) (yes, no []int, err error) {
	err = p.compute(condition, rows, func(row int, value types.Value) {
		if !value.Null && value.Int() == 1 {
			yes = append(yes, row)
		} else {
			no = append(no, row)
		}
	})
	return yes, no, err
}

// run takes some rows through a list of instructions, and returns those that reach its end.
func (p *program) run(body []expr.Instruction, rows []int) (_ []int, err error) {
	for _, in := range body {
		if len(rows) == 0 || err != nil {
			break
		}
		switch in.Action {
		case expr.Assign:
			values := p.values[in.Target]
			err = p.compute(in.Value, rows, func(row int, value types.Value) { values[row] = value })
		case expr.Branch:
			rows, err = p.branch(in, rows)
		case expr.Loop:
			rows, err = p.loop(in, rows)
		case expr.Break:
			p.broken, rows = append(p.broken, rows...), nil
		case expr.Continue:
			p.continued, rows = append(p.continued, rows...), nil
		case expr.Return:
			rows = nil
		}
	}
	return rows, err
}

func (p *program) branch(in expr.Instruction, rows []int) ([]int, error) {
	yes, no, err := p.split(in.Value, rows)
	if err == nil {
		yes, err = p.run(in.Then, yes)
	}
	if err == nil {
		no, err = p.run(in.Else, no)
	}
	return append(yes, no...), err
}

func (p *program) loop(in expr.Instruction, rows []int) ([]int, error) {
	defer func(broken, continued []int) { p.broken, p.continued = broken, continued }(p.broken, p.continued)
	for p.broken = nil; len(rows) > 0; {
		if err := p.Checkpoint(); err != nil {
			return nil, err
		}
		yes, no, err := p.split(in.Value, rows)
		if err != nil {
			return nil, err
		}
		p.broken, p.continued = append(p.broken, no...), nil
		if rows, err = p.run(in.Then, yes); err != nil {
			return nil, err
		}
		rows = append(rows, p.continued...)
	}
	return p.broken, nil
}
