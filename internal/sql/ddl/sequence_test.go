package ddl_test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/test/plantest"
)

func TestLimitsOfASequence(t *testing.T) {
	c := plantest.Catalog(t, dialect.Postgres)
	// Each case is the options of CREATE SEQUENCE, and then of each ALTER SEQUENCE.
	plantest.Expect(t, func(history string) (_ string, err error) {
		s := &schema.Sequence{}
		for options := range strings.SplitSeq(history, ";") {
			statement := plantest.Parse[*ast.DefineSequence](t, dialect.Postgres, "CREATE SEQUENCE s "+options)
			if s, err = ddl.Sequence(c, *s, statement.Options); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("%d to %d from %d", s.Min, s.Max, s.Numbering.Seed), nil
	}, map[string]string{
		"":                                           "1 to 9223372036854775807 from 1",
		"AS smallint INCREMENT -1":                   "-32768 to -1 from -1",
		"MINVALUE 5 MAXVALUE 9":                      "5 to 9 from 5",
		"INCREMENT 0":                                "error 22023",
		"MAXVALUE 9 START 10":                        "error 22023",
		"AS smallint MAXVALUE 40000":                 "error 22023",
		"AS smallint; AS int":                        "1 to 2147483647 from 1",
		"AS smallint MAXVALUE 9; AS int":             "1 to 9 from 1",
		"AS smallint MAXVALUE 9; NO MAXVALUE":        "1 to 32767 from 1",
		"AS smallint; INCREMENT -1":                  "1 to 32767 from 1",
		"AS smallint INCREMENT -1; INCREMENT 1":      "-32768 to -1 from -1",
		"AS smallint MINVALUE -32768 START 1; CYCLE": "-32768 to 32767 from 1",
		"AS smallint MINVALUE -32768; AS int":        "-2147483648 to 2147483647 from -32768",
	})
}
