package compute

import (
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// Rewrite is a copying of the live rows of some segments into new ones.
type Rewrite struct {
	// From and To have the same columns. They may be two tables, or one with two designs.
	From, To *schema.Table
	Origin   segment.Origin
	Merges   []Merge
}

// Merge is the segments of one partition of one distribution whose rows are to go together.
type Merge struct {
	Distribution int
	Parts        []manifest.Part
}
