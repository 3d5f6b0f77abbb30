package client

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mppd/internal/client/script"
)

func TestProgressShowsOnlyForLongBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		p := &Progress{Terminal: &screen}
		stop := p.start(script.Place{File: "etl/load.sql", Line: 7})
		p.addStatement()
		p.addRow()
		time.Sleep(progressDelay + progressInterval/2)
		_, _ = io.WriteString(p.Share(&screen), "half a line")
		time.Sleep(time.Minute)
		stop()
		p.start(script.Place{File: "quick.sql"})()
		if want := eraseLine + "load.sql:7, statement 2: 1.0 s, 1 rows" + eraseLine + "half a line"; screen.String() != want {
			t.Errorf("got %q, want %q", screen.String(), want)
		}
	})
}
