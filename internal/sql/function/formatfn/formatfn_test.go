package formatfn_test

import (
	"fmt"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/test/plantest"
)

func TestDateStylesAreWrittenAndReadBack(t *testing.T) {
	const moment = "CAST('2024-03-04 17:06:07.890' AS datetime)"
	for style, text := range map[int]string{
		1:   "03/04/24",
		100: "Mar  4 2024  5:06PM",
		101: "03/04/2024",
		102: "2024.03.04",
		103: "04/03/2024",
		104: "04.03.2024",
		106: "04 Mar 2024",
		107: "Mar 04, 2024",
		108: "17:06:07",
		109: "Mar  4 2024  5:06:07:890PM",
		112: "20240304",
		113: "04 Mar 2024 17:06:07:890",
		120: "2024-03-04 17:06:07",
		126: "2024-03-04T17:06:07.890",
	} {
		plantest.Values(t, dialect.Synapse, map[string]string{
			fmt.Sprintf("CONVERT(varchar, %s, %d)", moment, style):                              text,
			fmt.Sprintf("CONVERT(varchar, CONVERT(datetime, '%s', %[2]d), %[2]d)", text, style): text,
		})
	}
}

func TestTSQLFormats(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"CONVERT(varchar, $3510.925, 1)":                 "3,510.93",
		"CONVERT(varchar, 0x4E616D65, 2)":                "4E616D65",
		"CONVERT(date, '12/31/49', 1)":                   "2049-12-31",
		"CONVERT(date, '12/31/50', 1)":                   "1950-12-31",
		"TRY_CONVERT(date, '12/31/2024', 103)":           "NULL",
		"STR(123.45, 6, 1)":                              " 123.5",
		"STR(123.45, 2, 2)":                              "**",
		"FORMAT(123456789, '###-##-####')":               "123-45-6789",
		"FORMAT(1234.567, 'N2', 'de-DE')":                "1.234,57",
		"FORMAT(-42, 'D5')":                              "-00042",
		"FORMAT(255, 'X4')":                              "00FF",
		"FORMAT(-5, '0;(0);zero')":                       "(5)",
		"FORMAT(0.5, '#.##')":                            ".5",
		"FORMAT(CAST('2024-03-04' AS date), 'D')":        "Monday, March 4, 2024",
		"FORMAT(CAST('07:35' AS time), 'hh:mm')":         "NULL",
		`FORMAT(CAST('07:35' AS time), 'hh\:mm')`:        "07:35",
		"PARSE('345,98' AS decimal(5, 2) USING 'de-DE')": "345.98",
		"TRY_PARSE('Jabberwokkie' AS datetime2)":         "NULL",
	})
}

func TestPostgresPictures(t *testing.T) {
	const moment = "timestamp '2000-06-06 00:39:18'"
	plantest.Values(t, dialect.Postgres, map[string]string{
		"to_char(" + moment + ", 'Day, DD  HH12:MI:SS')": "Tuesday  , 06  12:39:18",
		"to_char(" + moment + ", 'FMDay, FMDDth Mon')":   "Tuesday, 6th Jun",
		"to_char(" + moment + `, '"Q"Q IYYY-IW DDD')`:    "Q2 2000-23 158",
		"to_char(-0.1, '99.99')":                         "  -.10",
		"to_char(-0.1, 'FM90.99')":                       "-0.1",
		"to_char(12, '9990999.9')":                       "    0012.0",
		"to_char(1485, '9,999')":                         " 1,485",
		"to_char(-485, '999S')":                          "485-",
		"to_char(485, '999MI')":                          "485 ",
		"to_char(1000, '99')":                            " ##",
		"to_date('05 Dec 2000', 'DD Mon YYYY')":          "2000-12-05",
		"to_date('69-01-02', 'YY-MM-DD')":                "2069-01-02",
		"to_date('2023-02-29', 'YYYY-MM-DD')":            "error 22008",
	})
}
