package session

import (
	"slices"
	"testing"
)

// A new kind of statement must name its permissions, or be listed here as the administrator's.
func TestEveryStatementNamesItsPermissions(t *testing.T) {
	administrators := []string{"Backup", "RestoreDatabase", "CreateDatabase", "DropLogin"}
	for kind := range handlers {
		if name := kind.Elem().Name(); (requirements[kind] == nil) != slices.Contains(administrators, name) {
			t.Errorf("%s must either have a requirement or be the administrator's", name)
		}
	}
}
