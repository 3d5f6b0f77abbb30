package test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// BenchmarkTraffic counts what crosses between nodes that share nothing, for three kinds of query. It is a model, and its times mean nothing.
func BenchmarkTraffic(b *testing.B) {
	const tables = `
		CREATE TABLE sale WITH (DISTRIBUTION = HASH(id)) AS
			SELECT n AS id, n * 7919 % 600000 AS customer, n % 1000 AS shop, n % 97 AS amount FROM generate_series(CAST(1 AS bigint), 6000000) AS g (n);
		CREATE TABLE customer WITH (DISTRIBUTION = HASH(customer)) AS SELECT n AS customer, n % 25 AS nation FROM generate_series(CAST(0 AS bigint), 599999) AS g (n);
		CREATE TABLE shop WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT n AS shop, n % 5 AS region FROM generate_series(CAST(0 AS bigint), 999) AS g (n)`
	const queries = `
		SELECT region, SUM(amount) FROM sale JOIN shop ON shop.shop = sale.shop GROUP BY region;
		SELECT nation, SUM(amount) FROM sale JOIN customer ON customer.customer = sale.customer GROUP BY nation;
		SELECT TOP 100 customer, SUM(amount) AS spent FROM sale GROUP BY customer ORDER BY spent DESC, customer`
	const traffic = `SELECT MAX(rows_received + rows_sent), MAX(bytes_received + bytes_sent), MAX(message_bytes) FROM (
		SELECT t.pdw_node_id, t.rows_received - b.rows_received AS rows_received, t.rows_sent - b.rows_sent AS rows_sent,
			t.bytes_received - b.bytes_received AS bytes_received, t.bytes_sent - b.bytes_sent AS bytes_sent, t.message_bytes - b.message_bytes AS message_bytes
		FROM #later AS t JOIN #earlier AS b ON b.pdw_node_id = t.pdw_node_id) AS t WHERE pdw_node_id `
	for _, nodes := range []int{4, 15, 60} {
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			c := harness.Start(b, control.Config{Nodes: nodes, Distributions: 60, ShareNothing: true}).Connect(b)
			c.Run(tables)
			c.Run(queries) // so that the nodes have their manifests
			c.Run("SELECT * INTO #earlier FROM sys.dm_pdw_node_traffic")
			for b.Loop() {
				c.Run(queries)
			}
			c.Run("SELECT * INTO #later FROM sys.dm_pdw_node_traffic")
			for whose, condition := range map[string]string{"busiest": "<= ", "control": "> "} {
				for i, figure := range strings.Split(c.Run(traffic+condition+strconv.Itoa(nodes)), "|") {
					total, _ := strconv.ParseFloat(figure, 64)
					b.ReportMetric(total/float64(b.N), whose+[]string{"-rows", "-bytes", "-message-bytes"}[i])
				}
			}
		})
	}
}
