package delimited

import (
	"bytes"
	"fmt"
	"slices"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/plan"
)

// A profile is what the values of a column have in common.
type profile struct {
	values int
	// isSample says that the files have more values than these.
	isSample bool
	// Each of these counts the values that are of some sort.
	booleans, withDigits int
	temporal             map[types.Kind]int
	// numbers is as read with a decimal point, and with a decimal comma.
	numbers [2]numberProfile
	// firstMarked is the first number with a point or a comma in it.
	firstMarked *spot
	hasComma    bool
	amongCommas bool // as separators
	dates       dateEvidence
}

type numberProfile struct {
	count, floats, beyondFloat, finite int
	whole, places                      int // the most digits
}

func (p *numberProfile) add(text []byte, decimalComma bool) {
	n, ok := parseNumber(text, decimalComma)
	if !ok {
		return
	}
	p.count, p.floats, p.finite = p.count+1, p.floats+kernel.Bit(n.isFloat), p.finite+kernel.Bit(n.whole+n.places > 0)
	p.beyondFloat += kernel.Bit(!n.fitsFloat(text))
	p.whole, p.places = max(p.whole, n.whole), max(p.places, n.places)
}

// sqlType leaves room for larger values than were seen. Long fractions are taken to be floats, as their length varies.
func (p *numberProfile) sqlType() types.Type {
	const bigintDigits, spareDigits, longestExact = 18, 4, 9
	switch {
	case p.finite == 0, p.floats > 0 && p.beyondFloat > 0:
	case p.floats > 0, p.places > longestExact && p.beyondFloat == 0:
		return types.Float
	case p.places == 0 && p.whole <= bigintDigits:
		return types.BigInt
	case p.whole+spareDigits+p.places <= bigintDigits:
		return types.Decimal(bigintDigits, p.places)
	case p.whole+p.places <= wide.MaxDigits:
		return types.Decimal(wide.MaxDigits, p.places)
	}
	return types.Text
}

func (p *profile) add(at spot) {
	text, before := at.text, p.values
	if len(text) == 0 {
		return
	}
	p.values++
	p.withDigits += kernel.Bit(bytes.ContainsAny(text, "0123456789"))
	p.booleans += kernel.Bit(isBoolean(text))
	p.numbers[0].add(text, false)
	p.numbers[1].add(text, true)
	p.amongCommas = at.FieldTerminator == ","
	if p.isNumeric(0) || p.isNumeric(1) {
		p.hasComma = p.hasComma || bytes.IndexByte(text, ',') >= 0
		if p.firstMarked == nil && bytes.ContainsAny(text, ".,") {
			p.firstMarked = new(at)
		}
	} else if p.temporalValues() == before {
		p.addTemporal(at)
	}
}

func (p *profile) addTemporal(at spot) {
	kind, ok := temporalKind(at.text)
	if !ok {
		return
	}
	if _, err := calendar.MDY.Parse(at.text); err != nil {
		if _, err := calendar.DMY.Parse(at.text); err != nil {
			return
		}
	}
	if p.temporal == nil {
		p.temporal = map[types.Kind]int{}
	}
	p.temporal[kind]++
	p.dates.add(at)
}

func (p *profile) temporalValues() (n int) {
	for _, count := range p.temporal {
		n += count
	}
	return n
}

func (p *profile) isNumeric(notation int) bool {
	return p.values > 0 && p.numbers[notation].count == p.values
}

// temporalType returns text unless one type keeps all the values.
func (p *profile) temporalType() types.Type {
	switch p.values {
	case 0:
	case p.temporal[types.KindDate]:
		return types.Date
	case p.temporal[types.KindDate] + p.temporal[types.KindDateTime2]:
		return types.DateTime2
	case p.temporal[types.KindDateTimeOffset]:
		return types.DateTimeOffset
	case p.temporal[types.KindTime]:
		return types.Time
	}
	return types.Text
}

// isTyped reports whether the values are anything but text.
func (p *profile) isTyped() bool {
	return p.isNumeric(0) || p.isNumeric(1) || p.values > 0 && p.booleans == p.values || !p.temporalType().IsText()
}

// conventions is what some columns show of their file, which settles the others.
type conventions struct {
	decimalPoint, decimalComma bool
	monthFirst, dayFirst       bool
}

func conventionsOf(profiles []profile) (c conventions) {
	for i := range profiles {
		p := &profiles[i]
		c.decimalPoint = c.decimalPoint || p.isNumeric(0) && !p.isNumeric(1) && p.firstMarked != nil
		c.decimalComma = c.decimalComma || p.isNumeric(1) && !p.isNumeric(0) && p.hasComma
		if !p.temporalType().IsText() {
			c.monthFirst, c.dayFirst = c.monthFirst || p.dates.monthFirst != nil, c.dayFirst || p.dates.dayFirst != nil
		}
	}
	if !c.decimalComma && slices.ContainsFunc(profiles, func(p profile) bool { return p.amongCommas }) {
		c.decimalPoint = true
	}
	return c
}

func (p *profile) checkMarks(file conventions) error {
	isEither := p.isNumeric(0) && p.isNumeric(1) && p.firstMarked != nil
	if !isEither || file.decimalPoint != file.decimalComma || !p.hasComma && !file.decimalComma {
		return nil
	}
	return p.firstMarked.fail(sqlerr.InvalidText, "is ambiguous: its mark may start a fraction, or stand between thousands").
		Hint("Declare the column as text, and convert it with REPLACE and CAST.")
}

func (p *profile) hasDecimalComma(file conventions) bool {
	return file.decimalComma && (!file.decimalPoint || p.isNumeric(1) && !p.isNumeric(0))
}

// settle gives a column its type and its spelling. Its DateOrder is already set if the statement has one.
func (p *profile) settle(c *plan.FileColumn, file conventions) (err error) {
	c.Type, c.DecimalComma = p.temporalType(), p.hasDecimalComma(file)
	notation := kernel.Bit(c.DecimalComma)
	switch {
	case !c.Type.IsText():
		c.DateOrder, err = p.dateOrder(c.DateOrder, file)
		return err
	case p.values > 0 && p.booleans == p.values:
		c.Type = types.Bit
	case c.DecimalComma && p.amongCommas && p.firstMarked != nil: // "1,2" may as well be a list
	case p.isNumeric(notation):
		c.Type = p.numbers[notation].sqlType()
	}
	return p.checkMarks(file)
}

func (p *profile) dateOrder(given string, file conventions) (string, error) {
	monthFirst, dayFirst := p.dates.monthFirst != nil, p.dates.dayFirst != nil
	if !monthFirst && !dayFirst {
		monthFirst, dayFirst = file.monthFirst, file.dayFirst
	}
	switch {
	case given != "" || !p.dates.isNumeric:
		return given, nil
	case p.dates.monthFirst != nil && p.dates.dayFirst != nil:
		return "", p.dates.dayFirst.fail(sqlerr.InvalidDatetime, fmt.Sprintf("has its day first, but %q has its month first", p.dates.monthFirst.text))
	case monthFirst && !dayFirst:
		return calendar.MDY.String(), nil
	case dayFirst && !monthFirst:
		return calendar.DMY.String(), nil
	case p.dates.twoWays != nil:
		return "", p.dates.ambiguity()
	case p.isSample:
		return "", nil
	}
	return calendar.MDY.String(), nil // each day is its month
}
