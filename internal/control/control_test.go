package control_test

import (
	"bytes"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/control/catalog"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(disk vfs.FS, nodes, distributions int) (*control.Warehouse, error) {
	return control.Open(disk, control.Config{Nodes: nodes, Distributions: distributions, Memory: 1 << 30, Log: zap.NewNop()})
}

func TestFirstStartFixesPasswordAndDistributions(t *testing.T) {
	disk := vfs.NewMemory()
	first, err := open(disk, 3, 0)
	harness.Must(t, err)
	harness.Must(t, first.Close())
	if _, err := open(disk, 3, 5); err == nil {
		t.Fatal("the number of distributions was changed")
	}
	second, err := open(disk, 1, 0)
	harness.Must(t, err)
	defer func() { harness.Must(t, second.Close()) }()
	if got := second.Distributions(); got != 3*control.DistributionsPerNode {
		t.Errorf("there are %d distributions", got)
	}
	if second.NewPassword != "" || !catalog.HasPassword(second.Login(control.Admin), first.NewPassword) {
		t.Error("the second start did not keep the password of the first")
	}
}

func TestMissingAndDisabledLoginsLookLikeOthers(t *testing.T) {
	server := harness.Start(t, control.Config{})
	server.Open(t).Run("CREATE LOGIN ann WITH PASSWORD = 'first'; ALTER LOGIN ann DISABLE")
	w := server.Warehouse
	admin := w.Login(control.Admin)
	for _, name := range []string{"ann", "missing"} {
		decoy := w.Login(name)
		if catalog.HasPassword(decoy, "first") || catalog.HasPassword(decoy, harness.Password) {
			t.Errorf("%s can log in", name)
		}
		if decoy.Iterations != admin.Iterations || len(decoy.Salt) != len(admin.Salt) {
			t.Errorf("the challenge for %s has another form than a login's", name)
		}
		if !bytes.Equal(decoy.Salt, w.Login(strings.ToUpper(name)).Salt) || bytes.Equal(decoy.Salt, w.Login("other").Salt) {
			t.Errorf("the salt of %s is not its own for good", name)
		}
	}
}

func TestResetPasswordEnablesALogin(t *testing.T) {
	server := harness.Start(t, control.Config{})
	server.Open(t).Run("CREATE LOGIN ann WITH PASSWORD = 'first'; ALTER LOGIN ann DISABLE")
	w := server.Warehouse
	harness.Must(t, w.ResetPassword("ANN", "second"))
	if ann := w.Login("ann"); !catalog.HasPassword(ann, "second") || catalog.HasPassword(ann, "first") {
		t.Error("the password is not the new one")
	}
	if w.ResetPassword("missing", "second") == nil {
		t.Error("a login that does not exist was reset")
	}
}
