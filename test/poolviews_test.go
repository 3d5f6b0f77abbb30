package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/test/harness"
)

func TestViewsShowLoadsAndSpills(t *testing.T) {
	t.Parallel()
	folder, text := t.TempDir(), strings.Repeat("12345\n", 100_000)
	for _, name := range []string{"a.csv", "b.csv"} {
		harness.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	c := harness.Start(t, control.Config{Places: location.Places{Roots: []string{folder}}, AlwaysSpill: true}).Connect(t)
	c.Run(fmt.Sprintf("CREATE TABLE t (n int); COPY INTO t FROM '%s/*.csv'", folder))
	c.Expect(`SELECT RIGHT(input_name, 5), status, length, bytes_processed FROM sys.dm_pdw_dms_external_work ORDER BY 1`,
		"a.csv|Done|600000|600000\nb.csv|Done|600000|600000")
	c.Expect("SELECT SUM(rows_processed) FROM sys.dm_pdw_dms_workers WHERE type = 'WRITER'", "200000")
	c.Run("SELECT MAX(r) FROM (SELECT ROW_NUMBER() OVER (ORDER BY n) AS r FROM t) AS numbered")
	c.Expect(`SELECT SIGN(SUM(internal_objects_alloc_page_count)), SUM(internal_objects_alloc_page_count - internal_objects_dealloc_page_count)
		FROM sys.dm_pdw_nodes_db_session_space_usage WHERE session_id = @@SPID`, "1|0")
}
