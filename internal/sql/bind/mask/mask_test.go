package mask_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/bind/mask"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/test/plantest"
)

func TestMasksFollowValuesToTheResult(t *testing.T) {
	c := plantest.Catalog(t, dialect.Mixed)
	plantest.Expect(t, func(sql string) (string, error) {
		q, masks := plantest.Bound(t, c, sql), mask.Set{}
		for _, scan := range plantest.Nodes[*plan.Scan](q) {
			if scan.Table.Name == "customer" {
				masks[scan.Columns[scan.Table.Find("name")]] = &schema.Mask{Function: "email"}
				masks[scan.Columns[scan.Table.Find("tier")]] = &schema.Mask{Function: "partial"}
			}
		}
		masks.Trace(q.Root)
		shown := list.Map(q.Fields, func(f plan.Field) string { return cmp.Or(masks[f.Column], &schema.Mask{Function: "none"}).Function })
		return strings.Join(shown, " "), nil
	}, map[string]string{
		"SELECT id, name, UPPER(name), LEN(tier) FROM customer":                           "none email default default",
		"SELECT id FROM customer WHERE name = 'x' ORDER BY tier":                          "none",
		"SELECT tier, MAX(name), COUNT(name) FROM customer GROUP BY tier":                 "partial default none",
		"SELECT tier, COUNT(*) FROM customer GROUP BY ROLLUP (tier)":                      "partial none",
		"SELECT LAG(name) OVER (ORDER BY id), RANK() OVER (ORDER BY name) FROM customer":  "default none",
		"SELECT name FROM product UNION ALL SELECT name FROM customer":                    "email",
		"SELECT name FROM customer UNION SELECT tier FROM customer":                       "default",
		"SELECT (SELECT name FROM customer WHERE id = s.customer) FROM sale AS s":         "email",
		"SELECT value FROM customer CROSS APPLY STRING_SPLIT(name, '@')":                  "default",
		"SELECT v.x FROM customer CROSS APPLY (VALUES (name), ('a')) AS v (x)":            "email",
		"WITH c AS (SELECT name FROM customer) SELECT a.name, b.name FROM c AS a, c AS b": "email email",
		// Each round passes the name on by one column.
		"WITH r (a, b, c) AS (SELECT name, '', '' FROM customer UNION ALL SELECT a, a, b FROM r) SELECT c FROM r": "default",
	})
}

func TestWhatAMaskShows(t *testing.T) {
	partial := schema.Mask{Function: "partial", Args: []string{"1", "'*", "2"}}
	for _, c := range []struct {
		mask        schema.Mask
		t           types.Type
		value, want string
	}{
		{schema.Mask{Function: "email"}, types.Text, "'ann@example.org'", "aXXX@XXXX.com"},
		{partial, types.Text, "'abcd  '", "a'*cd"},
		{partial, types.Text, "'abc'", "'*"},
		{schema.Mask{Function: "random", Args: []string{"-3", "-3"}}, types.Int, "7", "-3"},
		{schema.Mask{Function: "default"}, types.Text, "'secret'", "xxxx"},
		{schema.Mask{Function: "default"}, types.Int, "7", "0"},
		{schema.Mask{Function: "default"}, types.Date, "'2024-03-04'", "1900-01-01"},
	} {
		shown := regexp.MustCompile(`\bx\b`).ReplaceAllLiteralString(mask.SQL(&c.mask, c.t), c.value)
		plantest.Values(t, dialect.Mixed, map[string]string{fmt.Sprintf("CAST(%s AS %s)", shown, c.t): c.want})
	}
}
