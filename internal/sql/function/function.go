// Package function is the registry of built-in functions and aggregates.
//
// A function is one entry beside its kernel. The entry feeds the binder, the
// reference in docs/, and a test that runs its example. Scalar functions live
// in subpackages by topic, which the binder imports.
package function

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
)

// Scalar is a function of the values of one row.
type Scalar struct {
	Name      string
	Aliases   []string
	Topic     Topic
	Doc       string
	Example   Example
	Overloads []Overload
	// NamesPart says that the first argument is a bare word, such as the day of DATEADD(day, ...).
	NamesPart bool
	// TakesStar says that * may stand for the arguments, and means every column of FROM.
	TakesStar  bool
	Volatility Volatility
	// Unifies says that the arguments are first converted to their common type.
	Unifies bool
	Inspect Inspector
	// Differences is where a dialect departs from Doc.
	Differences []Difference
}

// Inspector checks a call when it is bound, and may refine its result type. An argument that is no constant is nil.
type Inspector func(result types.Type, args []types.Type, constants []*types.Value) (types.Type, error)

// Difference describes what a function does in one dialect.
type Difference struct {
	Dialect dialect.Dialect
	Doc     string
}

// Example is an expression and the text of its value.
type Example struct{ SQL, Want string }

// Volatility says how long a function gives the same result for the same arguments.
type Volatility uint8

// The volatilities.
const (
	Immutable Volatility = iota
	Regional             // for one time zone, first day of the week and order of dates
	Stable               // for one statement: it reads the Environment
	Volatile             // for one row
)

// Overload is a function for one list of parameters.
type Overload struct {
	Params   []Param
	Optional int  // how many of the last parameters may be left out
	Variadic bool // the last parameter may repeat
	Result   ResultRule
	Kernel   Kernel
	// SeesNulls passes NULL arguments to the kernel. Otherwise it never gets
	// such a row, and the result there is NULL.
	SeesNulls bool
	// MatchesExactly says that the kernel tells case and accents apart, as in PostgreSQL, unless a COLLATE says otherwise.
	MatchesExactly bool

	// Only, if set, keeps the overload to one dialect, in which it comes before those that are for all.
	Only *dialect.Dialect

	Function *Scalar
}

// Kernel computes a function over flat vectors.
type Kernel func(c *Call) (*vector.Vector, error)

// Call is one use of a kernel.
type Call struct {
	Function *Scalar
	Arena    *vector.Arena
	Env      *Environment
	Len      int // at least one
	Args     []*vector.Vector
	Types    []types.Type
	Result   types.Type
	// Pause waits without holding a worker, and fails if the query is cancelled. It is nil outside a query.
	Pause func(time.Duration) error
	Place int // of a call of RAND in its statement

	nulls []bool
	err   error
	state any // see State
}

// Param takes the types that Accepts as they are, and converts others to Fallback, if it has one.
type Param struct {
	Name     string
	Accepts  func(types.Type) bool
	Fallback types.Type
}

// ArrayParam takes any array.
var ArrayParam = Param{"array", types.Type.IsArray, types.ArrayOf(types.Text)}

var (
	text     = Param{"text", types.Type.IsText, types.Text}
	binary   = Param{"binary", types.Type.IsBinary, types.Unknown}
	integer  = Param{"integer", types.Type.IsInteger, types.BigInt}
	integral = Param{"integer", types.Type.IsInteger, types.Unknown}
	exact    = Param{"exact number", types.Type.IsExact, types.Unknown}
	float    = Param{"float", types.Type.IsFloat, types.Float}
	temporal = Param{"date or time", types.Type.IsTemporal, types.DateTime2}
	datetime = Param{"date or time", types.Type.IsTemporal, types.DateTime}
	interval = Param{"interval", func(t types.Type) bool { return t == types.Interval }, types.Interval}
	anyValue = Param{"any", func(t types.Type) bool { return !t.IsUnknown() }, types.Int}
	// As in T-SQL, a number stands for a datetime, which is days since 1900.
	dayCount  = Param{"number", func(types.Type) bool { return false }, types.DateTime}
	partParam = Param{"part", types.Type.IsText, types.Unknown}
)

// ResultRule gives the type of a result from those of the arguments.
type ResultRule func(args []types.Type) types.Type

// Returns is the rule for a result of one type.
func Returns(t types.Type) ResultRule { return func([]types.Type) types.Type { return t } }

// TypeOfArg is the rule for a result of the type of one argument.
func TypeOfArg(i int) ResultRule { return func(args []types.Type) types.Type { return args[i] } }

var scalars = map[string]*Scalar{}

// LookupScalar returns the function or operator with a name, or nil.
func LookupScalar(name string) *Scalar { return scalars[strings.ToUpper(name)] }

// Names yields the name of every function of any kind, in order.
func Names() iter.Seq[string] {
	names := slices.AppendSeq(slices.Collect(maps.Keys(scalars)), maps.Keys(aggregates))
	names = slices.AppendSeq(names, maps.Keys(tables))
	slices.Sort(names)
	return slices.Values(names)
}

// Resolve picks the overload for a dialect, and returns the types that the arguments must have. Of the dialect's
// own overloads and then the others, it is the first that converts the fewest arguments.
func (f *Scalar) Resolve(d dialect.Dialect, args []types.Type) (*Overload, []types.Type, error) {
	var best *Overload
	var bestTypes []types.Type
	least := len(args) + 1
	for i := range f.Overloads {
		o := &f.Overloads[i]
		if o.Only != nil && *o.Only != d {
			continue
		}
		wanted, conversions, ok := match(o.Params, o.Optional, o.Variadic, args)
		if ok && (conversions < least || conversions == least && o.Only != nil && best.Only == nil) {
			best, bestTypes, least = o, wanted, conversions
		}
	}
	if best == nil {
		return nil, nil, mismatch(f.Name, args).Hint("It takes %s.", strings.Join(f.Signatures(), " or "))
	}
	return best, bestTypes, unifyCollations(bestTypes)
}

func match(params []Param, optional int, variadic bool, args []types.Type) (wanted []types.Type, conversions int, ok bool) {
	if len(args) < len(params)-optional || len(args) > len(params) && !variadic {
		return nil, 0, false
	}
	wanted = slices.Clone(args)
	for i, arg := range args {
		switch p := params[min(i, len(params)-1)]; {
		case p.Accepts(arg):
			continue
		case !p.Fallback.IsUnknown() && types.Assignable(arg, p.Fallback):
			wanted[i] = p.Fallback
		case arg.IsUnknown() && p.Accepts(types.Int):
			wanted[i] = types.Int
		default:
			return nil, 0, false
		}
		conversions++
	}
	return wanted, conversions, true
}

// unifyCollations gives all the text arguments the collation that prevails among them.
func unifyCollations(args []types.Type) (err error) {
	var common types.Type
	for _, t := range args {
		if t.IsText() {
			if common, err = types.Common(t, common); err != nil {
				return err
			}
		}
	}
	for i, t := range args {
		if t.IsText() {
			args[i].Collation, args[i].Strength = common.Collation, common.Strength
		}
	}
	return nil
}

func mismatch(name string, args []types.Type) *sqlerr.Error {
	names := make([]string, len(args))
	for i, t := range args {
		names[i] = t.String()
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "%s does not take (%s)", name, strings.Join(names, ", "))
}

// Signatures describes the parameters of each overload.
func (f *Scalar) Signatures() (signatures []string) {
	for _, o := range f.Overloads {
		var names []string
		for i, p := range o.Params {
			if i >= len(o.Params)-o.Optional {
				p.Name = "[" + p.Name + "]"
			}
			names = append(names, p.Name)
		}
		if o.Variadic {
			names = append(names, "...")
		}
		if signature := "(" + strings.Join(names, ", ") + ")"; !slices.Contains(signatures, signature) {
			signatures = append(signatures, signature)
		}
	}
	return signatures
}
