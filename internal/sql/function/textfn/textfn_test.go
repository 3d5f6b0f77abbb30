package textfn_test

import (
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/test/plantest"
)

func TestPositionsCountCharacters(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"SUBSTRING('abcdef', 0, 3)":                "ab",
		"SUBSTRING('abcdef', -5, 3)":               "",
		"SUBSTRING(N'añb€c', 2, 3)":                "ñb€",
		"SUBSTRING('abc', 2, 9223372036854775807)": "bc",
		"RIGHT(N'añb€', 2)":                        "b€",
		"REVERSE(N'añ€')":                          "€ña",
		"CHARINDEX(N'c', N'€€c€c', 4)":             "5",
		"CHARINDEX('B', 'abc', -1)":                "2",
		"CHARINDEX('', 'abc')":                     "0",
		"PATINDEX('%[0-9]%', N'€a1')":              "3",
		"PATINDEX('b%', 'abc')":                    "0",
		"STUFF('abcdef', 2, 3, 'ijklmn')":          "aijklmnef",
		"STUFF('abc', 2, 99, NULL)":                "a",
		"STUFF('abc', 0, 1, 'x')":                  "NULL",
		"STUFF('abc', 4, 1, 'x')":                  "NULL",
		"LEN(' a  ')":                              "2",
		"DATALENGTH(N'a€ ')":                       "6",
	})
}

func TestTSQLFunctions(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"REPLACE('aAa', 'a', 'bb')":          "bbbbbb",
		"REPLACE('abc', '', 'x')":            "abc",
		"REPLICATE('ab', -1)":                "NULL",
		"LEN(REPLICATE('abc', 3000))":        "7998",
		"CONCAT('a', NULL, 1)":               "a1",
		"CONCAT_WS(',', NULL, 'a', '', 'b')": "a,,b",
		"QUOTENAME('abc[]def')":              "[abc[]]def]",
		"QUOTENAME(REPLICATE('a', 129))":     "NULL",
		"PARSENAME('a.[b.c].d', 2)":          "b.c",
		"PARSENAME('a.b.c.d.e', 1)":          "NULL",
		"SOUNDEX('Smythe')":                  "S530",
		"DIFFERENCE('Green', 'Greene')":      "4",
		"CHAR(256)":                          "NULL",
		"UNICODE('')":                        "NULL",
		"TRANSLATE('[a]', '[]', '()')":       "(a)",
	})
}

func TestPostgresFunctions(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"left('abcde', -2)":                             "abc",
		"right('abcde', -9)":                            "",
		"substr('abc', 1, -1)":                          "error 22011",
		"lpad('hi', 5, 'xy')":                           "xyxhi",
		"rpad('hello', 2)":                              "he",
		"lpad('hi', 5, '')":                             "hi",
		"split_part('a,b,c', ',', -2)":                  "b",
		"split_part('a,b', ',', 3)":                     "",
		"split_part('a,b', ',', 0)":                     "error 22023",
		"strpos('abc', '')":                             "1",
		"translate('12345', '143', 'ax')":               "a2x5",
		"overlay('Txxxxas' placing 'hom' from 2 for 4)": "Thomas",
		"initcap('hi THOMAS-o2x')":                      "Hi Thomas-O2x",
		"quote_ident('select')":                         `"select"`,
		`quote_literal('a\''b')`:                        `E'a\\''b'`,
		"format('%2$s %1$L|%-4s|', 'a', 'b')":           "b 'a'|b   |",
		"to_hex(-1)":                                    "ffffffff",
		"md5('abc')":                                    "900150983cd24fb0d6963f7d28e17f72",
		"encode(decode('MTIzAAE=', 'base64'), 'hex')":   "3132330001",
		"decode('123', 'hex')":                          "error 22023",
	})
}

func TestRegularExpressions(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		`regexp_replace('foobarbaz', 'b(..)', 'X\1Y', 'g')`: "fooXarYXazY",
		"regexp_replace('abc', 'x*', '-', 'g')":             "-a-b-c-",
		"regexp_match('foo', '(x)?(o+)')":                   "{NULL,oo}",
		`regexp_split_to_array('the fox', '\s*')`:           "{t,h,e,f,o,x}",
		`regexp_count('123456789012', '\d\d\d', 2)`:         "3",
		"regexp_instr('€b€b', 'b', 1, 2)":                   "4",
		"substring('foobar' from 'o(.)b')":                  "o",
		"'abc' SIMILAR TO '(b|c)%'":                         "f",
	})
}
