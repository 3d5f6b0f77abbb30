package secrets

import (
	"bytes"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/vfs"
)

func TestOnlyTheSameKeyOpens(t *testing.T) {
	plain := schema.Credential{Secret: "hunter2"}
	own, other := &Keeper{Folder: vfs.NewMemory()}, &Keeper{Folder: vfs.NewMemory()}
	sealed, err := own.Seal(plain)
	if err != nil || sealed.Secret != "" || bytes.Contains(sealed.Sealed, []byte(plain.Secret)) {
		t.Fatalf("sealing gave %+v, %v", sealed, err)
	}
	if opened, err := own.Open(*sealed); err != nil || opened.Secret != plain.Secret {
		t.Fatalf("opening gave %+v, %v", opened, err)
	}
	for _, state := range []string{"no key", "another key"} {
		if _, err := other.Open(*sealed); err == nil || sqlerr.From(err).Code != sqlerr.WrongState {
			t.Errorf("with %s, opening gave %v", state, err)
		}
		if _, err := other.Seal(plain); err != nil {
			t.Fatal(err)
		}
	}
}

func TestGivenKeysOutliveTheFolder(t *testing.T) {
	folder := vfs.NewMemory()
	sealed, err := (&Keeper{Folder: folder, Keys: []string{"old"}}).Seal(schema.Credential{Secret: "hidden"})
	if names, _ := folder.List(); err != nil || len(names) > 0 {
		t.Fatalf("sealing gives %v, and the files %v", err, names)
	}
	opened, err := (&Keeper{Folder: vfs.NewMemory(), Keys: []string{"new", "old"}}).Open(*sealed)
	if err != nil || opened.Secret != "hidden" {
		t.Errorf("got %+v, %v", opened, err)
	}
	if _, err := (&Keeper{Folder: folder, Keys: []string{"new"}}).Open(*sealed); err == nil {
		t.Error("another key opens it")
	}
}
