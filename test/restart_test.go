package test

import (
	"strings"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/test/generate"
	"mppd/test/harness"
)

func TestRestartWithOtherNodes(t *testing.T) {
	t.Parallel()
	dir := vfs.Dir(t.TempDir())
	answers := map[string]string{}
	for i, nodes := range []int{2, 5, 1} {
		server := harness.StartIn(t, dir, control.Config{Nodes: nodes})
		c, g := server.Connect(t), generate.New(7, false)
		for _, statement := range g.Schema(storages...) {
			if i == 0 {
				c.Run(statement)
			}
		}
		for range 40 {
			query := g.Query()
			got := strings.Join(canonical(c.Run(query)), "\n")
			if i > 0 && got != answers[query] {
				t.Fatalf("with %d nodes, %s gives another answer", nodes, query)
			}
			answers[query] = got
		}
		server.Stop()
	}
	if _, err := control.Open(dir, control.Config{Nodes: 1, Distributions: 60, Memory: 1 << 30, Log: zap.NewNop()}); err == nil {
		t.Error("the number of distributions was changed")
	}
}
