package fileoptions

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Load is the options of COPY INTO or OPENROWSET. What is not given is zero.
type Load struct {
	Format      schema.FileFormat
	NamedFormat ast.Ident // stands in for Format
	DataSource  ast.Ident
	Credential  *schema.Credential
	AsOf        schema.AsOf

	MaxErrors       int64
	ErrorFile       string
	ErrorCredential *schema.Credential

	IdentityInsert, AutoCreate bool
}

// CopyInto reads the options of COPY INTO.
func CopyInto(s *ast.CopyInto) Load {
	options := newSet(s, s.Options)
	named, fileType, maxErrors := options.take("FILE_FORMAT"), options.take("FILE_TYPE"), options.take("MAXERRORS")
	l := load(options, fileType)
	l.NamedFormat, l.MaxErrors = named.name(), maxErrors.integer(0)
	l.ErrorFile, l.ErrorCredential = options.take("ERRORFILE").text(""), optionalCredential(options.take("ERRORFILE_CREDENTIAL"))
	l.IdentityInsert, l.AutoCreate = options.take("IDENTITY_INSERT").isOn(), options.take("AUTO_CREATE_TABLE").isOn()
	switch {
	case named.given && fileType.given:
		panic(invalid(named, "FILE_FORMAT and FILE_TYPE cannot both be given"))
	case l.AutoCreate && (s.Columns != nil || maxErrors.given):
		panic(invalid(s, "AUTO_CREATE_TABLE takes neither a column list nor MAXERRORS"))
	case named.given:
		options.finish("COPY INTO with a FILE_FORMAT")
		return l
	}
	l.readText(options)
	options.finish("COPY INTO from " + fileType.choice(fileTypes...))
	return l
}

// OpenRowset reads the options of OPENROWSET.
func OpenRowset(s *ast.OpenRowset) Load {
	options := newSet(s, s.Options)
	format := options.need("FORMAT")
	l := load(options, format)
	l.MaxErrors = options.take("MAXERRORS").integer(0)
	l.readText(options)
	options.finish("OPENROWSET from " + format.choice(fileTypes...))
	return l
}

var (
	fileTypes    = []string{"CSV", "PARQUET", "ORC", "DELTA", "ICEBERG"}
	compressions = map[string]schema.Codec{"NONE": schema.Uncompressed, "GZIP": schema.Gzip, "Snappy": schema.Snappy, "DefaultCodec": schema.Zlib}
)

func load(options *set, fileType option) Load {
	l := Load{DataSource: options.take("DATA_SOURCE").name(), Credential: optionalCredential(options.take("CREDENTIAL")), AsOf: asOf(options)}
	l.Format.Type = schema.FileType(fileType.choice(fileTypes...))
	if l.Format.Type == "CSV" {
		l.Format.Type = schema.DelimitedText
	}
	if o := options.take("COMPRESSION"); o.given {
		l.Format.Codec = compressions[o.choice("NONE", "GZIP", "Snappy", "DefaultCodec")]
	}
	return l
}

func optionalCredential(o option) *schema.Credential {
	if !o.given {
		return nil
	}
	return credential(o.nested())
}

func (l *Load) readText(options *set) {
	if l.Format.Type != schema.DelimitedText {
		return
	}
	separator, header := options.take("FIELDTERMINATOR"), options.take("HEADER_ROW")
	f := schema.TextFormat{
		FieldTerminator: separator.characters(","),
		Quote:           options.take("FIELDQUOTE").characters(`"`),
		SkipLines:       int(options.take("FIRSTROW").integer(1) - 1),
	}
	// Scripts say \r\n of files from any system. Only in hexadecimal does it mean just itself.
	rowTerminator := options.take("ROWTERMINATOR")
	f.RowTerminator = rowTerminator.characters("")
	f.OrLF = escapes.Replace(rowTerminator.text("")) == "\r\n"
	if o := options.take("DATEFORMAT"); o.given {
		f.DateOrder = o.choice("mdy", "dmy", "ymd", "ydm", "myd", "dym")
	}
	f.Detect = schema.Detection{Separator: !separator.given, DateOrder: f.DateOrder == ""}
	if header.isOn() {
		f.Detect.Header, f.SkipLines = schema.HeaderPresent, max(f.SkipLines, 1)
	} else if header.given {
		f.Detect.Header = schema.HeaderAbsent
	}
	finishText(options, &f)
	l.Format.Text = f
}
