package fileoptions

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// BulkInsert reads the options of BULK INSERT. Unless it keeps NULLs, an empty field stands for its column's default.
func BulkInsert(s *ast.CopyInto) (l Load, keepsNulls bool) {
	options := newSet(s, s.Options)
	for _, name := range []string{"FORMATFILE", "FORMATFILE_DATA_SOURCE", "ERRORFILE_DATA_SOURCE", "LASTROW"} {
		if o := options.take(name); o.given {
			panic(sqlerr.Unsupported("the option %s of BULK INSERT", name).At(o.Offset()))
		}
	}
	// Text that is not UTF-8 is rejected, so the pages that mean "the usual one" can do no harm.
	options.take("CODEPAGE").choice("65001", "RAW", "ACP", "OEM", "1252")
	isWide := options.take("DATAFILETYPE").choice("char", "widechar") == "widechar"
	if format := options.take("FORMAT"); format.given {
		format.choice("CSV")
	} else {
		options.assume("FIELDTERMINATOR", `\t`)
		options.assume("FIELDQUOTE", "")
	}
	l = Load{
		Format: schema.FileFormat{Type: schema.DelimitedText}, DataSource: options.take("DATA_SOURCE").name(),
		MaxErrors: options.take("MAXERRORS").integer(0), ErrorFile: options.take("ERRORFILE").text(""),
		IdentityInsert: options.take("KEEPIDENTITY").isOn(),
	}
	keepsNulls = options.take("KEEPNULLS").isOn()
	l.readText(options)
	l.Format.Text.Detect.DateOrder = false // as in SQL Server, only the session gives it
	l.Format.Text.UTF16 = l.Format.Text.UTF16 || isWide
	options.finish("BULK INSERT")
	return l, keepsNulls
}

// assume gives an option a value, unless it has one.
func (s *set) assume(name, value string) {
	if !slices.ContainsFunc(s.options, func(o ast.FileOption) bool { return o.Name == name }) {
		s.options = append(s.options, ast.FileOption{Pos: ast.Pos(s.at.Offset()), Name: name, Values: []string{value}})
	}
}
