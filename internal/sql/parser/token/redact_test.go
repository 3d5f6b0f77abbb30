package token_test

import (
	"strings"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
)

func redact(text string) string {
	_, err := parser.Script(text, dialect.Detect)
	return token.Redact(text, err == nil)
}

func TestRedactHidesSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"ALTER LOGIN l WITH PASSWORD = N'hun''ter' OLD_PASSWORD = $$hunter$$; SELECT 'a'": "ALTER LOGIN l WITH PASSWORD = '***' OLD_PASSWORD = '***'; SELECT 'a'",
		"CREATE USER u PASSWORD /* new */ E'hunter\\''":                                   "CREATE USER u PASSWORD /* new */ '***'",
		"COPY INTO t FROM 'f' WITH (CREDENTIAL = (SECRET = 'hunter', IDENTITY = 'me'))":   "COPY INTO t FROM 'f' WITH (CREDENTIAL = (SECRET = '***', IDENTITY = 'me'))",
		"DECLARE @newPassword varchar(9) = 'hunter', @other varchar(9) = 'a'":             "DECLARE @newPassword varchar(9) = '***', @other varchar(9) = 'a'",
		"SELECT 's3://id:hun/ter@b/f', 'https://a/c?sv=1&sig=hunter&se=2'":                "SELECT 's3://id:***@b/f', 'https://a/c?sv=1&sig=***&se=2'",
		"SELECT 'AccountName=a;AccountKey=hunter=;b'":                                     "SELECT 'AccountName=a;AccountKey=***;b'",
		"EXEC ('CREATE LOGIN l WITH PASSWORD = ''hunter''')":                              "EXEC ('CREATE LOGIN l WITH PASSWORD =***')",
		"SELECT 1 /* PASSWORD = 'hunter' */ AS n":                                         "SELECT 1 /* PASSWORD =*** */ AS n",
	} {
		if got := redact(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for _, text := range []string{
		"CREATE LOGIN l WITH PASSWORD = 'a'hunter'", "CREATE LOGIN l WITH PASSWORD = hunter", `CREATE LOGIN l WITH PASSWORD "hunter"`,
		"CREATE LOGIN l WITH PASSWORD = 'hunter", "CREATE LOGIN l WITH PASSWORD = ‘hunter’", "CREATE LOGIN l WITH PASWORD = 'hunter'",
		"CREATE USER u IDENTIFIED BY 'hunter'", "ALTER USER u PASSWORD hunter", "SELECT ? CREATE LOGIN l WITH PASSWORD = 'hunter'",
		"EXEC ('ALTER LOGIN l WITH PASSWORD = ''' + 'hunter' + '''')", "EXEC ('ALTER USER u PASSWORD ''hunter''')",
		"UPDATE t SET [password] = 'hunter'", "EXEC p @secret_key = 'hunter'", "SELECT 'https://a/c?X-Amz-Signature=hunter",
		"CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECERT = 'hunter'",
	} {
		if got := redact(text); strings.Contains(got, "hunter") {
			t.Errorf("the secret is in %s", got)
		}
	}
}

func TestRedactKeepsAllElse(t *testing.T) {
	for _, text := range []string{
		"SELECT 1 FROM t WHERE name = 'Secretary' OR secretary = 'Ann' OR kind = 'secret' OR kind LIKE '%password%'",
		"SELECT CASE WHEN a = 1 THEN secret ELSE 'none' END, 'password' AS label FROM t WHERE secret_id = 4 AND b = 'x'",
		"SELECT password FROM t WHERE a = 'x' -- the password's length",
		"SELECT 'abfss://container@account.dfs.core.windows.net/f', 'hdfs://host:9000/a@b', 'https://example.com/?q=shoes'",
		"SELECT 1 FORM t x y WHERE name = 'secret' AND b = 'open",
		"CREATE TABLE t (password varchar(9) DEFAULT NULL, b char(1) DEFAULT 'x')",
	} {
		if got := redact(text); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}
