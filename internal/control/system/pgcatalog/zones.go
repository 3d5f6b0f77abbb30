package pgcatalog

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
)

// zoneNames has those in Go's lib/time/zoneinfo.zip, which package time cannot list.
//
//go:embed zones.txt
var zoneNames string

func init() {
	defineView(12014, "pg_catalog.pg_timezone_names", "name text, abbrev text, utc_offset interval, is_dst bool", func(_ *Context, add adder) {
		for name := range strings.FieldsSeq(zoneNames) {
			if zone, ok := calendar.LookupZone(name); ok {
				now := time.Now().In(zone)
				abbreviation, seconds := now.Zone()
				add(text(name), text(abbreviation), utcOffset(int64(seconds)), flag(now.IsDST()))
			}
		}
	}).session = true
	defineView(12015, "pg_catalog.pg_timezone_abbrevs", "abbrev text, utc_offset interval, is_dst bool", func(_ *Context, add adder) {
		for _, name := range calendar.Abbreviations() {
			zone, _ := calendar.LookupAbbreviation(name)
			_, seconds := time.Now().In(zone).Zone()
			isSummer := strings.HasSuffix(name, "dt") || slices.Contains([]string{"bst", "cest", "eest"}, name)
			add(text(strings.ToUpper(name)), utcOffset(int64(seconds)), flag(isSummer))
		}
	})
}

func utcOffset(seconds int64) types.Value {
	return must(convert.Cast{From: types.Text, To: types.Interval, Mode: convert.Input}.Value(text(strconv.FormatInt(seconds, 10) + " seconds")))
}
