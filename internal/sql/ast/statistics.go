package ast

// Sampling says how much of a table statistics read. The zero Sampling is the default.
type Sampling struct {
	Percent float64
	// Again repeats the sample that was last asked for.
	Again bool
}

// StatisticsPart is one result of DBCC SHOW_STATISTICS.
type StatisticsPart string

// The parts.
const (
	StatHeader    StatisticsPart = "STAT_HEADER"
	DensityVector StatisticsPart = "DENSITY_VECTOR"
	Histogram     StatisticsPart = "HISTOGRAM"
)

type (
	// CreateStatistics is CREATE STATISTICS.
	CreateStatistics struct {
		Start
		Name       Ident
		Table      Name
		Columns    []Ident
		Filter     Expr
		FilterText string
		Sampling   Sampling
	}
	// UpdateStatistics is UPDATE STATISTICS or ANALYZE. No Names means all.
	UpdateStatistics struct {
		Start
		Table    Name
		Names    []Ident
		Sampling Sampling
	}
	// DropStatistics is DROP STATISTICS. Each name is a table's, and one more part.
	DropStatistics struct {
		Start
		Names []Name
	}
	// ShowStatistics is DBCC SHOW_STATISTICS.
	ShowStatistics struct {
		Start
		Table Name
		Name  Ident
		Parts []StatisticsPart
	}
)
