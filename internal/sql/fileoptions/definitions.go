package fileoptions

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Credential reads the options of a credential.
func Credential(s *ast.DefineExternal) *schema.Credential { return credential(newSet(s, s.Options)) }

func credential(options *set) *schema.Credential {
	c := &schema.Credential{Identity: options.need("IDENTITY").text(""), Secret: options.take("SECRET").text("")}
	options.finish("a credential")
	return c
}

// DataSource reads the options of a data source.
func DataSource(s *ast.DefineExternal) *schema.DataSource {
	options := newSet(s, s.Options)
	kind := options.take("TYPE")
	source := &schema.DataSource{
		Location: options.need("LOCATION").text(""), Credential: options.take("CREDENTIAL").text(""),
		Endpoint: options.take("ENDPOINT").text(""), Region: options.take("REGION").text(""),
		Hadoop: kind.choice("NATIVE", "HADOOP", "BLOB_STORAGE") == "HADOOP",
	}
	options.finish("a data source")
	return source
}

var codecs = map[schema.FileType][]schema.Codec{
	schema.DelimitedText: {schema.Gzip, schema.Zlib, schema.Snappy},
	schema.Parquet:       {schema.Snappy, schema.Gzip},
	schema.Delta:         {schema.Snappy, schema.Gzip},
	schema.Iceberg:       {schema.Snappy, schema.Gzip},
	schema.ORC:           {schema.Snappy, schema.Zlib},
	schema.RCFile:        {schema.Zlib, schema.Gzip, schema.Snappy},
}

// FileFormat reads the options of a file format.
func FileFormat(s *ast.DefineExternal) *schema.FileFormat {
	options := newSet(s, s.Options)
	f := &schema.FileFormat{Type: schema.FileType(options.need("FORMAT_TYPE").choice("DELIMITEDTEXT", "PARQUET", "ORC", "RCFILE", "DELTA", "ICEBERG"))}
	if o := options.take("DATA_COMPRESSION"); o.given {
		var names []string
		for _, codec := range codecs[f.Type] {
			names = append(names, string(codec))
		}
		f.Codec = schema.Codec(o.choice(names...))
	}
	switch f.Type {
	case schema.DelimitedText:
		f.Text = textFormat(options.take("FORMAT_OPTIONS").nested())
	case schema.RCFile:
		f.SerDe = options.need("SERDE_METHOD").choice(schema.BinarySerDe, schema.TextSerDe)
	}
	options.finish("the format " + string(f.Type))
	return f
}

func textFormat(options *set) schema.TextFormat {
	const mostFirstRow = 15
	firstRow, pattern := options.take("FIRST_ROW"), options.take("DATE_FORMAT")
	if firstRow.integer(1) > mostFirstRow {
		panic(invalid(firstRow, "FIRST_ROW must be from 1 to %d", mostFirstRow))
	}
	if _, err := calendar.NewPattern(pattern.text("")); err != nil {
		panic(invalid(pattern, "DATE_FORMAT is not valid: %v", err))
	}
	f := schema.TextFormat{
		FieldTerminator: options.take("FIELD_TERMINATOR").characters("|"),
		Quote:           options.take("STRING_DELIMITER").characters(""),
		SkipLines:       int(firstRow.integer(1) - 1),
		DatePattern:     pattern.text(""),
		UseTypeDefault:  options.take("USE_TYPE_DEFAULT").isOn(),
	}
	finishText(options, &f)
	options.finish("delimited text")
	return f
}

// finishText reads the options that all statements spell alike, and checks that the terminators can be told apart.
func finishText(options *set, f *schema.TextFormat) {
	f.NullValues = options.take("NULL_VALUES").Values
	f.UTF16 = strings.HasSuffix(options.take("ENCODING").choice("UTF8", "UTF16", "UTF-8", "UTF-16"), "16")
	options.take("PARSER_VERSION") // there is one parser
	field, quote := f.FieldTerminator, f.Quote
	switch {
	case field == "":
		panic(invalid(options.at, "the field terminator cannot be empty"))
	case !utf8.ValidString(field) || !utf8.ValidString(quote) || !utf8.ValidString(f.RowTerminator):
		panic(invalid(options.at, "a terminator or quote in hexadecimal must be the bytes of UTF-8 characters"))
	case strings.ContainsAny(quote, "\r\n") || f.RowTerminator == "" && strings.ContainsAny(field, "\r\n"):
		panic(invalid(options.at, "the field terminator and the quote cannot hold a line break"))
	case field == f.RowTerminator || quote != "" && (strings.Contains(field, quote) || strings.Contains(quote, field)),
		quote != "" && strings.Contains(f.RowTerminator, quote):
		panic(invalid(options.at, "the field terminator, the row terminator and the quote must differ"))
	}
}

// Table reads the options of an external table.
func Table(s *ast.CreateExternalTable) *schema.External {
	options := newSet(s, s.Options)
	e := &schema.External{
		Location: options.need("LOCATION").text(""), Exported: s.Table.Query != nil,
		DataSource: options.need("DATA_SOURCE").text(""), FileFormat: options.need("FILE_FORMAT").text(""),
		Rejects: rejectLimit(options), RejectsFolder: options.take("REJECTED_ROW_LOCATION").text(""),
	}
	if !e.Exported {
		e.AsOf = asOf(options)
	}
	options.finish("an external table")
	if i := slices.IndexFunc(s.Table.Columns, func(c ast.ColumnDefinition) bool { return c.Default != nil }); i >= 0 {
		panic(sqlerr.New(sqlerr.InvalidTableDefinition, "a column of an external table has no default").At(s.Table.Columns[i].Name.Offset()))
	}
	return e
}

func rejectLimit(options *set) schema.RejectLimit {
	value := options.take("REJECT_VALUE")
	if options.take("REJECT_TYPE").choice("VALUE", "PERCENTAGE") == "VALUE" {
		if sample := options.take("REJECT_SAMPLE_VALUE"); sample.given {
			panic(invalid(sample, "REJECT_SAMPLE_VALUE needs REJECT_TYPE = PERCENTAGE"))
		}
		return schema.RejectLimit{Value: float64(value.integer(0))}
	}
	share, err := strconv.ParseFloat(value.text("0"), 64)
	if err != nil || math.IsNaN(share) || share < 0 || share > 100 {
		panic(invalid(value, "REJECT_VALUE must be a percentage from 0 to 100"))
	}
	return schema.RejectLimit{Value: share, Sample: options.need("REJECT_SAMPLE_VALUE").integer(1)}
}

func asOf(options *set) schema.AsOf {
	version, timestamp := options.take("VERSION_AS_OF"), options.take("TIMESTAMP_AS_OF")
	found := schema.AsOf{Version: version.text(""), Timestamp: timestamp.text("")}
	switch {
	case version.given && timestamp.given:
		panic(invalid(timestamp, "VERSION_AS_OF and TIMESTAMP_AS_OF cannot both be given"))
	case (version.given || timestamp.given) && found == schema.AsOf{}:
		panic(invalid(options.at, "the version of a table cannot be empty"))
	}
	return found
}
