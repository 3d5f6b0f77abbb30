package plantest

import (
	"cmp"
	"testing"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// tables is a star schema. A column has as many values as its table has rows, unless values says otherwise.
var tables = []struct {
	definition string
	rows       float64
	values     map[string]float64
}{
	{"sale (id bigint NOT NULL, customer int, product int, store int, sold date, amount decimal(9, 2)) WITH (DISTRIBUTION = HASH(id))",
		1e8, map[string]float64{"customer": 1e6, "product": 2e4, "store": 100, "sold": 1500, "amount": 1e4}},
	{"refund (sale bigint NOT NULL, reason int, amount decimal(9, 2)) WITH (DISTRIBUTION = HASH(sale))",
		5e6, map[string]float64{"reason": 12, "amount": 1e4}},
	{"visit (customer int, store int, day date) WITH (PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01')))",
		4e7, map[string]float64{"customer": 1e6, "store": 100, "day": 1500}},
	{"customer (id int NOT NULL, name varchar(40), region int, tier varchar(9)) WITH (DISTRIBUTION = HASH(id), CLUSTERED INDEX (id))",
		1e6, map[string]float64{"region": 25, "tier": 3}},
	{"product (id int NOT NULL, name varchar(40), category varchar(20), parent int)",
		2e4, map[string]float64{"category": 40, "parent": 500}},
	{"store (id int NOT NULL, city varchar(30), region int) WITH (DISTRIBUTION = REPLICATE)",
		100, map[string]float64{"city": 60, "region": 25}},
}

// A warehouse is the catalog of those tables, and their statistics. It has no rows to sample.
type warehouse struct{ catalog catalog.Catalog }

func newWarehouse(t testing.TB) warehouse { return warehouse{Catalog(t, dialect.Mixed)} }

// Catalog returns one of the star schema, and of more tables, each given as what follows CREATE TABLE.
func Catalog(t testing.TB, d dialect.Dialect, more ...string) catalog.Catalog {
	t.Helper()
	c := catalog.Catalog{Snapshot: manifest.EmptySnapshot(), Of: &schema.Database{Collation: collate.Default}}
	var definitions []string
	for _, table := range tables {
		definitions = append(definitions, table.definition)
	}
	for i, definition := range append(definitions, more...) {
		create := Parse[*ast.CreateTable](t, dialect.Mixed, "CREATE TABLE "+definition)
		object := schema.Object{ID: schema.ID(i + 1), Schema: "dbo", Name: create.Name.String()}
		defined, _, err := ddl.Table(c, create, object, nil, nil)
		must(t, err)
		c.Snapshot = c.Snapshot.With([]manifest.Change{catalog.Define(c.RelationKey(object), &schema.Entry{Table: defined})})
	}
	c.InDialect = d
	return c
}

func (warehouse) Evaluate(e *expr.Expr) (types.Value, error) { return Evaluate(e) }

func (warehouse) Rows(table *schema.Table) float64 { return tables[table.ID-1].rows }

func (w warehouse) Distinct(table *schema.Table, column schema.ColumnID) float64 {
	return cmp.Or(tables[table.ID-1].values[table.Column(column).Name], w.Rows(table))
}

func (w warehouse) Range(table *schema.Table, column schema.ColumnID) (lo, hi int64) {
	return 1, int64(w.Distinct(table, column))
}

func (warehouse) Profile(*schema.Table, schema.ColumnID, bool) *schema.Profile { return nil }

func (warehouse) Note(*plan.Query) {}

func (warehouse) Sample(scan *plan.Scan) (rows int, passed []kernel.Mask) {
	return 0, make([]kernel.Mask, len(scan.Filters))
}

func (warehouse) ListFiles(*plan.Scan) {}

func (warehouse) SampleHashes(*plan.Scan, *expr.Expr) ([]uint64, kernel.Mask) { return nil, nil }
