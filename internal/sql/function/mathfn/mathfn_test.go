package mathfn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/test/model"
	"mppd/test/plantest"
)

func TestTSQLKeepsTheTypeOfTheArgument(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"ROUND(123.9995, 3)":            "124.0000",
		"ROUND(123.45, -2)":             "100.00",
		"ROUND(748.58, -3)":             "error 22003",
		"ROUND(748.58, -4)":             "0.00",
		"ROUND(150.75, 0, 1)":           "150.00",
		"ROUND(-15, -1)":                "-20",
		"ROUND(2147483647, -1)":         "error 22003",
		"CEILING(-123.45)":              "-123",
		"FLOOR(-123.45)":                "-124",
		"POWER(2, -1)":                  "0",
		"POWER(2.0, -1)":                "0.5",
		"POWER(2, 31)":                  "error 22003",
		"DEGREES(1)":                    "57",
		"ABS(CAST(-2147483648 AS int))": "error 22003",
		"LOG(8, 2)":                     "3",
		"170 ^ 75":                      "225",
	})
}

func TestPostgresFunctions(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"round(2.5)":                          "3",
		"round(2.5::float8)":                  "2",
		"round(1234.56, -1)":                  "1230",
		"trunc(-42.4382, 2)":                  "-42.43",
		"mod(-9, 4)":                          "-1",
		"mod(1, 0)":                           "error 22012",
		"div(-9, 4)":                          "-2",
		"gcd(1071, -462)":                     "21",
		"gcd(0, 0)":                           "0",
		"gcd((-2147483648)::int, 0)":          "error 22003",
		"lcm(1071, 462)":                      "23562",
		"lcm(2147483647, 2)":                  "error 22003",
		"factorial(20)":                       "2432902008176640000",
		"log(100::float8)":                    "2",
		"2 ^ 3 ^ 2":                           "64",
		"1 << 31":                             "-2147483648",
		"-8 >> 1":                             "-4",
		"width_bucket(5.35, 0.024, 10.06, 5)": "3",
		"width_bucket(10, 0, 10, 5)":          "6",
		"width_bucket(9, 10, 0, 5)":           "1",
		"exp(1000::float8)":                   "error 22003",
	})
}

func TestRoundingADecimalMatchesIntegerArithmetic(t *testing.T) {
	model.Seeds(t, 50, func(t *testing.T, r *rand.Rand) {
		cents, places := 5*r.IntN(1e6), 1+r.IntN(4)
		unit := int(math.Pow10(places))
		for _, sign := range []int{1, -1} {
			number := fmt.Sprintf("CAST(%d AS decimal(30, 0)) * 0.01", sign*cents)
			plantest.Values(t, dialect.Mixed, map[string]string{
				fmt.Sprintf("CAST(100 * ROUND(%s, %d) AS int)", number, 2-places):    fmt.Sprint(sign * (cents + unit/2) / unit * unit),
				fmt.Sprintf("CAST(100 * ROUND(%s, %d, 1) AS int)", number, 2-places): fmt.Sprint(sign * cents / unit * unit),
			})
		}
	})
}
