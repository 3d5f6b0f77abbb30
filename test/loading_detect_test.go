package test

import (
	"strings"
	"testing"
)

// A textCase is a file, and either its rows or the code and some words of its error.
type textCase struct{ name, text, options, want, code string }

func runTextCases(t *testing.T, cases []textCase, statement func(options string) string) {
	t.Parallel()
	root := t.TempDir()
	c := startWithRoots(t, root).Connect(t)
	for _, file := range cases {
		t.Run(file.name, func(t *testing.T) {
			writeFiles(t, root, map[string]string{"f.csv": file.text})
			if file.code == "" {
				c.In(t).Expect(statement(file.options), file.want)
			} else {
				failsWith(t, c, statement(file.options), file.code, file.want)
			}
		})
	}
}

// pastSample is more rows than types are inferred from.
var pastSample = "n,price,day\n" + strings.Repeat("1000000,1000000.25,2024-01-31\n", 40_000)

func TestInferredTypes(t *testing.T) {
	runTextCases(t, []textCase{
		{
			name: "each type", text: "n,zip,price,f,ok,day,at,zoned,clock,big,none\n1,01234,1.5,1.5e3,TRUE,2024-01-31,2024-01-31,2024-01-31T01:02:03Z,10:00:00,12345678901234567890,\n" +
				"-2,99999,10.25,2,false,31 Jan 2024,2024-01-31 10:00,2024-01-31 01:02:03+01:00,23:59:59.5,1,\n",
			want: "n bigint,zip nvarchar,price decimal,f float,ok bit,day date,at datetime2,zoned datetimeoffset,clock time,big decimal,none nvarchar",
		},
		{name: "codes", text: "n,phone,part,mixed,version\n1,+4912,12E4,2024-01-31,1.2.3\n2,+4913,13E5,7,1.2.4\n", want: "n bigint,phone nvarchar,part nvarchar,mixed nvarchar,version nvarchar"},
		{name: "no header", text: "1,a\n2,b\n", want: "C1 bigint,C2 nvarchar"},
		{name: "odd names", text: ",a , a,b,\n0,1,2,3,\n", want: "C1 bigint,a bigint,a_3 bigint,b bigint"},
		{name: "only text", text: "name,city\nAna,Paris\n", code: "22P04", want: "HEADER_ROW"},
		{name: "only text, with a header", text: "name,city\nAna,Paris\n", options: ", HEADER_ROW = TRUE", want: "name nvarchar,city nvarchar"},
		{name: "only text, from the second row", text: "name,city\nAna,Paris\n", options: ", FIRSTROW = 2", want: "name nvarchar,city nvarchar"},
		{name: "only text, with none", text: "name,city\nAna,Paris\n", options: ", HEADER_ROW = FALSE", want: "C1 nvarchar,C2 nvarchar"},
		{name: "later text", text: pastSample + "x,1,\n", code: "22P02", want: "line 40002"},
		{name: "later zeros", text: pastSample + "007,1,\n", code: "22P02", want: "line 40002"},
		{name: "later places", text: pastSample + "1,1.125,\n", code: "22P02", want: "line 40002"},
		{name: "later time", text: pastSample + "1,1,2024-01-31 10:00\n", code: "22P02", want: "line 40002"},
		{name: "later order", text: pastSample + "1,1,01/02/2024\n", code: "22P02", want: "line 40002"},
		{name: "later field", text: pastSample + "1,1,,more\n", code: "22P04", want: "line 40002"},
	}, func(options string) string {
		return `DROP TABLE IF EXISTS t; COPY INTO t FROM 'f.csv' WITH (AUTO_CREATE_TABLE = 'ON'` + options + `);
			SELECT STRING_AGG(name + ' ' + TYPE_NAME(user_type_id), ',') WITHIN GROUP (ORDER BY column_id) FROM sys.columns WHERE object_id = OBJECT_ID('t')`
	})
}

func TestInferredValues(t *testing.T) {
	const rows = "1|2024-02-01|1250.50\n2|2024-03-13|0.25"
	runTextCases(t, []textCase{
		{name: "plain", text: "id,day,price\n1,2024-02-01,1250.5\n2,2024-03-13,0.25\n", want: rows},
		{name: "German", text: "id;day;price\n1;01.02.2024;1.250,5\n2;13.03.2024;0,25\n;;\n", want: rows},
		{name: "American", text: "Sales\n\nid,day,price\n1,2/1/2024,\"1,250.5\"\n2,3/13/2024,0.25\n", want: rows},
		{name: "bars", text: "1|2024-02-01|1250.5\n2|2024-03-13|0.25", want: rows},
		{name: "sep line", text: "sep=~\nid~day~price\n1~2024-02-01~1250.5\n2~2024-03-13~0.25\n", options: ", HEADER_ROW = TRUE", want: rows},
		{name: "day or month", text: "id,day\n1,01/02/2024\n", code: "22007", want: "DATEFORMAT"},
		{name: "day, as is said", text: "id,day\n1,01/02/2024\n", options: ", DATEFORMAT = 'dmy'", want: "1|2024-02-01"},
		{name: "day, as another column shows", text: "a,b\n01/02/2024,13/02/2024\n", want: "2024-02-01|2024-02-13"},
		{name: "both orders", text: "a\n13/02/2024\n02/13/2024\n", code: "22007", want: "month first"},
		{name: "fraction or thousands", text: "id;n\n1;1,250\n", code: "22P02", want: "ambiguous"},
		{name: "comma or semicolon", text: "Ana;19,99\nBo;5,25\n", code: "22P04", want: "FIELDTERMINATOR"},
		{name: "units", text: "id,kg\n,kg\n1,2\n2,3\n", code: "22P04", want: "FIRSTROW = 3"},
		{name: "totals", text: "id,n\n1,2\n2,3\nTotal,5\n", code: "22P04", want: "totals"},
	}, func(options string) string {
		return "SELECT * FROM OPENROWSET(BULK 'f.csv', FORMAT = 'CSV'" + options + ") AS r ORDER BY 1"
	})
}

func TestTextFitsDeclaredColumns(t *testing.T) {
	const header, rows = ", FIRSTROW = 2", "1|a, b|2024-01-02\n2|c|2024-01-13"
	runTextCases(t, []textCase{
		{name: "semicolons", text: "1;a, b;2024-01-02\n2;c;2024-01-13\n", want: rows},
		{name: "tabs", text: "1\ta, b\t2024-01-02\n2\tc\t2024-01-13\n", want: rows},
		{name: "commas, as is said", text: "1;a;2024-01-02\n", options: ", FIELDTERMINATOR = ','", code: "22P04", want: "separated by"},
		{name: "another order", text: "DAY ,extra,name,id\n2024-01-02,x,\"a, b\",1\n2024-01-13,y,c,2\n", options: header, want: rows},
		{name: "another order, unannounced", text: "name,id,day\nc,2,\n", want: "2|c|NULL"},
		{name: "other names", text: "a,b,c\n2,c,\n", options: header, want: "2|c|NULL"},
		{name: "some names, moved", text: "id,day,label\n1,,\n", options: header, code: "22P04", want: `no column "name"`},
		{name: "sep line", text: "sep=;\nid;name;day\n2;c;\n", options: header, want: "2|c|NULL"},
		{name: "sep line, counted", text: "sep=;\nid;name;day\n2;c;\n", options: ", FIRSTROW = 3", want: "2|c|NULL"},
		{name: "sep line, no header", text: "\ufeffsep=|\r\n2|c|\r\n", want: "2|c|NULL"},
		{name: "title and empty rows", text: "Sales,,\n,,\nid,name,day\n2,c,\n,,\n", options: header, want: "2|c|NULL"},
		{name: "spaces", text: "id, name, day\n1, \"a, b\", 2024-01-02\n2, c, 2024-01-13\n", options: header, want: rows},
		{name: "month first", text: "1,\"a, b\",1/2/2024\n2,c,1/13/2024\n", want: rows},
		{name: "month first, far on", text: strings.Repeat("1,\"a, b\",1/2/2024\n", 5000) + "2,c,1/13/2024\n", want: rows},
		{name: "day or month", text: "1,a,1/2/2024\n", code: "22007", want: "ambiguous"},
		{name: "day first", text: "1,\"a, b\",2/1/2024\n2,c,13/1/2024\n", want: rows},
		{name: "day first, or year", text: "1,a,2/1/24\n2,b,13/1/24\n", options: ", MAXERRORS = 9", code: "22007", want: "DATEFORMAT"},
	}, func(options string) string {
		return `DROP TABLE IF EXISTS t; CREATE TABLE t (id int, name varchar(9), day date);
			COPY INTO t FROM 'f.csv' WITH (FILE_TYPE = 'CSV'` + options + "); SELECT DISTINCT * FROM t ORDER BY id"
	})
}

func TestMarksInDeclaredNumbers(t *testing.T) {
	const rows = "1200|1250.50\n2|0.25"
	runTextCases(t, []textCase{
		{name: "points and a comma", text: "1.200;1.250,5\n2;0,25\n", want: rows},
		{name: "spaces and a comma", text: "1\u00a0200\t1 250,5\n2\t0,25\n", want: rows},
		{name: "commas and a point", text: "\"1,200\",\"1,250.5\"\n2,0.25\n", want: rows},
		{name: "quoted decimal commas", text: "1200,\"1250,5\"\n2,\"0,25\"\n", want: rows},
		{name: "fraction or thousands", text: "1;1,250\n2;3\n", code: "22P02", want: "ambiguous"},
		{name: "a later point", text: strings.Repeat("1;0,25\n", 100) + "2;0.25\n", code: "22P02", want: "line 101"},
	}, func(string) string {
		return "SELECT * FROM OPENROWSET(BULK 'f.csv', FORMAT = 'CSV') WITH (n int, price decimal(9,2)) AS r ORDER BY n DESC"
	})
}

func TestHeaderOfAnExternalTable(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"a.csv": "id,n\n1,10\n", "b.csv": "n,extra,id\n20,x,2\n", "c.csv": "id,n,\n3,30,\n"})
	startWithRoots(t, root).Connect(t).Expect(`CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '`+root+`');
		CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ',', FIRST_ROW = 2));
		CREATE EXTERNAL TABLE t (id int, n int) WITH (LOCATION = '/', DATA_SOURCE = here, FILE_FORMAT = csv);
		SELECT SUM(id), SUM(n) FROM t`, "6|60")
}

func TestSessionSettlesDayAndMonth(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"f.csv": "1/2/2024\n"})
	c := startWithRoots(t, root).Connect(t)
	const query = "SELECT * FROM OPENROWSET(BULK 'f.csv', FORMAT = 'CSV') WITH (day date) AS r"
	c.Fails(query, "22007")
	c.Expect("SET DATEFORMAT mdy; "+query, "2024-01-02")
	c.Expect("SET DATEFORMAT dmy; "+query, "2024-02-01")
}
