package procedure

import (
	"context"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// maxLevel is T-SQL's limit on procedures that call procedures.
const maxLevel = 32

// Procedure is something that EXEC can run: steps, or a function of the server's.
type Procedure struct {
	Routine *schema.Routine // nil unless it is a user's
	Params  []ast.VariableDefinition
	Steps   []*ast.Step
	Native  func(args []types.Value) error
	// Positional, in place of all the above, takes any arguments as they are.
	Positional func(args []Argument) error
}

// Argument is one of a call's, with its value.
type Argument struct {
	ast.Pos
	Name string // if it is not given by its place
	Datum
	IsDefault, IsOutput bool
}

// Result is what a procedure leaves to its caller.
type Result struct {
	Status int64
	// Outputs has, in the order of the call, each argument that IsOutput with its new value.
	Outputs []Argument
}

// IsSystemName reports whether name may be that of the system procedure with a bare name.
func IsSystemName(name ast.Name, bare string) bool {
	in := collate.FoldName(name.Qualifier(1))
	return collate.SameName(name.Last().Text, bare) && (in == "" || in == "sys" || in == "dbo")
}

// Call runs a procedure for a client.
func (s *State) Call(ctx context.Context, host Host, name ast.Name, args []Argument) (_ Result, err error) {
	defer sqlerr.Recover(&err)
	return (&interpreter{s, ctx, host}).callNamed(name, args)
}

func (in *interpreter) exec(s *ast.Exec) (err error) {
	var values []Datum
	if s.Values != nil {
		if values, err = in.values(s.Values); err != nil {
			return err
		}
	}
	args := make([]Argument, len(values))
	var targets []*ast.Variable
	for i, arg := range s.Args[:len(values)] {
		args[i] = Argument{ast.Pos(arg.Offset()), arg.Name, values[i], arg.IsDefault, arg.Output != nil}
		if arg.Output != nil {
			targets = append(targets, arg.Output)
		}
	}
	name, err := in.calleeName(s)
	if err != nil {
		return err
	}
	result, err := in.callNamed(name, args)
	for i := 0; i < len(result.Outputs) && err == nil; i++ {
		err = in.set(targets[i], result.Outputs[i].Datum)
	}
	if err != nil || s.Status == nil {
		return err
	}
	return in.set(s.Status, Datum{types.Int, types.IntValue(result.Status)})
}

func (in *interpreter) callNamed(name ast.Name, args []Argument) (result Result, err error) {
	defer func() { in.ReturnStatus = result.Status }()
	bare := collate.FoldName(name.Last().Text)
	if run := in.handleProcedure(bare); run != nil && IsSystemName(name, bare) {
		return run(name, args)
	}
	var callee *Procedure
	if IsSystemName(name, "sp_executesql") {
		callee, args, err = in.executeSQL(args)
	} else if callee, err = in.host.Find(name); callee == nil && err == nil {
		err = Numbered(2812, sqlerr.New(sqlerr.UndefinedFunction, "procedure %s does not exist", name).At(name.Offset()))
	}
	switch {
	case err != nil:
		return Result{}, err
	case callee.Positional != nil:
		return Result{}, callee.Positional(args)
	}
	return in.call(callee, name, args)
}

func (in *interpreter) calleeName(s *ast.Exec) (ast.Name, error) {
	if s.NamedBy == nil {
		return s.Name, nil
	}
	if _, err := in.Variables.Type(s.NamedBy.Text); err != nil {
		return nil, err
	}
	text := in.Variables.Value(s.NamedBy.Text).Bytes
	name := token.ObjectName(text)
	if name == nil {
		return nil, Numbered(203, sqlerr.New(sqlerr.UndefinedFunction, "%q is not the name of a procedure", sqlerr.Excerpt(text)).
			Hint("To run a statement that a variable holds, write EXEC (%s).", s.NamedBy.Text))
	}
	name[0].Pos = s.NamedBy.Pos
	return name, nil
}

func (in *interpreter) execText(s *ast.ExecText) error {
	row, err := in.values(s.Text, types.Text)
	if err != nil {
		return err
	}
	callee, err := in.dynamic(row[0].Bytes, "")
	if err == nil {
		_, err = in.call(callee, nil, nil)
	}
	return err
}

// executeSQL makes a procedure of sp_executesql's first two arguments, and returns it with the others.
func (in *interpreter) executeSQL(args []Argument) (*Procedure, []Argument, error) {
	var texts [2]string
	given := min(len(args), len(texts))
	for i, arg := range args[:given] {
		texts[i] = arg.Bytes
		if !arg.Null && !arg.Type.IsText() {
			given = 0
		}
	}
	if given == 0 {
		return nil, nil, Numbered(214, sqlerr.New(sqlerr.InvalidParameter, "sp_executesql takes a statement and its parameters as text"))
	}
	callee, err := in.dynamic(texts[0], texts[1])
	return callee, args[given:], err
}

func (in *interpreter) dynamic(text, parameters string) (p *Procedure, err error) {
	p = &Procedure{}
	if p.Params, err = parser.Parameters(parameters); err == nil {
		p.Steps, err = in.host.Parse(text, in.Dialect)
	}
	if err != nil {
		return nil, sqlerr.From(err).Unplaced().Where("dynamic SQL: %s", sqlerr.Excerpt(text))
	}
	return p, nil
}

// match returns the argument for each parameter, or nil where it takes its default.
func match(params []ast.VariableDefinition, name ast.Name, args []Argument) ([]*Argument, error) {
	refuse := func(number int, at ast.Node, format string, args ...any) error {
		return Numbered(number, sqlerr.New(sqlerr.UndefinedFunction, format, args...).At(at.Offset()))
	}
	matched, byName := make([]*Argument, len(params)), false
	for i := range args {
		arg, at := &args[i], i
		if arg.Name != "" {
			byName, at = true, slices.IndexFunc(params, func(p ast.VariableDefinition) bool { return collate.SameName(p.Name.Text, arg.Name) })
		}
		switch {
		case byName && arg.Name == "":
			return nil, refuse(119, arg, "an argument after a named one needs a name too")
		case at < 0:
			return nil, refuse(8145, arg, "%s is not a parameter of %s", arg.Name, name)
		case at >= len(params):
			return nil, refuse(8144, arg, "%s takes at most %d arguments", name, len(params))
		case matched[at] != nil:
			return nil, refuse(8143, arg, "parameter %s is given twice", params[at].Name.Text)
		case arg.IsOutput && !params[at].Output:
			return nil, refuse(8162, arg, "parameter %s is not declared as OUTPUT", params[at].Name.Text)
		}
		matched[at] = arg
	}
	for i, p := range params {
		if matched[i] != nil && matched[i].IsDefault {
			matched[i] = nil
		}
		if matched[i] == nil && p.Default == nil {
			return nil, refuse(201, name, "%s needs a value for parameter %s", name, p.Name.Text)
		}
	}
	return matched, nil
}

// call runs a procedure in a frame of its own.
func (in *interpreter) call(p *Procedure, name ast.Name, args []Argument) (Result, error) {
	matched, err := match(p.Params, name, args)
	if err != nil {
		return Result{}, err
	}
	if in.Level == maxLevel {
		return Result{}, sqlerr.New(sqlerr.TooComplex, "procedures are nested more than %d deep", maxLevel)
	}
	ended, err := in.runFrame(p, matched)
	if err != nil {
		f := Classify(err)
		f.Cause = f.Cause.Unplaced() // it points into the procedure's text
		return Result{}, f
	}
	result := Result{Status: ended.status}
	for i := range args {
		if at := slices.Index(matched, &args[i]); at >= 0 && args[i].IsOutput {
			output := args[i]
			output.Datum = Datum{ended.Variables[at].Type, ended.Variables[at].Value}
			result.Outputs = append(result.Outputs, output)
		}
	}
	return result, nil
}

// callee returns the frame of a procedure that f calls. Dynamic SQL has the dialect of its caller.
func (f Frame) callee(p *Procedure) Frame {
	frame := Frame{Routine: p.Routine, Dialect: f.Dialect, Level: f.Level + 1}
	if p.Routine != nil {
		frame.Dialect = p.Routine.Dialect
	}
	return frame
}

func (in *interpreter) runFrame(p *Procedure, args []*Argument) (Frame, error) {
	defer func(caller Frame) { in.Frame = caller }(in.Frame)
	defer in.host.Enter()()
	in.Frame = in.callee(p)
	if err := in.declare(p.Params); err != nil {
		return Frame{}, err
	}
	values := make([]types.Value, len(args))
	for i, param := range p.Params {
		target := &ast.Variable{Ident: param.Name}
		var err error
		if args[i] == nil {
			err = in.assign(&ast.SetVariables{Targets: []*ast.Variable{target}, Query: param.Default})
		} else {
			err = in.set(target, args[i].Datum)
		}
		if err != nil {
			return Frame{}, sqlerr.From(err).Where("parameter %s", param.Name.Text)
		}
		values[i] = in.Variables[i].Value
	}
	if p.Native != nil {
		return Frame{}, p.Native(values)
	}
	_, err := in.steps(p.Steps)
	return in.Frame, err
}
