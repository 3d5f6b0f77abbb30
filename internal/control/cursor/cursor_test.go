package cursor

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
	"mppd/test/model"
)

// A cursor that is closed must not leave its query's goroutine.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// open declares a cursor whose query gives some batches, and then ends with an error or nil.
func open(t *testing.T, s *Set, name string, end error, batches ...[]int64) error {
	a, declared := model.Arena(t), &ast.DeclareCursor{Name: ast.Ident{Text: name}, Hold: strings.HasPrefix(name, "held")}
	t.Cleanup(s.CloseAll)
	return s.Open(t.Context(), declared, make([]plan.Field, 1), func(_ context.Context, out compute.Output) error {
		for _, values := range batches {
			if err := compute.Send(out, a, model.Batch(a, values)); err != nil {
				return err
			}
		}
		return end
	})
}

func expectCode(t *testing.T, err error, want sqlerr.Code) {
	t.Helper()
	got := sqlerr.Success
	if err != nil {
		got = sqlerr.From(err).Code
	}
	if got != want {
		t.Fatalf("got %v, want SQLSTATE %s", err, want)
	}
}

func TestFetchAndMoveCutTheResultAnywhere(t *testing.T) {
	model.Seeds(t, 50, func(t *testing.T, r *rand.Rand) {
		batches := make([][]int64, r.IntN(6))
		for i := range batches {
			batches[i] = model.Ints(r, r.IntN(20))
		}
		var s Set
		expectCode(t, open(t, &s, "c", nil, batches...), sqlerr.Success)
		c, all := s.open["c"], slices.Concat(batches...)
		for range 12 {
			count, rest := r.Int64N(15), all[c.Position:]
			want := rest[:min(int(count), len(rest))]
			var got []int64
			var out compute.Output
			if isFetch := r.IntN(3) > 0; isFetch {
				out = compute.Receiver(func(a *vector.Arena, b *vector.Batch) error {
					got = append(got, model.Read(b.Flat(a, 0))...)
					return nil
				})
			}
			n, err := c.Fetch(t.Context(), count, out)
			if err != nil || int(n) != len(want) || out != nil && !slices.Equal(got, want) {
				t.Fatalf("passed %d rows %v (%v), want %v", n, got, err, want)
			}
		}
	})
}

func TestErrors(t *testing.T) {
	var s Set
	failure := sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	expectCode(t, open(t, &s, "c", failure), failure.Code)
	expectCode(t, s.Close(ast.Ident{Text: "c"}), sqlerr.UndefinedPortal)

	expectCode(t, open(t, &s, "c", failure, []int64{1, 2}), sqlerr.Success)
	expectCode(t, open(t, &s, "C", nil), sqlerr.DuplicatePortal)
	_, err := s.open["c"].Fetch(t.Context(), 2, nil)
	expectCode(t, err, sqlerr.Success)
	_, err = s.open["c"].Fetch(t.Context(), 1, nil)
	expectCode(t, err, failure.Code)

	for i := 1; i < maxOpen; i++ {
		expectCode(t, open(t, &s, fmt.Sprint(i), nil), sqlerr.Success)
	}
	expectCode(t, open(t, &s, "more", nil), sqlerr.LimitExceeded)
}

func TestLifetimes(t *testing.T) {
	for steps, want := range map[string]string{
		"a held COMMIT":                       "held",
		"a held ROLLBACK":                     "",
		"held1 COMMIT held2 ROLLBACK":         "held1",
		"a SAVE b held UNDO c":                "a c",
		"held1 COMMIT SAVE held2 UNDO COMMIT": "held1",
	} {
		var s Set
		mark := 0
		for step := range strings.FieldsSeq(steps) {
			switch step {
			case "COMMIT", "ROLLBACK":
				s.EndTransaction(step == "COMMIT")
			case "SAVE":
				mark = s.Mark()
			case "UNDO":
				s.RollBackTo(mark)
			default:
				expectCode(t, open(t, &s, step, nil, []int64{1}, []int64{2}), sqlerr.Success)
			}
		}
		if got := strings.Join(slices.Sorted(maps.Keys(maps.Collect(s.All()))), " "); got != want {
			t.Errorf("%s leaves %q, want %q", steps, got, want)
		}
	}
}
