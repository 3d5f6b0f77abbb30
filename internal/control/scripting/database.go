package scripting

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

// Kind says what a Part is for.
type Kind string

// The kinds. The parts that all schemas may need are Shared.
const (
	Shared     Kind = "SHARED"
	OfDatabase Kind = "DATABASE"
	OfSchema   Kind = "SCHEMA"
	Rows       Kind = "ROWS"
)

// A Part is one batch of a database's script.
type Part struct {
	Kind Kind
	// Schema is set for the kinds OfSchema and Rows.
	Schema  string
	Dialect dialect.Dialect
	Text    string
	// Warning says what the script could not keep.
	Warning string
	// For Rows, Export writes the Parquet that Text loads from File, in the folder $(rows). It must run in a transaction that is rolled back.
	Export, File string
}

// Positions says how far a sequence has got, as catalog.Counters does.
type Positions func(*schema.Sequence) (value int64, isTaken bool)

// A database collects the parts of its script.
type database struct {
	catalog.Catalog
	parts    []Part
	position Positions
	// leftOut has the objects that cannot be created.
	leftOut map[schema.ID]bool
}

// Database returns the script that makes a database's objects in an empty one, in order. It has no secret, ID or
// time of creation, so that a database made from it has the same script. The actor must be able to see everything.
func Database(c catalog.Catalog, position Positions) []Part {
	d := &database{Catalog: c, position: position, leftOut: map[schema.ID]bool{}}
	d.options()
	d.add(OfDatabase, "", Properties(c, &schema.Entry{Database: c.Of}))
	d.principals()
	for _, entry := range c.Schemas() {
		if name := entry.Schema.Name; !slices.Contains(catalog.SearchPath, name) && !catalog.IsSystemSchema(name) {
			d.add(OfSchema, name, "CREATE SCHEMA "+Quote(name)+";\n")
		}
		d.add(OfSchema, entry.Schema.Name, Properties(c, entry))
	}
	d.externals()
	d.relations()
	d.policies()
	d.permissions()
	d.workload()
	d.schedules()
	return d.parts
}

func (d *database) add(kind Kind, in, text string) {
	if text != "" {
		d.parts = append(d.parts, Part{Kind: kind, Schema: in, Dialect: dialect.Synapse, Text: text})
	}
}

func (d *database) warn(kind Kind, in, format string, args ...any) {
	d.parts = append(d.parts, Part{Kind: kind, Schema: in, Dialect: dialect.Synapse, Warning: fmt.Sprintf(format, args...)})
}

func (d *database) options() {
	var check, s Script
	collation := d.Of.Collation.String()
	check.Add("IF CAST(DATABASEPROPERTYEX(DB_NAME(), 'Collation') AS nvarchar(128)) <> %s\n    THROW 50000, %s, 1",
		Literal(collation), Literal("Load this script into a database that was created with COLLATE "+collation+"."))
	d.add(Shared, "", check.String())
	if d.Of.NoAutoStatistics {
		s.Add("ALTER DATABASE CURRENT SET AUTO_CREATE_STATISTICS OFF")
	}
	if d.Of.CachesResults {
		s.Add("ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON")
	}
	if d.Of.Objective != "" {
		s.Add("ALTER DATABASE CURRENT MODIFY (SERVICE_OBJECTIVE = %s)", Literal(d.Of.Objective))
	}
	if d.Of.MaxBytes != 0 {
		s.Add("ALTER DATABASE CURRENT MODIFY (MAXSIZE = %d GB)", d.Of.MaxBytes>>30)
	}
	d.add(OfDatabase, "", s.String())
}

// options is the list of a WITH clause.
type options []string

func (o *options) add(format string, args ...any) { *o = append(*o, fmt.Sprintf(format, args...)) }

// addText adds an option whose value is a string, unless that is empty.
func (o *options) addText(name, value string) {
	if value != "" {
		o.add("%s = %s", name, Literal(value))
	}
}

func (o *options) String() string { return "(" + strings.Join(*o, ", ") + ")" }

func (d *database) workload() {
	w := d.Workload()
	if w == nil {
		return
	}
	var s Script
	percent := func(p schema.Percent) float64 { return float64(p) / 100 }
	for _, g := range w.Groups {
		o := &options{}
		o.add("MIN_PERCENTAGE_RESOURCE = %g, CAP_PERCENTAGE_RESOURCE = %g", percent(g.Min), percent(g.Cap))
		o.add("REQUEST_MIN_RESOURCE_GRANT_PERCENT = %g", percent(g.MinGrant))
		if g.MaxGrant != 0 {
			o.add("REQUEST_MAX_RESOURCE_GRANT_PERCENT = %g", percent(g.MaxGrant))
		}
		o.addImportance(g.Importance)
		if g.TimeoutSeconds != 0 {
			o.add("QUERY_EXECUTION_TIMEOUT_SEC = %d", g.TimeoutSeconds)
		}
		s.Add("CREATE WORKLOAD GROUP %s\nWITH %s", Quote(g.Name), o)
	}
	for _, k := range w.Classifiers {
		o := &options{}
		o.addText("WORKLOAD_GROUP", k.Group)
		o.addText("MEMBERNAME", k.Member)
		o.addText("WLM_LABEL", k.Label)
		o.addText("WLM_CONTEXT", k.Context)
		o.addText("START_TIME", k.Start)
		o.addText("END_TIME", k.End)
		o.addImportance(k.Importance)
		s.Add("CREATE WORKLOAD CLASSIFIER %s\nWITH %s", Quote(k.Name), o)
	}
	d.add(OfDatabase, "", s.String())
}

func (o *options) addImportance(i schema.Importance) {
	if i != 0 {
		o.add("IMPORTANCE = %s", strings.ToUpper(i.String()))
	}
}

func (d *database) schedules() {
	var s Script
	for _, entry := range d.Schedules() {
		x := entry.Schedule
		if x.Backup != nil {
			d.warn(OfDatabase, "", "The schedule %q is left out, so that a copy does not write to this warehouse's backups.", x.Name)
			continue
		}
		s.Add("CREATE SCHEDULE %s FOR RESTORE POINT EVERY %s AT '%s' KEEP %s", Quote(x.Name), duration(x.Every), timeOfDay(x), duration(x.Keep))
		if x.Disabled {
			s.Add("ALTER SCHEDULE %s DISABLE", Quote(x.Name))
		}
	}
	d.add(OfDatabase, "", s.String())
}

// timeOfDay returns the earliest minute that is in step with a schedule on every day, so that it does not depend on when that was created.
func timeOfDay(x *schema.Schedule) string {
	period := 24 * time.Hour
	for rest := x.Every; rest != 0; {
		period, rest = rest, period%rest
	}
	period = max(period, time.Minute)
	return time.Time{}.Add(x.First.Sub(x.First.Truncate(period))).Format("15:04")
}

func duration(d time.Duration) string {
	switch day := 24 * time.Hour; {
	case d%day == 0:
		return fmt.Sprintf("%d DAYS", d/day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%d HOURS", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%d MINUTES", d/time.Minute)
	}
	return fmt.Sprintf("%d SECONDS", d/time.Second)
}
