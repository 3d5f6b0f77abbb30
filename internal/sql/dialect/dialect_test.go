package dialect

import (
	"encoding/json"
	"testing"
)

func TestStoredByName(t *testing.T) {
	type definition struct {
		Dialect Dialect `json:",omitempty"`
	}
	for text, want := range map[string]Dialect{`{}`: Mixed, `{"Dialect":"synapse"}`: Synapse, `{"Dialect":"postgres"}`: Postgres} {
		var got definition
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Dialect != want {
			t.Errorf("%s is read as %s, %v", text, got.Dialect, err)
		}
		if stored, err := json.Marshal(got); err != nil || string(stored) != text {
			t.Errorf("%s is stored as %s, %v", want, stored, err)
		}
	}
	if err := json.Unmarshal([]byte(`{"Dialect":"oracle"}`), new(definition)); err == nil {
		t.Error("an unknown dialect is accepted")
	}
}
