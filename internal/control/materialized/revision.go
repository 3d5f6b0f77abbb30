package materialized

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

// revision counts the releases that have changed the value of some expression.
const revision = 1

// revisedFunctions give another value or type than in revision 0, for some arguments.
var revisedFunctions = []string{
	"ASCII", "COMPRESS", "DATALENGTH", "DATENAME", "FORMAT", "HASHBYTES", "HAS_OFFSET",
	"ISNUMERIC", "PARSENAME", "PATINDEX", "QUOTENAME", "STR",
	// The binder makes these of PostgreSQL's spellings, and does not fold them.
	"DISPLAYED", "DISPLAYED_IN_ZONE", "INSTANT + INTERVAL", "INSTANT - INTERVAL", "NEAREST_OF_DECIMAL", "NEAREST_OF_FLOAT",
	"SESSION_INSTANT", "SESSION_TIME", "UNPADDED",
}

// isStale reports whether the hidden table may hold values that the view's text no longer gives.
// Such a view is neither read nor kept current, as if it were disabled, until it is rebuilt.
func (v *view) isStale() bool { return v.Revision < revision && v.any(isRevised) }

func isRevised(e *expr.Expr) bool {
	switch {
	case e.Type.Elastic || e.Type.Collation == collate.ZeroPadded:
		return true
	case e.Op == expr.OpLike:
		return e.Args[1].Op != expr.OpConst || slices.Contains([]byte(e.Args[1].Value.Bytes), '[')
	case e.Op == expr.OpCast:
		return isRevisedCast(e.Conversion())
	case e.Op == expr.OpConst: // it may be what a revised cast was folded to
		return e.Type.IsBinary() || e.Type.Kind == types.KindDateTimeOffset
	case e.Op != expr.OpCall:
		return false
	}
	switch name := e.Function.Function.Name; name {
	case "CONVERT", "TRY_CONVERT", "PARSE", "TRY_PARSE":
		return isRevisedCast(convert.Cast{From: e.Args[0].Type, To: e.Type})
	case "REPLACE":
		return e.Type.National != e.Args[0].Type.National
	default:
		return e.Function.MatchesExactly || slices.Contains(revisedFunctions, name)
	}
}

func isRevisedCast(c convert.Cast) bool {
	from, to := c.From, c.To
	encodes := from.IsText() && to.IsBinary() && from.Collation != collate.UTF8 || from.IsBinary() && to.IsText()
	pads := to.IsBinary() && c.Mode == convert.Saturate
	readsText := from.IsText() && (to.IsMoney() || to.IsTemporal() && c.Mode == convert.Try)
	return encodes || pads || readsText || from.IsFloat() && to.IsExact() || to.Kind == types.KindSmallDateTime
}

// revise gives a view that is about to be computed afresh the columns that its text now has.
func (k Maintainer) revise(definition *schema.View) error {
	m := definition.Materialized
	if m.Revision == revision {
		return nil
	}
	v, err := load(k.Catalog(), definition)
	if err != nil {
		return err
	}
	stored := *m.Stored
	stored.Columns = v.columns()
	m.Stored, m.Revision = &stored, revision
	return nil
}
