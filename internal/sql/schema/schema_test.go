package schema_test

import (
	"cmp"
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/test/model"
	"mppd/test/plantest"
)

func TestABoundaryBelongsToTheSideThatTheRangeNames(t *testing.T) {
	p := schema.Partitioning{Boundaries: []schema.Boundary{schema.BoundaryAt(types.IntValue(10)), schema.BoundaryAt(types.IntValue(20))}}
	for value, want := range map[int64]struct{ left, right int }{model.Null: {0, 0}, 9: {0, 0}, 10: {0, 1}, 11: {1, 1}, 20: {1, 2}, 21: {2, 2}} {
		cell := keys.CellOf(model.Value(value))
		for right, partition := range map[bool]int{false: want.left, true: want.right} {
			p.Right = right
			if got := p.Of(cell, types.BigInt); got != partition {
				t.Errorf("with Right %t, %d is in partition %d, want %d", right, value, got, partition)
			}
			for _, values := range []keys.Interval{keys.Point(cell), p.Values(partition)} {
				if first, last := p.Span(values, types.BigInt); first != partition || last != partition {
					t.Errorf("with Right %t, %v spans partitions %d to %d, want only %d", right, values, first, last, partition)
				}
			}
		}
	}
}

func sampleTable(t *testing.T) *schema.Table {
	c := plantest.Catalog(t, dialect.Mixed, `t (id int IDENTITY(5, -2) CONSTRAINT pk PRIMARY KEY CLUSTERED, bytes varbinary(4),
		name nvarchar(9) COLLATE Latin1_General_100_BIN2 DEFAULT N'é' CHECK (name <> ''), price decimal(38, 2))
		WITH (DISTRIBUTION = HASH(price), PARTITION (bytes RANGE RIGHT FOR VALUES (0x80, 0xFF00)))`)
	entry, err := c.Relation(ast.Name{{Text: "t"}})
	if err != nil {
		t.Fatal(err)
	}
	return entry.Table
}

func TestATableSurvivesJSON(t *testing.T) {
	table := sampleTable(t)
	text, err := json.Marshal(table)
	var got *schema.Table
	if err := cmp.Or(err, json.Unmarshal(text, &got)); err != nil || !reflect.DeepEqual(got, table) {
		t.Errorf("%+v came back as %+v (%v)", table, got, err)
	}
}

func TestDroppingAClusteredKeyFreesItsColumnAndLeavesAHeap(t *testing.T) {
	table := sampleTable(t)
	changed := *table
	id := table.Columns[table.Find("ID")].ID
	if !changed.DropConstraint("PK") || changed.Storage.Kind != schema.Heap || changed.KeyUse(id) != "" {
		t.Errorf("the design is now %+v", changed.Design)
	}
	if use := table.KeyUse(id); use != `constraint "pk"` {
		t.Errorf("in the original, the column is used by %q", use)
	}
}

func TestTheIDOfADroppedColumnIsNotUsedAgain(t *testing.T) {
	table := schema.Table{Columns: []schema.Column{{ID: 3}, {ID: 1}}, LastDropped: 4}
	if got := table.NextColumnID(); got != 5 {
		t.Errorf("got %d", got)
	}
}

func TestTheSequenceOfAFallingIdentity(t *testing.T) {
	if s := sampleTable(t).IdentitySequence(); s.QuotedName() != "dbo.t_id_seq" || s.Min != math.MinInt32 || s.Max != 5 {
		t.Errorf("%s runs from %d down to %d", s.QuotedName(), s.Max, s.Min)
	}
}

func TestEveryKindOfRelationIsRenamedInACopy(t *testing.T) {
	old, want := schema.Object{ID: 7, Schema: "a", Name: "x"}, schema.Object{ID: 7, Schema: "b", Name: "y"}
	for kind, entry := range map[string]*schema.Entry{
		"table":    {Table: &schema.Table{Object: old}},
		"view":     {View: &schema.View{Object: old}},
		"sequence": {Sequence: &schema.Sequence{Object: old}},
		"routine":  {Routine: &schema.Routine{Object: old}},
	} {
		if got := entry.Renamed("b", "y").Relation(); got != want || entry.Relation() != old {
			t.Errorf("the %s is now %+v, and the original %+v", kind, got, entry.Relation())
		}
	}
}
