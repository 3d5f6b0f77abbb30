package function

import (
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
)

// Topic is a chapter of the reference.
type Topic string

// Define registers a function, whose overloads On then adds. Names after the first are aliases.
//
//	topic.Define("CEILING", "CEIL").Does("Rounds up.", "CEILING(4.01)", "5").On("float", Returns(types.Float), ceiling)
func (t Topic) Define(name string, aliases ...string) *Scalar {
	f := &Scalar{Name: name, Aliases: aliases, Topic: t}
	for _, name := range append(aliases, name) {
		scalars[name] = f
	}
	return f
}

// AlsoNamed adds an alias.
func (f *Scalar) AlsoNamed(alias string) *Scalar {
	f.Aliases, scalars[alias] = append(f.Aliases, alias), f
	return f
}

var internal = map[string]*Overload{}

// Internal registers a function that only the binder calls, and that SQL cannot name. The binder gives each call its type.
func Internal(name string, v Volatility, kernel Kernel) *Overload {
	internal[name] = &Overload{Function: &Scalar{Name: name, Volatility: v}, Kernel: kernel}
	return internal[name]
}

func (o *Overload) seeingNulls() *Overload {
	o.SeesNulls = true
	return o
}

// Does sets the documentation, and an example with its value.
func (f *Scalar) Does(doc, example, want string) *Scalar {
	f.Doc, f.Example = doc, Example{example, want}
	return f
}

// Varies sets the volatility.
func (f *Scalar) Varies(v Volatility) *Scalar {
	f.Volatility = v
	return f
}

// On adds an overload with a signature such as "text, integer, [integer]" or "text...".
func (f *Scalar) On(signature string, result ResultRule, kernel Kernel) *Scalar {
	o := Overload{Result: result, Kernel: kernel, Function: f}
	if n := len(f.Differences); n > 0 {
		o.Only = new(f.Differences[n-1].Dialect)
	}
	signature, o.Variadic = strings.CutSuffix(signature, "...")
	o.Params, o.Optional = Signature(signature)
	f.Overloads, f.NamesPart = append(f.Overloads, o), strings.HasPrefix(signature, "part")
	return f
}

// In describes how the function differs in a dialect. The overloads that follow are for that dialect alone.
func (f *Scalar) In(d dialect.Dialect, doc string) *Scalar {
	f.Differences = append(f.Differences, Difference{d, doc})
	return f
}

// SeeingNulls makes the overloads so far get NULL arguments.
func (f *Scalar) SeeingNulls() *Scalar {
	for i := range f.Overloads {
		f.Overloads[i].SeesNulls = true
	}
	return f
}

// MatchingExactly sets MatchesExactly for the last overload.
func (f *Scalar) MatchingExactly() *Scalar {
	f.Overloads[len(f.Overloads)-1].MatchesExactly = true
	return f
}

// TakingStar sets TakesStar.
func (f *Scalar) TakingStar() *Scalar {
	f.TakesStar = true
	return f
}

var paramsByName = map[string]Param{
	"text": text, "binary": binary, "integer": integer, "integral": integral, "exact": exact, "float": float,
	"temporal": temporal, "datetime": datetime, "interval": interval, "any": anyValue, "part": partParam, "days": dayCount,
	"array": ArrayParam, "bit": {"bit", func(t types.Type) bool { return t == types.Bit }, types.Bit},
	"json": {"json", types.Type.IsJSON, types.JSON}, "jsonb": {"jsonb", func(t types.Type) bool { return t.Domain == types.DomainJSONB }, types.JSONB},
}

// DefineParam lets signatures name a kind of parameter.
func DefineParam(p Param) { paramsByName[p.Name] = p }

// Signature returns the parameters that a signature names, and how many of them are in brackets.
func Signature(signature string) (params []Param, optional int) {
	for _, name := range strings.FieldsFunc(signature, func(r rune) bool { return strings.ContainsRune(", []", r) }) {
		p, ok := paramsByName[name]
		if !ok {
			panic("no parameter is named " + name)
		}
		params = append(params, p)
	}
	return params, strings.Count(signature, "[")
}

// Inspects sets the Inspector.
func (f *Scalar) Inspects(inspect Inspector) *Scalar {
	f.Inspect = inspect
	return f
}
