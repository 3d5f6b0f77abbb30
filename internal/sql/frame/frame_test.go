package frame_test

import (
	"fmt"
	"testing"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/frame"
	"mppd/test/plantest"
)

func frameOf(t *testing.T, clause string) frame.Frame[ast.Expr] {
	call, _ := plantest.ParseExpr(t, dialect.Mixed, "SUM(x) OVER (ORDER BY y "+clause+")").(*ast.Call)
	return *call.Over.Frame
}

func TestTheDefaultRunsToTheLastPeer(t *testing.T) {
	if got := frame.Default[ast.Expr](); got != frameOf(t, "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW") {
		t.Errorf("the default is %+v", got)
	}
}

func TestOnlyAFrameWithNoBoundAndNoExclusionIsWhole(t *testing.T) {
	const unbounded = " BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
	for clause, want := range map[string]bool{
		"ROWS" + unbounded:                                 true,
		"RANGE" + unbounded + " EXCLUDE NO OTHERS":         true,
		"GROUPS" + unbounded + " EXCLUDE TIES":             false,
		"ROWS UNBOUNDED PRECEDING":                         false,
		"ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING": false,
	} {
		if got := frameOf(t, clause).IsWhole(); got != want {
			t.Errorf("%s: got %t", clause, got)
		}
	}
}

func TestSidesAreSpeltAsInSQL(t *testing.T) {
	for side, offset := range map[frame.Side]string{frame.UnboundedPreceding: "", frame.Preceding: "1", frame.CurrentRow: "", frame.Following: "1"} {
		f := frameOf(t, fmt.Sprintf("ROWS BETWEEN %s %s AND %s", offset, side, frame.UnboundedFollowing))
		if f.Start.Side != side || f.End.Side != frame.UnboundedFollowing {
			t.Errorf("%s reads as %+v", side, f)
		}
	}
}
