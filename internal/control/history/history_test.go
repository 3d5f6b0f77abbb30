package history

import (
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"mppd/internal/store/vfs"
)

type note struct{ text string }

func (n *note) Changes() uint64          { return uint64(len(n.text)) }
func (n *note) Save(int) ([]byte, error) { return []byte(n.text), nil }

func (n *note) Load(saved []byte) error {
	n.text = string(saved)
	return nil
}

func TestDamageIsLeftOutWithAWarning(t *testing.T) {
	folder := vfs.NewMemory()
	core, warnings := observer.New(zap.WarnLevel)
	open := func(n *note) *Keeper { return Keep(folder, zap.New(core), map[string]Part{"note": n}) }
	var written, read note
	keeper := open(&written)
	written.text = "remember this"
	keeper.Stop()
	open(&read).Stop()
	if read != written || warnings.Len() != 0 {
		t.Fatalf("read %q, with the warnings %v", read.text, warnings.All())
	}
	packed, err := vfs.ReadFile(folder, "note"+Suffix)
	if err != nil {
		t.Fatal(err)
	}
	for size := range len(packed) {
		if err := vfs.WriteFile(folder, "note"+Suffix, packed[:size]); err != nil {
			t.Fatal(err)
		}
		var partial note
		open(&partial).Stop()
		if partial.text != "" || len(warnings.TakeAll()) != 1 {
			t.Errorf("the first %d bytes give %q, or no warning", size, partial.text)
		}
	}
}
