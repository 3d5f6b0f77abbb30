package console

import (
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"
)

// pageSize is the rows in one page of a listing.
const pageSize = 50

// A listing is the filters, order and page of a list, as its address gives them.
type listing struct {
	url.Values
	// Total counts the rows of all pages.
	Total int64
}

func (l listing) page() int64 {
	n, _ := strconv.ParseInt(l.Get("page"), 10, 32)
	return max(n, 1)
}

func (l listing) offset() int64 { return (l.page() - 1) * pageSize }

// Search returns what was typed in the search box.
func (l listing) Search() string {
	return strings.ReplaceAll(strings.ToValidUTF8(strings.TrimSpace(l.Get("q")), ""), "\x00", "")
}

// orderBy ends a query with the order that the address names, or else the one named "", and with the page.
func (l listing) orderBy(orders map[string]string) string {
	order, ok := orders[l.Get("sort")]
	if !ok {
		order = orders[""]
	}
	return fmt.Sprintf(" ORDER BY %s LIMIT %d OFFSET %d", order, pageSize, l.offset())
}

// First numbers the first row of this page.
func (l listing) First() int64 { return l.offset() + 1 }

// Last numbers the last row of this page.
func (l listing) Last() int64 { return min(l.offset()+pageSize, l.Total) }

// Previous returns a link to the page before, if there is one.
func (l listing) Previous() string {
	if l.page() == 1 {
		return ""
	}
	return l.link(l.page() - 1)
}

// Next returns a link to the page after, if there is one.
func (l listing) Next() string {
	if l.Last() >= l.Total {
		return ""
	}
	return l.link(l.page() + 1)
}

func (l listing) link(page int64) string {
	values := maps.Clone(l.Values)
	values.Set("page", strconv.FormatInt(page, 10))
	return "?" + values.Encode()
}

// contains gives the condition that some text has the query's first argument in it, in any case.
func contains(text string) string { return "($1 = '' OR STRPOS(LOWER(" + text + "), LOWER($1)) > 0)" }
