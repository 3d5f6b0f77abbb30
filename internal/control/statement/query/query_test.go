package query_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/sql/distribute"
	"mppd/test/harness"
)

func TestExplainGivesXML(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT n % 5000 AS [a<b] FROM generate_series(1, 20000) g(n)")
	const query = "SELECT [a<b], COUNT(*) FROM t WHERE '</sql>&' <> '' GROUP BY [a<b]"
	var text string
	harness.Must(t, c.QueryRow(t.Context(), "EXPLAIN (FORMAT XML) WITH_RECOMMENDATIONS "+query).Scan(&text))
	var got struct {
		SQL        string `xml:"sql"`
		Operations []struct {
			Type    string `xml:"operation_type,attr"`
			Columns string `xml:"shuffle_columns"`
		} `xml:"dsql_operations>dsql_operation"`
		Advice []distribute.Recommendation `xml:"recommendations>recommendation"`
	}
	harness.Must(t, xml.Unmarshal([]byte(text), &got))
	if got.SQL != query || len(got.Operations) != 2 || got.Operations[0].Type != "SHUFFLE_MOVE" || got.Operations[0].Columns != "a<b;" ||
		len(got.Advice) != 1 || got.Advice[0].Recommended != "HASH([a<b])" || strings.Contains(text, "<sql_operations") {
		t.Error(text)
	}
	c.Fails("EXPLAIN (ANALYZE, FORMAT XML) SELECT 1", "0A000")
	c.Fails("EXPLAIN (FORMAT YAML) SELECT 1", "0A000")
}

func TestExplainWritesOnlyWithAnalyze(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int)")
	const explained = "rows, EXPLAIN"
	s.Expect([][2]string{
		{"EXPLAIN INSERT t VALUES (1)", explained},
		{"EXPLAIN CREATE TABLE u AS SELECT 1 AS n", explained},
		{"SELECT n FROM t", "rows, SELECT 0"},
		{"SELECT n FROM u", "42P01"},
		{"EXPLAIN ANALYZE INSERT t VALUES (1), (2)", explained},
		{"EXPLAIN ANALYZE CREATE TABLE u AS SELECT n FROM t", explained},
		{"SELECT n FROM u", "rows, SELECT 2"},
		{"EXPLAIN SELECT 1 / (n - 1) FROM t", explained},
		{"EXPLAIN ANALYZE SELECT 1 / (n - 1) FROM t", "22012"},
		{"EXPLAIN CREATE TABLE v (n int)", "0A000"},
		{"EXPLAIN DROP TABLE t", "0A000"},
		{"SET default_transaction_read_only = on", "SET"},
		{"EXPLAIN DELETE t", explained},
		{"EXPLAIN ANALYZE DELETE t", "25006"},
	})
}
