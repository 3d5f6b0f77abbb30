package settings

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"mppd/internal/data/sqlerr"
)

// set returns the value as it is kept, or the SQLSTATE.
func set(s *Session, name string, value *string, scope Scope) string {
	if err := s.Set(name, value, scope); err != nil {
		return string(sqlerr.From(err).Code)
	}
	kept, _ := s.Get(name)
	return kept
}

func TestValuesAreKeptInOneForm(t *testing.T) {
	for name, values := range map[string]map[string]string{
		"statement_timeout": {"60000": "1min", "1.5 s": "1500ms", "0.1": "1ms", "48h": "2d", "0s": "0", "-1": "22023", "25d": "22023", "NaN": "22023"},
		"temp_file_limit":   {"1024": "1MB", "0.5GB": "512MB", "0": "0", "-1": "-1", "-2": "22023", "2TB": "22023", "1B": "22023"},
		"TIMEZONE":          {"asia/tokyo": "Asia/Tokyo", "utc": "UTC", "5.5": "<+05:30>-05:30", "-8": "<-08>+08", "16": "22023", "Mars": "22023"},
		"DateStyle":         {"euro": "ISO, DMY", "ymd, iso": "ISO, YMD", "German": "0A000"},
		"client_encoding":   {"'utf-8'": "UTF8", "sql_ascii": "UTF8", "LATIN1": "0A000"},
		"datefirst":         {"+1": "1", "0": "22023", "8": "22023"},
		"ansi_nulls":        {"TRUE": "on", "off": "0A000", "maybe": "22023"},
		"dialect":           {"POSTGRES": "postgres", "oracle": "22023"},
		"server_version":    {"1": "55P02"},
		"dry_run":           {"on": "55P02"},
		"serch_path":        {"a": "42704"},
		"App.Tenant":        {"Any Text": "Any Text"},
	} {
		for value, want := range values {
			var s Session
			if got := set(&s, name, &value, ForSession); got != want {
				t.Errorf("%s = %q gives %q, want %q", name, value, got, want)
			}
			if kept, err := s.Get(name); err == nil && kept == want && set(&s, name, &kept, ForSession) != kept {
				t.Errorf("%s does not take back %q", name, kept)
			}
		}
	}
}

func TestResetUndoesAllOfSet(t *testing.T) {
	for _, which := range all {
		if which.ReadOnly() || which.atStartup {
			continue
		}
		var s Session
		set(&s, "DateStyle", new("DMY"), AtStartup)
		before := s.Effect()
		shown, _ := s.Get(which.Name)
		for _, value := range []*string{&shown, nil} {
			if got := set(&s, which.Name, value, ForSession); got != shown {
				t.Errorf("%s is %q, want %q", which.Name, got, shown)
			}
		}
		if !reflect.DeepEqual(s.Effect(), before) {
			t.Errorf("RESET %s leaves\n%+v, want\n%+v", which.Name, s.Effect(), before)
		}
	}
}

func TestLifetimes(t *testing.T) {
	const setting, option = "lock_timeout", "ROWCOUNT"
	for _, test := range []struct{ name, steps, want string }{
		{setting, "SET COMMIT SET ROLLBACK", "1"},
		{setting, "SET LOCAL", "2"},
		{setting, "SET LOCAL COMMIT", "1"},
		{setting, "LOCAL SET COMMIT", "2"},
		{setting, "SET SAVE SET UNDO COMMIT", "1"},
		{setting, "STARTUP SET COMMIT RESET", "1"},
		{setting, "SET COMMIT RESET ROLLBACK", "1"},
		{setting, "CALL SET RETURN", "2"},
		{option, "SET ROLLBACK", "1"},
		{option, "SET SAVE SET UNDO", "3"},
		{option, "SET CALL SET RETURN", "1"},
		{option, "STARTUP SET RESET", "1"},
	} {
		var s Session
		var mark Mark
		var options Options
		for i, step := range strings.Fields(test.steps) {
			switch step {
			case "COMMIT", "ROLLBACK":
				s.EndTransaction(step == "COMMIT")
			case "SAVE":
				mark = s.Mark()
			case "UNDO":
				s.RollBackTo(mark)
			case "CALL":
				options = s.Options()
			case "RETURN":
				s.RestoreOptions(options)
			case "RESET":
				s.ResetAll()
			default: // each gives the number of its step
				set(&s, test.name, new(strconv.Itoa(i+1)), map[string]Scope{"LOCAL": ForTransaction, "STARTUP": AtStartup}[step])
			}
			s.Effect() // which a later step must not leave stale
		}
		if got := fmt.Sprint(s.Effect().LockTimeout.Milliseconds() + s.Effect().RowLimit); got != test.want {
			t.Errorf("%s after %s is that of step %s, want %s", test.name, test.steps, got, test.want)
		}
	}
}
