package settings

import (
	"math"
	"strconv"
	"strings"
)

var sizeUnits = []struct {
	name  string
	bytes int64
}{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"", 1 << 10}}

// parseSizeLimit returns zero for -1, which is no limit. A limit of nothing is one byte.
func parseSizeLimit(value string) (bytes int64, ok bool) {
	if value == "-1" {
		return 0, true
	}
	number := strings.TrimRight(value, "TGMkB")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	for _, unit := range sizeUnits {
		kilobytes := math.Ceil(amount * float64(unit.bytes>>10))
		if err == nil && unit.name == value[len(number):] && amount >= 0 && kilobytes <= math.MaxInt32 {
			return max(int64(kilobytes)<<10, 1), true
		}
	}
	return 0, false
}

func sizeLimit(value string) (string, error) {
	bytes, ok := parseSizeLimit(value)
	switch {
	case !ok:
		return "", errInvalid
	case bytes == 0:
		return "-1", nil
	}
	for _, unit := range sizeUnits {
		if bytes%unit.bytes == 0 {
			return strconv.FormatInt(bytes/unit.bytes, 10) + unit.name, nil
		}
	}
	return "0", nil
}
