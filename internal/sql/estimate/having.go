package estimate

import (
	"math"

	"mppd/internal/data/keys"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

// noteMean keeps the likely value of a count, or of a sum of a column that is never negative, in groups of so many rows.
func (est *Estimator) noteMean(a expr.Aggregate, rowsPerGroup float64) {
	switch {
	case a.Function == function.Count:
		est.means[a.Result] = rowsPerGroup
	case a.Function == function.Sum && a.Arg.Type.AlwaysInt():
		if from := est.lineages[a.Arg.Column]; from.scan != nil && !from.scan.HidesRows && from.scan.Files == nil {
			if lo, hi := est.Range(from.scan.Table, from.id()); 0 <= lo && lo <= hi {
				est.means[a.Result] = rowsPerGroup * (float64(lo) + float64(hi)) / 2 / math.Pow10(a.Arg.Type.Scale)
			}
		}
	}
}

// aboveShare guesses the share of rows that pass a comparison. If it wants the groups whose
// total is far above the mean, those are taken to thin out exponentially.
func (est *Estimator) aboveShare(p *expr.Expr) float64 {
	const least = 0.02 // since totals are often skewed
	mean, limit := est.means[p.Args[0].Column], p.Args[1]
	if mean == 0 || p.Comparison&^keys.Equal != keys.Greater || limit.Op != expr.OpConst || !limit.Type.IsExact() {
		return guessedSelectivity
	}
	return min(max(math.Exp(-limit.Value.Number.Float(limit.Type.Scale)/mean), least), guessedSelectivity)
}
