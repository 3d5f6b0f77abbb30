package jsonfn_test

import (
	"strings"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/test/plantest"
)

func TestLaxAndStrictPaths(t *testing.T) {
	const document = `'{"a": {"b": [1, "x\u00e9", null]}, "c d": true, "e": 1, "e": 2}'`
	plantest.Expect(t, func(call string) (string, error) {
		return plantest.Value(dialect.Mixed, strings.Replace(call, "(", "("+document+", ", 1))
	}, map[string]string{
		"JSON_VALUE('$.a.b[1]')":         "xé",
		"JSON_VALUE('$.a.b[2]')":         "NULL",
		"JSON_VALUE('$.a.b[3]')":         "NULL",
		"JSON_VALUE('$.a')":              "NULL",
		"JSON_VALUE('$.E')":              "NULL",
		"JSON_VALUE('$.e')":              "1",
		`JSON_VALUE('$."c d"')`:          "true",
		"JSON_VALUE('strict $.missing')": "error 22023",
		"JSON_VALUE('strict $.a')":       "error 22023",
		"JSON_QUERY('$.a.b')":            `[1, "x\u00e9", null]`,
		"JSON_QUERY('$.e')":              "NULL",
		"JSON_PATH_EXISTS('$.a.b[2]')":   "1",
	})
}

func TestTSQLFunctions(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		`JSON_MODIFY('{"a":1}', '$.b', 'x"')`:         `{"a":1,"b":"x\""}`,
		`JSON_MODIFY('{"a":1,"b":2}', '$.a', NULL)`:   `{"b":2}`,
		`JSON_MODIFY('{"a":1}', 'strict $.a', NULL)`:  `{"a":null}`,
		`JSON_MODIFY('{"a":[]}', 'append $.a', 1)`:    `{"a":[1]}`,
		`JSON_MODIFY('{}', '$.a.b', 1)`:               `{}`,
		`JSON_MODIFY('{}', '$.a', JSON_QUERY('[1]'))`: `{"a":[1]}`,
		`ISJSON('1')`:                            "0",
		`ISJSON('[1,]')`:                         "0",
		`ISJSON(' [] ')`:                         "1",
		`STRING_ESCAPE('a/"' + CHAR(9), 'json')`: `a\/\"\t`,
	})
}

func TestPostgresOperators(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		`'{"bb":1,"c":2,"c":3}'::jsonb`:               `{"c": 3, "bb": 1}`,
		`'{"a":}'::jsonb`:                             "error 22P02",
		`'[1,2,3]'::json -> -3`:                       "1",
		`'{"a":null}'::jsonb -> 'a'`:                  "null",
		`'{"a":null}'::jsonb ->> 'a'`:                 "NULL",
		`'{"a":{"b":["x","y"]}}'::json #>> '{a,b,1}'`: "y",
		`'[1,2,3]'::jsonb @> '[3,1,1]'`:               "t",
		`'[1,2,[1,3]]'::jsonb @> '[1,3]'`:             "f",
		`'["a"]'::jsonb @> '"a"'`:                     "t",
		`'{"a":{"b":1}}'::jsonb ? 'b'`:                "f",
		`'{"a":1}'::jsonb || '42'::jsonb`:             `[{"a": 1}, 42]`,
		`'["a","b","a"]'::jsonb - 'a'`:                `["b"]`,
		`'["a",{"b":1}]'::jsonb #- '{1,b}'`:           `["a", {}]`,
		`jsonb_set('[1]', '{-9}', '0')`:               "[0, 1]",
		`jsonb_set('{}', '{a}', '0', false)`:          "{}",
		`jsonb_strip_nulls('[{"a":null},null]')`:      "[{}, null]",
		`jsonb_array_length('{}')`:                    "error 22023",
		`json_build_object('a', 1, 2, ARRAY[true])`:   `{"a" : 1, "2" : [true]}`,
	})
}
