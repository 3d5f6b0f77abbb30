package delimited

import (
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/formattest"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// fitTally fails a test if a value does not fit the type that was inferred from it.
type fitTally struct{ t *testing.T }

func (f fitTally) Count(_ int, rejects []format.Reject) error {
	for _, r := range rejects {
		if r.Cause.Code == sqlerr.InvalidText || r.Cause.Code == sqlerr.InvalidDatetime {
			f.t.Errorf("%s: %s", r.Place, r.Cause.Message)
		}
	}
	return nil
}

func (fitTally) Warn(string, *sqlerr.Error) {}

func FuzzInference(f *testing.F) {
	for _, data := range formattest.Samples(f, "text/*.csv") {
		f.Add(uint8(0), data)
	}
	f.Add(uint8(1), []byte("sep=;\nTitle\n\na; b; c\n1.250,5; 13.02.2024; true\n;;\n2; 1.2.2024 10:00; FALSE\n"))
	f.Fuzz(func(t *testing.T, options uint8, data []byte) {
		if len(data) > lookahead || len(data) > 0 && data[0] == 0x1f { // which may be gzip
			return
		}
		text := schema.TextFormat{FieldTerminator: ",", Quote: `"`, SkipLines: int(options % 3)}
		text.Detect = schema.Detection{Separator: true, DateOrder: true, Types: true, Header: schema.HeaderRow(options / 3 % 3)}
		files := &plan.Files{Format: schema.FileFormat{Type: schema.DelimitedText, Text: text}, Match: plan.LeadingFields}
		defer func() { // a broken character of UTF-16 is such a panic
			if cause := recover(); cause != nil {
				if _, isKnown := cause.(*sqlerr.Error); !isKnown {
					panic(cause)
				}
			}
		}()
		inference := NewInference(files, 1)
		if inference.Add(formattest.FileOf(data)) != nil {
			return
		}
		if files.Columns, _ = inference.Columns(); files.Columns == nil {
			return
		}
		a := vector.NewArena(memory.NewPool(1 << 30))
		defer a.Release()
		stream, err := Files{}.Read(formattest.FileOf(data), &format.Request{Files: files, Tally: fitTally{t}})
		if err != nil {
			return
		}
		if piece, _ := stream.Next(); piece != nil {
			_ = piece(a, func(*vector.Batch) error { return nil }) // a quote may be left open
		}
	})
}
