package ast

type (
	// CreateMaterialized is CREATE MATERIALIZED VIEW.
	CreateMaterialized struct {
		CreateView
		Options TableOptions // only the distribution
	}
	// AlterMaterialized is ALTER MATERIALIZED VIEW with REBUILD or DISABLE.
	AlterMaterialized struct {
		Start
		Name    Name
		Disable bool
	}
	// ShowViewOverhead is DBCC PDW_SHOWMATERIALIZEDVIEWOVERHEAD.
	ShowViewOverhead struct {
		Start
		Name Name
	}
	// DropResultCache is DBCC DROPRESULTSETCACHE.
	DropResultCache struct{ Start }
	// ShowResultCache is DBCC SHOWRESULTCACHESPACEUSED.
	ShowResultCache struct{ Start }
)
