package bind

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/fileoptions"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Externals is what the binder needs to know of files.
type Externals interface {
	// External finds a credential, a data source or a file format.
	External(kind ast.ObjectKind, name string) (*schema.Entry, error)
	// Credential finds one, and opens its secret.
	Credential(name string) (*schema.Credential, error)
	// FileColumns reads the names and types of the columns from some files.
	FileColumns(files *plan.Files) ([]schema.Column, error)
}

func (b *Binder) external(kind ast.ObjectKind, name string, use ast.Node) *schema.Entry {
	entry, err := b.Catalog.External(kind, name)
	ast.Must(use, err)
	return entry
}

// DataSource returns the location of one, with its credential.
func (b *Binder) DataSource(name string, use ast.Node) plan.Location {
	source := b.external(ast.DataSourceObject, name, use).DataSource
	l := plan.Location{URL: source.Location, Endpoint: source.Endpoint, Region: source.Region}
	if source.Credential != "" {
		credential, err := b.Catalog.Credential(source.Credential)
		ast.Must(use, err)
		l = withCredential(l, credential)
	}
	return l
}

func withCredential(l plan.Location, c *schema.Credential) plan.Location {
	if c != nil {
		l.Identity, l.Secret = c.Identity, c.Secret
	}
	return l
}

// TableFiles returns the files of an external table.
func (b *Binder) TableFiles(table *schema.Table, use ast.Node) *plan.Files {
	e := table.External
	source := b.DataSource(e.DataSource, use)
	files := &plan.Files{
		Locations: []plan.Location{source.Join(e.Location)}, Format: *b.external(ast.FileFormatObject, e.FileFormat, use).FileFormat,
		Columns: inOrder(table.Columns), Match: plan.AllFields, MayBeNone: true, Rejects: e.Rejects,
	}
	if e.RejectsFolder != "" {
		files.RejectsTo = source.Join(e.RejectsFolder)
	}
	if e.Exported {
		files.Format.Text.DatePattern = ""
	}
	return files
}

func inOrder(columns []schema.Column) (list []plan.FileColumn) {
	for i, c := range columns {
		list = append(list, plan.FileColumn{Column: c, Field: i})
	}
	return list
}

// ReadFiles returns the rows of some files.
func (b *Binder) ReadFiles(files *plan.Files) Relation {
	table := &schema.Table{}
	for _, c := range files.Columns {
		c.ID = schema.ColumnID(len(table.Columns) + 1)
		table.Columns = append(table.Columns, c.Column)
	}
	r, scan := b.Scan(table)
	scan.Files = files
	return r
}

// LoadedFiles returns the files that COPY INTO or OPENROWSET names, with no columns yet.
func (b *Binder) LoadedFiles(from []string, options fileoptions.Load, at ast.Node) *plan.Files {
	ast.Must(at, b.Catalog.RequireOnDatabase(schema.BulkOperations))
	if name := options.DataSource; name.Text != "" { // which lends its credential, as it does to an external table
		ast.Must(name, b.Catalog.RequireOnDatabase(schema.AlterAnySource))
	}
	files := &plan.Files{Format: options.Format, Rejects: schema.RejectLimit{Value: float64(options.MaxErrors)}}
	if name := options.NamedFormat; name.Text != "" {
		files.Format = *b.external(ast.FileFormatObject, name.Text, name).FileFormat
	}
	for _, path := range from {
		l := plan.Location{URL: path}
		if name := options.DataSource; name.Text != "" {
			l = b.DataSource(name.Text, name).Join(path)
		} else {
			checkNeedsNoSource(path, at)
		}
		files.Locations = append(files.Locations, withCredential(l, options.Credential))
	}
	if to := options.ErrorFile; to != "" {
		checkNeedsNoSource(to, at)
		files.RejectsTo = withCredential(files.Locations[0], options.ErrorCredential)
		files.RejectsTo.URL, files.RejectsBeside = to, !strings.Contains(to, "://")
		if !files.RejectsBeside {
			files.RejectsTo.Endpoint, files.RejectsTo.Region = "", ""
		}
	}
	return files
}

// checkNeedsNoSource keeps the naming of servers to those who may create a data source.
func checkNeedsNoSource(url string, at ast.Node) {
	if strings.HasPrefix(strings.ToLower(url), "hdfs://") {
		panic(ast.ErrorAt(at, sqlerr.InvalidParameter, "an HDFS location needs a data source").Hint("Create one, and name it with DATA_SOURCE."))
	}
}

// FileColumns returns the columns that some files say they have.
func (b *Binder) FileColumns(files *plan.Files, at ast.Node) []schema.Column {
	found, err := b.Catalog.FileColumns(files)
	ast.Must(at, err)
	table := &schema.Table{}
	for _, c := range found {
		if c.Type.IsText() {
			c.Type.Collation, c.Type.National = b.TextType().Collation, true
		}
		AddColumn(table, c, at)
	}
	return table.Columns
}

func (b *Binder) openRowset(s *ast.OpenRowset) Relation {
	files := b.LoadedFiles(s.From, fileoptions.OpenRowset(s), s)
	files.Match = plan.NamedFields
	if s.Columns == nil {
		files.Columns = inOrder(b.FileColumns(files, s))
	}
	table := &schema.Table{}
	for i, c := range s.Columns {
		AddColumn(table, b.Column(c.ColumnDefinition), c.Name)
		files.Columns = append(files.Columns, plan.FileColumn{Column: table.Columns[i], Field: FieldOf(c, i)})
		if c.Field > 0 {
			files.Match = plan.ListedFields
		}
	}
	if files.Format.Type == schema.DelimitedText && files.Match == plan.NamedFields {
		files.Match = plan.LeadingFields
	}
	return b.ReadFiles(files)
}

// FieldOf returns the field, from zero, for the column at a place in a list.
func FieldOf(c ast.FileColumn, place int) int {
	if c.Field > 0 {
		return c.Field - 1
	}
	return place
}

// GuessedCopyRows is the estimate for rows that come from outside.
const GuessedCopyRows = 1e6
