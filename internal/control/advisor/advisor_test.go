package advisor_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// takeAdvice runs every script, unedited.
func takeAdvice(t *testing.T, c harness.Conn) {
	t.Helper()
	rows, _ := c.Query(t.Context(), "SELECT DISTINCT script FROM sys.recommendations")
	scripts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	harness.Must(t, err)
	for _, script := range scripts {
		c.Run(script)
	}
}

const advice = "SELECT table_name, kind, recommended_distribution FROM sys.recommendations ORDER BY 1, 2"

func TestAdviceStopsMovesAndThenRests(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE line AS SELECT n / 4 AS ord, n % 7 AS mode, n AS price FROM generate_series(1, 40000) g(n);
		CREATE TABLE ord AS SELECT n AS id, n % 25 AS land FROM generate_series(0, 10000) g(n);
		CREATE TABLE land AS SELECT n AS id, CONCAT('L', n) AS name FROM generate_series(0, 24) g(n);
		CREATE TABLE unused AS SELECT n FROM generate_series(1, 100) g(n)`)
	c.Expect(advice, "")
	queries := []string{
		"SELECT TOP 5 o.id, MAX(l.price + o.land) FROM line l JOIN ord o ON o.id = l.ord GROUP BY o.id ORDER BY 1",
		"SELECT a.name, COUNT(*) FROM ord o JOIN land a ON a.id = o.land GROUP BY a.name ORDER BY 1",
		"SELECT mode, SUM(price) FROM line GROUP BY mode ORDER BY 1",
	}
	if plan := c.Run("EXPLAIN WITH_RECOMMENDATIONS " + queries[0]); !strings.Contains(plan, "dbo.line from ROUND_ROBIN to HASH([ord])") {
		t.Errorf("no advice on line in:\n%s", plan)
	}
	c.Expect(advice, "") // EXPLAIN runs nothing
	var answers []string
	for _, query := range queries {
		answers = append(answers, c.Run(query))
	}
	c.Expect(advice, "land|REPLICATE|REPLICATE\nline|HASH_KEY|HASH([ord])\nord|HASH_KEY|HASH([id])")
	c.Expect("SELECT request_count, estimated_saving > 9000, rows_moved_after * 2 < rows_moved_before FROM sys.recommendations WHERE table_name = 'line'", "2|t|t")
	takeAdvice(t, c)
	for i, query := range queries {
		c.Expect(query, answers[i])
	}
	if plan := c.Run("EXPLAIN " + queries[0]); strings.Contains(plan, "SHUFFLE_MOVE") || strings.Contains(plan, "BROADCAST_MOVE") {
		t.Errorf("rows still move:\n%s", plan)
	}
	c.Expect(advice, "")
}

func TestAdviceFromTheDataAlone(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE nulls WITH (DISTRIBUTION = HASH(k)) AS SELECT CASE WHEN n % 2 = 0 THEN n END AS k FROM generate_series(1, 9000) g(n);
		CREATE TABLE few WITH (DISTRIBUTION = HASH(k)) AS SELECT n % 3 AS k FROM generate_series(1, 9000) g(n);
		CREATE TABLE even WITH (DISTRIBUTION = HASH(n)) AS SELECT n FROM generate_series(1, 9000) g(n);
		CREATE TABLE large WITH (DISTRIBUTION = REPLICATE) AS SELECT n FROM generate_series(1, 1000001) g(n);
		CREATE TABLE thin WITH (PARTITION (n RANGE RIGHT FOR VALUES (10, 20, 30, 40, 50, 60, 70, 80))) AS SELECT n FROM generate_series(1, 99) g(n)`)
	c.Expect(advice, "few|SKEW|ROUND_ROBIN\nlarge|LARGE_REPLICATED|ROUND_ROBIN\nnulls|SKEW|ROUND_ROBIN\nthin|PARTITIONS|ROUND_ROBIN")
	c.Expect("SELECT table_name FROM sys.recommendations WHERE evidence LIKE '%k is NULL in about%'", "nulls")
	c.Expect("SELECT table_name FROM sys.recommendations WHERE evidence LIKE '%only about 3.%'", "few")
	takeAdvice(t, c)
	c.Expect(advice, "")
	c.Expect("SELECT (SELECT COUNT(*) FROM nulls), (SELECT COUNT(*) FROM large), (SELECT SUM(n) FROM thin)", "9000|1000001|4950")
}

func TestAdviceKeepsAllOfATable(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE [it's [odd]]] (id int IDENTITY(5, 5), k int NOT NULL, n int NOT NULL, who varchar(9) COLLATE Latin1_General_BIN2 DEFAULT 'x',
			secret varchar(9) MASKED WITH (FUNCTION = 'partial(1,"''",0)'), day date, CONSTRAINT pk PRIMARY KEY (n), CONSTRAINT uq UNIQUE (id) NOT ENFORCED)
		WITH (DISTRIBUTION = HASH(k), CLUSTERED COLUMNSTORE INDEX ORDER (n), PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01')));
		INSERT INTO [it's [odd]]] (k, n, who, secret) SELECT 0, n, IIF(n = 1, 'ann', 'bob'), 'hush' FROM generate_series(1, 3000) g(n);
		RENAME OBJECT [it's [odd]]] TO [t'1]]];
		CREATE INDEX ix ON [t'1]]] (who DESC, n);
		CREATE STATISTICS st ON [t'1]]] (n, who) WHERE n > 5;
		CREATE TABLE child (n int, CONSTRAINT fk FOREIGN KEY (n) REFERENCES [t'1]]] (n) NOT ENFORCED);
		CREATE TABLE sorted (k int, n int, CONSTRAINT sk PRIMARY KEY CLUSTERED (n DESC)) WITH (DISTRIBUTION = HASH(k));
		INSERT INTO sorted SELECT 0, n FROM generate_series(1, 3000) g(n);
		CREATE USER ann WITHOUT LOGIN; CREATE USER bob WITHOUT LOGIN;
		GRANT SELECT ON [t'1]]] TO ann WITH GRANT OPTION; DENY SELECT ON [t'1]]] (k) TO ann; GRANT SELECT ON sorted TO bob`)
	c.Run("CREATE FUNCTION mine(@who varchar(9)) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE @who = USER_NAME()")
	c.Run("CREATE SECURITY POLICY own ADD FILTER PREDICATE dbo.mine(who) ON [t'1]]]")
	describe := func() (all string) {
		for _, query := range []string{
			"SELECT name FROM sys.tables",
			"SELECT OBJECT_NAME(object_id), name, system_type_id, max_length, collation_name, is_nullable, is_identity FROM sys.columns",
			"SELECT OBJECT_NAME(object_id), name, type_desc, is_unique, is_primary_key FROM sys.indexes",
			"SELECT OBJECT_NAME(object_id), index_id, column_id, key_ordinal, is_descending_key, column_store_order_ordinal FROM sys.index_columns",
			"SELECT name, type, OBJECT_NAME(parent_object_id) FROM sys.objects",
			"SELECT name, OBJECT_NAME(referenced_object_id) FROM sys.foreign_keys",
			"SELECT name, filter_definition FROM sys.stats WHERE user_created = 1",
			"SELECT name, masking_function FROM sys.masked_columns",
			"SELECT value FROM sys.partition_range_values",
			"SELECT OBJECT_NAME(major_id), minor_id, grantee_principal_id, permission_name, state FROM sys.database_permissions WHERE class = 1",
		} {
			all += c.Run("SELECT * FROM (SELECT CONCAT_WS('|', '', "+strings.Replace(query[len("SELECT "):], " FROM ", ") AS line FROM ", 1)+") t ORDER BY 1") + "\n"
		}
		return all + c.Run("EXECUTE AS USER = 'ann'; SELECT n, who, secret FROM [t'1]]]") + c.Run("REVERT")
	}
	before := describe()
	c.Run("EXECUTE AS USER = 'bob'")
	c.Fails(advice, "42501")
	c.Run("REVERT; GRANT VIEW DATABASE STATE TO bob, ann; EXECUTE AS USER = 'bob'")
	c.Expect("SELECT table_name, script FROM sys.recommendations", "sorted|NULL")
	c.Run("REVERT; EXECUTE AS USER = 'ann'")
	c.Expect(advice, "")
	c.Run("REVERT")

	c.Expect(advice, "sorted|SKEW|ROUND_ROBIN\nt'1]|SKEW|ROUND_ROBIN")
	takeAdvice(t, c)
	c.Expect(advice, "")
	if after := describe(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	c.Expect("ALTER SECURITY POLICY own WITH (STATE = OFF); INSERT INTO [t'1]]] (k, n) VALUES (1, 0); SELECT COUNT(DISTINCT id), MIN(secret) FROM [t'1]]]", "3001|hush")
}
