package calendar

import (
	"slices"
	"strings"
)

// Order says which field is which in a date such as 01/02/03.
type Order uint8

// The orders of SET DATEFORMAT.
const (
	MDY Order = iota
	DMY
	YMD
	YDM
	MYD
	DYM
)

var orderNames = []string{"mdy", "dmy", "ymd", "ydm", "myd", "dym"}

// LookupOrder finds the order with a name such as dmy.
func LookupOrder(name string) (Order, bool) {
	i := slices.Index(orderNames, strings.ToLower(name))
	return Order(max(i, 0)), i >= 0
}

func (o Order) String() string { return orderNames[o] }

// arrange names three fields. A four-digit year may also come first, as in ISO 8601, or last.
func (o Order) arrange(fields []number) (year, month, day number) {
	switch {
	case fields[0].digits == 4 || fields[0].value > 9999:
		o = YMD
	case fields[2].digits == 4 && (o == YMD || o == MYD):
		o = MDY
	case fields[2].digits == 4 && (o == YDM || o == DYM):
		o = DMY
	}
	field := func(letter byte) number { return fields[strings.IndexByte(o.String(), letter)] }
	return field('y'), field('m'), field('d')
}
