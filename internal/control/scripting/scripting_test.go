package scripting_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/scripting"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
	"mppd/test/harness"
	"mppd/test/model"
)

func TestScriptsRecreateTheirObjectsInBothTSQLDialects(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	c := server.Connect(t)
	const external = `CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = 'file:///lake');
		CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT);`
	c.Run(external + `
		CREATE TABLE [odd]]name] (id int IDENTITY(10, -2), code varchar(8) NOT NULL CONSTRAINT df DEFAULT 'it''s', note varchar, raw varbinary,
			title nvarchar(20) COLLATE Latin1_General_CS_AS MASKED WITH (FUNCTION = 'email()'), price decimal(9,2) DEFAULT 1.5, seen datetime2(3),
			CONSTRAINT pk PRIMARY KEY CLUSTERED (code DESC))
		WITH (DISTRIBUTION = HASH(code), HEAP);
		CREATE INDEX by_price ON [odd]]name] (price DESC) INCLUDE (seen);
		ALTER INDEX by_price ON [odd]]name] DISABLE;
		CREATE TABLE sale (n serial, code varchar(8) NOT NULL, day date, CONSTRAINT uq UNIQUE NONCLUSTERED (n) NOT ENFORCED,
			CONSTRAINT fk FOREIGN KEY (code) REFERENCES [odd]]name] (code) NOT ENFORCED)
		WITH (CLUSTERED COLUMNSTORE INDEX ORDER (day), PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01')));
		CREATE STATISTICS recent ON sale (code, day) WHERE day > '2024-06-01';
		CREATE EXTERNAL TABLE outside (a int) WITH (LOCATION = 'a', DATA_SOURCE = lake, FILE_FORMAT = csv, REJECT_TYPE = VALUE, REJECT_VALUE = 3);
		CREATE MATERIALIZED VIEW daily WITH (DISTRIBUTION = HASH(day)) AS SELECT day, COUNT_BIG(*) AS n FROM dbo.sale GROUP BY day`)
	c.Run(`SET dialect = postgres;
		CREATE SEQUENCE turn INCREMENT BY 2 MAXVALUE 99 CYCLE;
		CREATE TABLE memo (place int DEFAULT nextval('turn'), body jsonb, mail text UNIQUE CHECK (mail LIKE '[%'), cost numeric);
		ALTER SEQUENCE turn OWNED BY memo.place;
		INSERT INTO memo (body) VALUES ('[]');
		COMMENT ON COLUMN memo.body IS 'it''s JSON'`)
	script := func(c harness.Conn, name string) (text string) {
		harness.Must(t, c.QueryRow(t.Context(), "SELECT OBJECT_SCRIPT(OBJECT_ID($1))", name).Scan(&text))
		return text
	}
	objects := []struct{ name, has string }{
		{"[odd]]name]", "[note] varchar(max) NULL"},
		{"[odd]]name]", "([price] DESC) INCLUDE ([seen])"},
		{"sale", "PARTITION ([day] RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01'))"},
		{"turn", "MAXVALUE 99 CYCLE;\nSELECT setval(N'dbo.turn', 1, true)"},
		{"memo", "[cost] numeric NULL"},
		{"memo", "UNIQUE NULLS DISTINCT"},
		{"memo", "CHECK (mail LIKE ''[%'')"},
		{"memo", "OWNED BY [dbo].[memo].[place]"},
		{"memo", "N'it''s JSON'"},
		{"outside", "REJECT_VALUE = 3"},
		{"daily", "WITH (DISTRIBUTION = HASH([day]))"},
	}
	for _, dialect := range []string{"synapse", "mixed"} {
		c.Run("CREATE DATABASE in_" + dialect)
		copied := server.ConnectTo(t, "in_"+dialect)
		copied.Run(external + "SET dialect = " + dialect)
		for _, o := range objects {
			want := script(c, o.name)
			if copied.Run("SELECT OBJECT_ID('"+o.name+"')") == "NULL" {
				copied.Run(want)
			}
			if got := script(copied, o.name); got != want || !strings.Contains(want, o.has) {
				t.Errorf("in %s, this, which should have %q:\n%s\nmakes:\n%s", dialect, o.has, want, got)
			}
		}
	}
	c.Run("CREATE USER ann WITHOUT LOGIN; GRANT SELECT ON sale TO ann; EXECUTE AS USER = 'ann'")
	c.Expect("SELECT OBJECT_ID('sale') > 0, OBJECT_SCRIPT(OBJECT_ID('sale'))", "t|NULL")
}

func TestNamesAndLiteralsReadBack(t *testing.T) {
	pieces := []string{"a", "É", " ", ".", "[", "]", `"`, "'", `\`, "\n", "--", "/*", "#", "@", ";", ":"}
	model.Seeds(t, 200, func(t *testing.T, r *rand.Rand) {
		text := ""
		for range 1 + r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		written := scripting.Name(schema.Object{Schema: text, Name: text})
		if name := token.ObjectName(written); len(name) != 2 || name[0].Text != text || name[1].Text != text {
			t.Errorf("%s reads as %q", written, name)
		}
		for _, d := range []dialect.Dialect{dialect.Synapse, dialect.Mixed} {
			e, err := parser.Expr(scripting.Literal(text), d)
			if literal, ok := e.(*ast.Literal); !ok || literal.Text != text {
				t.Errorf("%s reads as %+v (%v)", scripting.Literal(text), e, err)
			}
		}
	})
}
