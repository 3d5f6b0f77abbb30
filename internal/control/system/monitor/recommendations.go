package monitor

import (
	"fmt"
	"strings"

	"mppd/internal/data/types"
)

func init() {
	defineTable("sys.dm_pdw_distrib_advisor_results", "session_id nvarchar(32) NOT NULL, recommendation nvarchar(max) NOT NULL", adviceRow)
}

// poolSpelling turns a distribution into the words of a pool's advisor.
var poolSpelling = strings.NewReplacer("HASH", "Distributed", "REPLICATE", "Replicated", "ROUND_ROBIN", "RoundRobin", ", ", ",", " (", "(")

// adviceRow gives the reader's session all the advice as one text, in the layout that scripts for a pool parse.
func adviceRow(c *reader, add func(...types.Value)) error {
	advice, err := c.Advisor.Advise(c.Catalog)
	lines := []string{"Table Distribution Changes"}
	for _, r := range advice {
		if r.Current != r.Recommended {
			lines = append(lines, fmt.Sprintf("\t%s.%s.%s: %s -> %s",
				c.Catalog.Of.Name, r.Table.Schema, r.Table.Name, poolSpelling.Replace(r.Current), poolSpelling.Replace(r.Recommended)))
		}
	}
	add(sessionID(c.Caller.Session), text(strings.Join(append(lines, strings.Repeat("-", 60)), "\r\n")))
	return err
}
