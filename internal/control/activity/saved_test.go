package activity

import (
	"strings"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

func TestSaveKeepsTheNewestWithinItsLimit(t *testing.T) {
	const limit = 20_000
	var log, loaded Log
	s := log.Open(log.NewSessionID(), &schema.Database{}, "ann")
	for range 100 {
		_, r := s.Begin(t.Context(), strings.Repeat("x", 1000), "", 0)
		r.End(nil, false, "")
	}
	s.Begin(t.Context(), "unfinished", "", 0)
	saved, err := log.Save(limit)
	if err == nil {
		err = loaded.Load(saved)
	}
	if err != nil || len(saved) > limit {
		t.Fatalf("saved %d bytes: %v", len(saved), err)
	}
	anywhere := func(schema.ID) bool { return true }
	requests, sessions := loaded.Requests(anywhere), loaded.Sessions(anywhere)
	if last := requests[len(requests)-1]; len(requests) < 10 || last.ID != 101 || last.Status != Failed || last.Code != sqlerr.AdminShutdown {
		t.Errorf("loaded %d requests, the last of them %+v", len(requests), last)
	}
	if len(sessions) != 1 || !sessions[0].Closed || sessions[0].Login != "ann" || loaded.NewSessionID() != 2 {
		t.Errorf("loaded the sessions %+v", sessions)
	}
}
