// Package demo holds a retail star schema that the server generates for itself.
package demo

import (
	_ "embed"
	"strconv"
	"strings"

	"mppd/internal/client/script"
)

//go:embed schema.sql
var schema string

// Queries is three queries to try on the schema.
//
//go:embed queries.sql
var Queries string

// DefaultSales is the size of the fact table.
const DefaultSales = 5_000_000

// Generate gives r the script that makes the schema, with so many sales.
func Generate(r *script.Reader, sales int) error {
	const salesPerCustomer = 25
	r.Set("sales", strconv.Itoa(sales))
	r.Set("customers", strconv.Itoa(sales/salesPerCustomer+1))
	return r.Read("demo", strings.NewReader(schema))
}
