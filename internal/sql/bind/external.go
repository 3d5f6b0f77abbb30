package bind

import (
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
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
	FileColumns(files *plan.Files) ([]plan.FileColumn, error)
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
		Columns: inOrder(table.Columns), Match: plan.AllFields, MayBeNone: true, Rejects: e.Rejects, AsOf: e.AsOf,
	}
	checkAsOf(files, use)
	if files.Format.Type.IsTable() {
		files.Match = plan.NamedFields
	}
	if e.RejectsFolder != "" {
		files.RejectsTo = source.Join(e.RejectsFolder)
	}
	if e.Exported {
		files.Format.Text.DatePattern = ""
	}
	return files
}

func checkAsOf(files *plan.Files, at ast.Node) {
	if files.AsOf != (schema.AsOf{}) && !files.Format.Type.IsTable() {
		panic(ast.ErrorAt(at, sqlerr.InvalidParameter, "only Delta and Iceberg tables have earlier versions"))
	}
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
	files := &plan.Files{Format: options.Format, AsOf: options.AsOf, Rejects: schema.RejectLimit{Value: float64(options.MaxErrors)}}
	if name := options.NamedFormat; name.Text != "" {
		files.Format = *b.external(ast.FileFormatObject, name.Text, name).FileFormat
	}
	checkAsOf(files, at)
	if files.Format.Type.IsTable() && len(from) > 1 {
		panic(ast.ErrorAt(at, sqlerr.InvalidParameter, "a Delta or Iceberg table has one location"))
	}
	for _, path := range from {
		l := plan.Location{URL: path}
		if name := options.DataSource; name.Text != "" {
			source := b.DataSource(name.Text, name)
			l, files.Source = source.Join(path), source.URL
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
func (b *Binder) FileColumns(files *plan.Files, at ast.Node) []plan.FileColumn {
	found, err := b.Catalog.FileColumns(files)
	ast.Must(at, err)
	table := &schema.Table{}
	for i, c := range found {
		if c.Type.IsText() {
			c.Type.Collation, c.Type.National = b.TextType().Collation, true
		}
		AddColumn(table, c.Column, at)
		found[i].Column = table.Columns[i]
	}
	return found
}

func (b *Binder) openRowset(k *Block, s *ast.OpenRowset) {
	files := b.LoadedFiles(s.From, fileoptions.OpenRowset(s), s)
	files.Match = plan.NamedFields
	if s.Columns == nil {
		files.Columns, files.Format.Text.Detect.Types = b.FileColumns(files, s), true
	}
	table := &schema.Table{}
	for i, c := range s.Columns {
		AddColumn(table, b.Column(c.ColumnDefinition), c.Name)
		files.Columns = append(files.Columns, ListedColumn(table.Columns[i], c, i))
		if c.Field > 0 {
			files.Match = plan.ListedFields
		}
	}
	if files.Format.Type == schema.DelimitedText && files.Match == plan.NamedFields {
		files.Match = plan.LeadingFields
	}
	r := b.ReadFiles(files)
	k.Node, k.Columns = r.Node, Show(r.Fields, "", "", s.Alias)
	k.Columns[0].rowset, _ = r.Node.(*plan.Scan)
}

// pathCall binds filename() and filepath() as columns of the scan of an OPENROWSET. It returns nil for any other call.
func (b *Binder) pathCall(k *Block, name string, call *ast.Call) *expr.Expr {
	if name != "FILENAME" && name != "FILEPATH" || len(call.Name) > 2 {
		return nil
	}
	scan := k.rowset(call.Name)
	if scan == nil {
		return nil
	}
	part, files := pathPart(name, call, scan.Files), scan.Files
	i := slices.IndexFunc(files.Columns, func(c plan.FileColumn) bool { return c.Path != nil && *c.Path == part })
	if i < 0 {
		column := schema.Column{ID: scan.Table.NextColumnID(), Name: strings.ToLower(name) + "()", Type: b.TextType()}
		column.Type.National, column.Type.Strength = true, types.Implicit
		i, files.Columns = len(files.Columns), append(files.Columns, plan.FileColumn{Column: column, Path: &part})
		scan.Table.Columns, scan.Columns = append(scan.Table.Columns, column), append(scan.Columns, b.Maker.New(column.Name, column.Type))
	}
	return b.ref(scan.Columns[i], call)
}

// rowset finds the OPENROWSET that the name of a function is qualified by, or else the only one.
func (k *Block) rowset(function ast.Name) (found *plan.Scan) {
	for alias := function[:len(function)-1]; k != nil && found == nil; k = k.outer {
		for _, v := range k.Columns {
			if v.rowset == nil || len(alias) > 0 && !v.isIn(alias) {
				continue
			}
			if found != nil {
				panic(ast.ErrorAt(function, sqlerr.AmbiguousColumn, "%s() is ambiguous", function).Hint("Put the alias of its OPENROWSET before it."))
			}
			found = v.rowset
		}
	}
	return found
}

func pathPart(name string, call *ast.Call, files *plan.Files) plan.PathPart {
	switch {
	case call.Star || call.Distinct || call.Over != nil || call.Filter != nil || call.OrderBy != nil:
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s is not an aggregate", name))
	case len(call.Args) > 1 || name == "FILENAME" && len(call.Args) > 0:
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "%s has too many arguments", name))
	case name == "FILENAME":
		return plan.PathPart{Kind: plan.FileName}
	case len(call.Args) == 0:
		return plan.PathPart{Kind: plan.WholePath}
	}
	wildcard := 0
	if literal, ok := call.Args[0].(*ast.Literal); ok {
		wildcard, _ = strconv.Atoi(literal.Text) // zero is refused
	}
	if wildcard < 1 || slices.ContainsFunc(files.Locations, func(l plan.Location) bool { return wildcard >= len(plan.SplitAtWildcards(l.URL)) }) {
		panic(ast.ErrorAt(call.Args[0], sqlerr.InvalidParameter, "FILEPATH takes the number of a * in the location, counted from 1"))
	}
	return plan.PathPart{Kind: plan.WildcardMatch, Wildcard: wildcard}
}

// ListedColumn pairs a column with the field that its entry in a list numbers, or else with the one at its place.
func ListedColumn(column schema.Column, entry ast.FileColumn, place int) plan.FileColumn {
	if entry.Field > 0 {
		return plan.FileColumn{Column: column, Field: entry.Field - 1, IsNumbered: true}
	}
	return plan.FileColumn{Column: column, Field: place}
}

// GuessedCopyRows is the estimate for rows that come from outside.
const GuessedCopyRows = 1e6
