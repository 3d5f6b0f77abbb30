// Package filetest puts files where the readers of external data may reach them.
package filetest

import (
	"os"
	"path/filepath"
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/external/filescan"
	"mppd/internal/external/location"
	"mppd/internal/store/cache"
)

// Reader writes some files, by their paths, in a new folder, and returns a reader that has it as its only root.
func Reader(t testing.TB, contents map[string]string) (_ *filescan.Reader, root string) {
	t.Helper()
	root = t.TempDir()
	for name, text := range contents {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const budget = 1 << 30
	pool := memory.NewPool(budget)
	return &filescan.Reader{Places: &location.Places{Roots: []string{root}}, Cache: cache.New(nil, pool, budget), Memory: pool}, root
}
