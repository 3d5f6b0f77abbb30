package procedure

import (
	"fmt"
	"slices"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
)

func number(t types.Type, n int64) Datum { return Datum{t, types.IntValue(n)} }

// passingHost converts nothing, and so needs arguments of the right class.
type passingHost struct{ Host }

func (passingHost) Convert(d Datum, _ types.Type) (types.Value, error) { return d.Value, nil }

func TestRaiseErrorFormats(t *testing.T) {
	text, null := Datum{types.Text, types.Value{Bytes: "añob"}}, Datum{types.Int, types.Null}
	seven, minusOne := number(types.Int, 7), number(types.Int, -1)
	for _, test := range []struct {
		format string
		args   []Datum
		want   string
	}{
		{"%s has %d, 100%%", []Datum{text, seven}, "añob has 7, 100%"},
		{"[%6s][%-6s][%.2s]", []Datum{text, text, text}, "[  añob][añob  ][añ]"},
		{"[%*.*s]", []Datum{seven, number(types.Int, 3), text}, "[    año]"},
		{"%03i %+ld %#x", []Datum{seven, seven, number(types.Int, 255)}, "007 +7 0xff"},
		{"%d %u %x %X %o", slices.Repeat([]Datum{minusOne}, 5), "-1 4294967295 ffffffff FFFFFFFF 37777777777"},
		{"%I64d %I64x", slices.Repeat([]Datum{number(types.BigInt, -1)}, 2), "-1 ffffffffffffffff"},
		{"%d %s", []Datum{null}, "(null) (null)"},
		{"%v %", []Datum{seven}, "%v %"},
	} {
		in := interpreter{host: passingHost{}}
		if got, err := in.format(test.format, test.args); got != test.want || err != nil {
			t.Errorf("%q gives %q (%v), want %q", test.format, got, err, test.want)
		}
	}
}

func TestArgumentsMatchParameters(t *testing.T) {
	params, err := parser.Parameters("@a int, @b int = 2, @c int = 3 OUTPUT")
	if err != nil {
		t.Fatal(err)
	}
	type args = []Argument
	for _, test := range []struct {
		args args
		want string // the argument of each parameter, or the error's number
	}{
		{args{{}}, "[0 -1 -1]"},
		{args{{}, {IsDefault: true}, {IsOutput: true}}, "[0 -1 2]"},
		{args{{Name: "@C"}, {Name: "@a"}}, "[1 -1 0]"},
		{args{{Name: "@a"}, {}}, "119"},
		{args{{Name: "@b"}}, "201"},
		{args{{IsDefault: true}}, "201"},
		{args{{}, {Name: "@a"}}, "8143"},
		{args{{}, {}, {}, {}}, "8144"},
		{args{{Name: "@d"}}, "8145"},
		{args{{IsOutput: true}}, "8162"},
	} {
		for i := range test.args {
			test.args[i].Datum = number(types.Int, int64(i))
		}
		matched, err := match(params, ast.Name{{Text: "p"}}, test.args)
		places := []int64{-1, -1, -1}
		for i, arg := range matched {
			if arg != nil {
				places[i] = arg.Int()
			}
		}
		got := fmt.Sprint(places)
		if err != nil {
			got = fmt.Sprint(Classify(err).Number)
		}
		if got != test.want {
			t.Errorf("%+v gives %s, want %s", test.args, got, test.want)
		}
	}
}

func TestNumbersAndReachOfErrors(t *testing.T) {
	for _, test := range []struct {
		code             sqlerr.Code
		in               ast.Statement
		number, severity int
		reach            Reach
	}{
		{sqlerr.DivisionByZero, &ast.Query{}, 8134, 16, EndsStatement},
		{sqlerr.UniqueViolation, &ast.Insert{}, 2627, 14, EndsStatement},
		{sqlerr.UniqueViolation, &ast.Copy{}, 2627, 14, EndsBatch},
		{sqlerr.InsufficientPrivilege, &ast.Query{}, 229, 14, EndsStatement},
		{sqlerr.RaisedException, &ast.RaiseError{}, 50000, 16, EndsStatement},
		{sqlerr.RaisedException, &ast.Throw{}, 50000, 16, EndsBatch},
		{sqlerr.Syntax, nil, 102, 15, EndsBatch},
		{sqlerr.InvalidText, &ast.Query{}, 245, 16, FailsTransaction},
		{sqlerr.Deadlock, &ast.Copy{}, 1205, 13, FailsTransaction},
	} {
		f := Classify(fmt.Errorf("wrapped: %w", sqlerr.New(test.code, "failed")))
		if reach := f.ReachIn(test.in, false); f.Number != test.number || f.Severity != test.severity || reach != test.reach {
			t.Errorf("%s in %T has number %d, severity %d and reach %d", test.code, test.in, f.Number, f.Severity, reach)
		}
		if f.ReachIn(test.in, true) != FailsTransaction {
			t.Errorf("%s spares the transaction under XACT_ABORT", test.code)
		}
	}
}

func TestCopyOfVariablesDoesNotChange(t *testing.T) {
	held := Variables{}.with("@N", number(types.Int, 1))
	assigned, retyped := held.with("@n", number(types.Int, 2)), held.with("@n", number(types.BigInt, 1))
	if held.Value("@n").Int() != 1 || assigned.Value("@N").Int() != 2 {
		t.Errorf("the values are %v and %v", held.Value("@n"), assigned.Value("@n"))
	}
	if !held.SameTypes(assigned) || held.SameTypes(retyped) || held.SameTypes(nil) {
		t.Error("a plan must depend on the types of variables, and not on their values")
	}
}
