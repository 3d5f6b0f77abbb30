package catalog

import (
	"maps"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
)

func TestDiscardKeepsTheMoverOut(t *testing.T) {
	s, err := store.Open(vfs.Dir(t.TempDir()), store.Options{Distributions: 1, Budget: 1 << 26, Memory: memory.NewPool(1 << 26), Log: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	table, wasClaimed := &schema.Table{Object: schema.Object{ID: s.NewID(), Name: "#t"}}, false
	s.OnCommit = func(*manifest.Snapshot, []manifest.Change) { wasClaimed = s.Mergeable(table.ID) == nil }
	if err := Discard(s, maps.All(map[string]*schema.Entry{"t": {Table: table}})); err != nil || !wasClaimed {
		t.Errorf("the table was claimed: %v; the error is %v", wasClaimed, err)
	}
}
