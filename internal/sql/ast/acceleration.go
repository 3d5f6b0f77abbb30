package ast

type (
	// CreateMaterialized is CREATE MATERIALIZED VIEW.
	CreateMaterialized struct {
		CreateView
		Options     TableOptions // only the distribution
		IfNotExists bool
	}
	// AlterMaterialized is ALTER MATERIALIZED VIEW with REBUILD or DISABLE.
	AlterMaterialized struct {
		Start
		Name    Name
		Disable bool
		// OnlyIfDisabled marks REFRESH, which has nothing to do for a view that is being kept current.
		OnlyIfDisabled bool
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
