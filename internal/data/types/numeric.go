package types

import "mppd/internal/data/wide"

// PostgreSQL's numeric has any number of digits, and a scale for each value. Here it is a decimal of up to 38 digits
// that keeps every place if there is room. If there is not, it keeps NumericScale of them, and a larger value is an error.

// NumericScale is the fewest places that are kept of a number that has more.
const NumericScale = 18

// Numeric is numeric with no precision.
var Numeric = Type{Kind: KindDecimal, Precision: wide.MaxDigits, Scale: NumericScale, Trimmed: true}

// WholeDigits counts the digits that an exact type has before the point.
func (t Type) WholeDigits() int { return t.Precision - t.Scale }

// NumericOf returns the type for so many digits before and after the point. It is Trimmed if places are given up.
func NumericOf(whole, scale int, trimmed bool) Type {
	kept := min(scale, max(wide.MaxDigits-whole, NumericScale))
	return Type{Kind: KindDecimal, Precision: min(max(whole+kept, 1), wide.MaxDigits), Scale: kept, Elastic: true, Trimmed: trimmed || kept < scale}
}

// QuotientOf returns the type of a quotient with so many digits before the point.
func QuotientOf(whole int) Type {
	const mostPlaces = 28 // as PostgreSQL has for one of about 10⁻¹²
	return NumericOf(whole, mostPlaces, true)
}

// NumericArithmetic is Arithmetic for two exact numbers, by the rules of PostgreSQL's numeric.
func NumericArithmetic(op Operator, a, b Type) Type {
	trimmed := a.Trimmed || b.Trimmed
	switch op {
	case Multiply:
		return NumericOf(a.WholeDigits()+b.WholeDigits(), a.Scale+b.Scale, trimmed)
	case Divide:
		return QuotientOf(a.WholeDigits() + b.Scale)
	case Modulo:
		return NumericOf(min(a.WholeDigits(), b.WholeDigits()), max(a.Scale, b.Scale), trimmed)
	}
	return NumericOf(max(a.WholeDigits(), b.WholeDigits())+1, max(a.Scale, b.Scale), trimmed)
}

// CommonNumeric is Common for two exact numbers, by the same rules. Beside a whole number, a decimal keeps its zeros.
func CommonNumeric(a, b Type) Type {
	if a == b {
		return a
	}
	varies := a.Scale != b.Scale && min(a.Scale, b.Scale) > 0
	return NumericOf(max(a.WholeDigits(), b.WholeDigits()), max(a.Scale, b.Scale), a.Trimmed || b.Trimmed || varies)
}
