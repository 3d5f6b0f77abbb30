package typing_test

import (
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/test/plantest"
)

// typeIn describes an expression by its type.
func typeIn(d dialect.Dialect) func(sql string) (string, error) {
	var maker expr.ColumnMaker
	columns := []*expr.Column{
		maker.New("small", types.SmallInt),
		maker.New("i", types.Int),
		maker.New("big", types.BigInt),
		maker.New("price", types.Decimal(9, 2)),
		maker.New("rate", types.Decimal(30, 20)),
		maker.New("total", types.Decimal(30, 10)),
		maker.New("cash", types.Money),
		maker.New("d", types.Date),
	}
	return func(sql string) (string, error) {
		e, err := plantest.BindExpr(d, sql, columns...)
		if err != nil {
			return "", err
		}
		return e.Type.String(), nil
	}
}

func TestTSQLPrecisionAndScale(t *testing.T) {
	plantest.Expect(t, typeIn(dialect.Synapse), map[string]string{
		"12.345":        "decimal(5,3)",
		"2147483648":    "decimal(10,0)",
		"price + price": "decimal(10,2)",
		"price * price": "decimal(19,4)",
		"price / price": "decimal(21,12)",
		"price % total": "decimal(17,10)",
		"price + i":     "decimal(13,2)",
		"rate * rate":   "decimal(38,17)",
		"total * total": "decimal(38,6)",
	})
}

func TestTSQLPrecedenceOfTypes(t *testing.T) {
	plantest.Expect(t, typeIn(dialect.Synapse), map[string]string{
		"small + big":          "bigint",
		"i + cash":             "money",
		"price + 1e0":          "float",
		"i + '1'":              "int",
		"'ab' + N'cde'":        "nvarchar(5)",
		"COALESCE(small, i)":   "int",
		"ISNULL(small, i)":     "smallint",
		"IIF(i = 1, price, i)": "decimal(12,2)",
		"CAST(i AS varchar)":   "varchar(30)",
		"CAST(i AS decimal)":   "decimal(18,0)",
	})
}

func TestTheDialectDecidesAConversion(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"CAST(2.7 AS int)":        "2",
		"CAST('' AS int)":         "0",
		"CAST(123 AS varchar(2))": "*",
		"'1' + 2":                 "3",
		"2.7::int":                "3",
		"IIF('a' = 'A ', 1, 0)":   "1",
	})
	plantest.Values(t, dialect.Postgres, map[string]string{
		"CAST(2.7 AS int)":                      "3",
		"CAST('' AS int)":                       "error 22P02",
		"CAST(123 AS varchar(2))":               "12",
		"2147483647 + 1":                        "error 22003",
		"2147483648 + 1":                        "2147483649",
		"'a' = 'a '":                            "f",
		"'a'::char(3) = 'a '":                   "t",
		"date '2024-03-01' - date '2024-02-01'": "29",
	})
}

func TestErrorsPointAtTheOperation(t *testing.T) {
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Mixed), map[string]sqlerr.Code{
		"SELECT sold »* 2 FROM sale":                                                          sqlerr.UndefinedFunction,
		"SELECT »CAST(sold AS uniqueidentifier) FROM sale":                                    sqlerr.CannotCast,
		"SELECT CAST(1 AS »integr)":                                                           sqlerr.UndefinedObject,
		"SELECT CAST(1 AS »decimal(2, 3))":                                                    sqlerr.InvalidParameter,
		"SELECT 'a' COLLATE »Klingon":                                                         sqlerr.UndefinedObject,
		"SELECT »COALESCE(sold, NEWID()) FROM sale":                                           sqlerr.TypeMismatch,
		"SELECT »DATEPART(fortnight, sold) FROM sale":                                         sqlerr.UndefinedObject,
		"SELECT 1 WHERE 'a' COLLATE Latin1_General_CI_AS »= 'b' COLLATE Latin1_General_CS_AS": sqlerr.CollationMismatch,
	})
}
