package fileoptions_test

import (
	"fmt"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/fileoptions"
	"mppd/internal/sql/schema"
	"mppd/test/plantest"
)

// textFormat reads the options of a load or of a file format.
func textFormat(t *testing.T, sql string) (_ schema.TextFormat, err error) {
	defer sqlerr.Recover(&err)
	statement := plantest.Parse[ast.Statement](t, dialect.Mixed, sql)
	if s, ok := statement.(*ast.DefineExternal); ok {
		return fileoptions.FileFormat(s).Text, nil
	}
	s, _ := statement.(*ast.CopyInto)
	if s.Bulk {
		load, _ := fileoptions.BulkInsert(s)
		return load.Format.Text, nil
	}
	return fileoptions.CopyInto(s).Format.Text, nil
}

const (
	copyInto   = "COPY INTO t FROM 'f' WITH "
	bulkInsert = "BULK INSERT t FROM 'f' WITH "
	delimited  = "CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = DELIMITEDTEXT"
)

func TestDefaultsAndSpellings(t *testing.T) {
	plantest.Expect(t, func(sql string) (string, error) {
		f, err := textFormat(t, sql)
		return fmt.Sprintf("field %s quote %s row %s skip %d", f.FieldTerminator, f.Quote, f.RowTerminator, f.SkipLines), err
	}, map[string]string{
		copyInto + "(FILE_TYPE = 'csv')":                                              `field , quote " row  skip 0`,
		copyInto + `(FIELDTERMINATOR = '\t', FIRSTROW = 3)`:                           "field \t quote \" row  skip 2",
		copyInto + "(FIELDQUOTE = '0x27', ROWTERMINATOR = '0x0D0x0A')":                "field , quote ' row \r\n skip 0",
		bulkInsert + "(FIRSTROW = 1)":                                                 "field \t quote  row  skip 0",
		bulkInsert + "(FORMAT = 'CSV')":                                               `field , quote " row  skip 0`,
		delimited + ")":                                                               "field | quote  row  skip 0",
		delimited + ", FORMAT_OPTIONS (FIELD_TERMINATOR = '0x7E7C', FIRST_ROW = 15))": "field ~| quote  row  skip 14",
	})
}

func TestErrorsPointAtTheOptionOrElseTheStatement(t *testing.T) {
	plantest.Errors(t, func(sql string) error {
		_, err := textFormat(t, sql)
		return err
	}, map[string]sqlerr.Code{
		copyInto + "(FIRSTROW = 1, »FIRSTROW = 2)":                   sqlerr.Syntax,
		copyInto + "(»FIRSTROW = 0)":                                 sqlerr.InvalidParameter,
		copyInto + "(»FIRST_ROW = 2)":                                sqlerr.InvalidParameter,
		copyInto + "(»FIELDTERMINATOR = '0x7')":                      sqlerr.InvalidParameter,
		copyInto + "(FILE_TYPE = 'PARQUET', »FIELDQUOTE = '|')":      sqlerr.InvalidParameter,
		copyInto + "(FILE_TYPE = 'CSV', »FILE_FORMAT = f)":           sqlerr.InvalidParameter,
		"»" + copyInto + "(FIELDQUOTE = ',')":                        sqlerr.InvalidParameter,
		"»" + copyInto + "(FIELDTERMINATOR = '0xFF')":                sqlerr.InvalidParameter,
		bulkInsert + "(»LASTROW = 9)":                                sqlerr.FeatureNotSupported,
		delimited + ", FORMAT_OPTIONS (»FIRST_ROW = 16))":            sqlerr.InvalidParameter,
		"»CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = RCFILE)": sqlerr.InvalidParameter,
	})
}

func TestRejectLimits(t *testing.T) {
	plantest.Expect(t, func(options string) (_ string, err error) {
		defer sqlerr.Recover(&err)
		sql := "CREATE EXTERNAL TABLE t (a int) WITH (LOCATION = 'l', DATA_SOURCE = s, FILE_FORMAT = f, " + options + ")"
		limit := fileoptions.Table(plantest.Parse[*ast.CreateExternalTable](t, dialect.Mixed, sql)).Rejects
		return fmt.Sprint(limit.Value, limit.Sample), nil
	}, map[string]string{
		"REJECT_VALUE = 5":                             "5 0",
		"REJECT_VALUE = 1.5":                           "error 22023",
		"REJECT_SAMPLE_VALUE = 10":                     "error 22023",
		"REJECT_TYPE = PERCENTAGE, REJECT_VALUE = 1.5": "error 22023",
		"REJECT_TYPE = PERCENTAGE, REJECT_VALUE = 1.5, REJECT_SAMPLE_VALUE = 10": "1.5 10",
		"REJECT_TYPE = PERCENTAGE, REJECT_VALUE = 101, REJECT_SAMPLE_VALUE = 10": "error 22023",
	})
}
