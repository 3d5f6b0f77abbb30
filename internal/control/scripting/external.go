package scripting

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"mppd/internal/sql/schema"
)

// location leaves out what follows a question mark, where a signature may have been pasted.
func location(address string) string {
	path, _, _ := strings.Cut(address, "?")
	return Literal(path)
}

func (d *database) externals() {
	var credentials, others Script
	const ifMissing = "IF NOT EXISTS (SELECT * FROM sys.%s WHERE name = %s)\n    CREATE %s %s WITH %s"
	for _, entry := range d.Externals() {
		switch k, source, f := entry.Credential, entry.DataSource, entry.FileFormat; {
		case k != nil:
			credentials.Add(ifMissing, "database_scoped_credentials", Literal(k.Name), "DATABASE SCOPED CREDENTIAL", Quote(k.Name), "IDENTITY = "+Literal(k.Identity))
			d.warn(Shared, "", "The credential %q has no secret here. Give it one with ALTER DATABASE SCOPED CREDENTIAL.", k.Name)
		case source != nil:
			others.Add(ifMissing, "external_data_sources", Literal(source.Name), "EXTERNAL DATA SOURCE", Quote(source.Name), sourceOptions(source))
		default:
			others.Add(ifMissing, "external_file_formats", Literal(f.Name), "EXTERNAL FILE FORMAT", Quote(f.Name), formatOptions(f))
		}
	}
	d.add(Shared, "", credentials.String()+others.String())
}

func sourceOptions(source *schema.DataSource) *options {
	o := &options{"LOCATION = " + location(source.Location)}
	if source.Hadoop {
		o.add("TYPE = HADOOP")
	}
	if source.Credential != "" {
		o.add("CREDENTIAL = %s", Quote(source.Credential))
	}
	o.addText("ENDPOINT", source.Endpoint)
	o.addText("REGION", source.Region)
	return o
}

func formatOptions(f *schema.FileFormat) *options {
	o := &options{"FORMAT_TYPE = " + string(f.Type)}
	o.addText("SERDE_METHOD", f.SerDe)
	if f.Type == schema.DelimitedText {
		o.add("FORMAT_OPTIONS %s", textOptions(f.Text))
	}
	o.addText("DATA_COMPRESSION", string(f.Codec))
	return o
}

func textOptions(f schema.TextFormat) *options {
	o := &options{}
	o.addText("FIELD_TERMINATOR", characters(f.FieldTerminator))
	o.addText("STRING_DELIMITER", characters(f.Quote))
	o.addText("DATE_FORMAT", f.DatePattern)
	if f.SkipLines > 0 {
		o.add("FIRST_ROW = %d", f.SkipLines+1)
	}
	if f.UseTypeDefault {
		o.add("USE_TYPE_DEFAULT = TRUE")
	}
	if f.UTF16 {
		o.add("ENCODING = 'UTF16'")
	}
	if f.NullValues != nil {
		o.add("NULL_VALUES = %s", list(f.NullValues, Literal))
	}
	return o
}

// characters gives a terminator in hexadecimal if it would not read back as it is.
func characters(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) || strings.ContainsAny(text, `\0`) {
		return fmt.Sprintf("0x%X", text)
	}
	return text
}

func externalOptions(e *schema.External) string {
	text := fmt.Sprintf("LOCATION = %s, DATA_SOURCE = %s, FILE_FORMAT = %s", location(e.Location), Quote(e.DataSource), Quote(e.FileFormat))
	limit := strconv.FormatFloat(e.Rejects.Value, 'f', -1, 64)
	switch {
	case e.Rejects.Sample != 0:
		text += fmt.Sprintf(",\n      REJECT_TYPE = PERCENTAGE, REJECT_VALUE = %s, REJECT_SAMPLE_VALUE = %d", limit, e.Rejects.Sample)
	case e.Rejects.Value != 0:
		text += ",\n      REJECT_TYPE = VALUE, REJECT_VALUE = " + limit
	}
	if e.AsOf.Version != "" {
		text += ", VERSION_AS_OF = " + Literal(e.AsOf.Version)
	} else if e.AsOf.Timestamp != "" {
		text += ", TIMESTAMP_AS_OF = " + Literal(e.AsOf.Timestamp)
	}
	if e.RejectsFolder != "" {
		text += ",\n      REJECTED_ROW_LOCATION = " + location(e.RejectsFolder)
	}
	return text
}
