package arrays_test

import (
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/test/plantest"
)

func TestSubscriptsOutsideAnArrayAreNoError(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"(ARRAY[10, 20, 30])[1]":       "10",
		"(ARRAY[10, 20, 30])[0]":       "NULL",
		"(ARRAY[10, 20, 30])[4]":       "NULL",
		"(ARRAY[10, 20, 30])[-5:2]":    "{10,20}",
		"(ARRAY[10, 20, 30])[2:]":      "{20,30}",
		"(ARRAY[10, 20, 30])[3:2]":     "{}",
		"array_length(ARRAY[1], 2)":    "NULL",
		"array_length('{}'::int[], 1)": "NULL",
		"cardinality('{}'::int[])":     "0",
	})
}

func TestNullElements(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"1 = ANY (ARRAY[NULL, 1])":                 "t",
		"2 = ANY (ARRAY[NULL, 1])":                 "NULL",
		"2 = ALL (ARRAY[NULL, 1])":                 "f",
		"NULL::int = ANY ('{}'::int[])":            "f",
		"NULL::int = ALL ('{}'::int[])":            "t",
		"ARRAY[1, NULL] @> ARRAY[1, NULL]":         "f",
		"ARRAY[1, NULL] && ARRAY[2, NULL]":         "f",
		"ARRAY[1, NULL] = ARRAY[1, NULL]":          "t",
		"ARRAY[1, NULL] > ARRAY[1, 2]":             "t",
		"array_position(ARRAY[1, NULL], NULL)":     "2",
		"array_remove(ARRAY[NULL, 1, NULL], NULL)": "{1}",
		"array_append(NULL::int[], 1)":             "{1}",
		"array_append(ARRAY[1], NULL)":             "{1,NULL}",
		"array_cat(ARRAY[1], NULL)":                "{1}",
	})
}

func TestArraysAndText(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		`ARRAY['', 'a b', 'null', 'q"', NULL]`:         `{"","a b","null","q\"",NULL}`,
		"array_to_string(ARRAY[1, NULL, 3], ',')":      "1,3",
		"array_to_string(ARRAY[1, NULL, 3], ',', '*')": "1,*,3",
		"string_to_array('a,,b,', ',')":                `{a,"",b,""}`,
		"string_to_array('añ', NULL)":                  "{a,ñ}",
		"string_to_array('ab', '')":                    "{ab}",
		"string_to_array('', ',')":                     "{}",
		`parse_ident('"SomeSchema".someTable')`:        "{SomeSchema,sometable}",
		"'{1,'::int[]":                                 "error 22P02",
	})
}
