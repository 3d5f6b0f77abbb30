// Package schedule says when restore points and backups are due, and remembers how the last ones went.
//
// A schedule has fixed times. It is due once for all the times that have passed since its last
// run, so a server that was stopped catches up with one run. A run that failed is tried again soon.
package schedule

import (
	"encoding/json"
	"maps"
	"sync"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

const retryAfter = 10 * time.Minute

// AnyBackup stands for a schedule in the Outcome of the last backup, whether or not that was scheduled.
const AnyBackup schema.ID = 0

// Outcome is how the latest run of a schedule went. It is zero before the first.
type Outcome struct {
	Started time.Time
	Error   string `json:",omitempty"`
	// Succeeded is when the latest run that did so started, and Made names its backup or restore point.
	Succeeded time.Time `json:",omitzero"`
	Made      string    `json:",omitempty"`
}

// First returns the first time of a schedule that is defined now: at once, or the next that is in step with a time of day.
func First(now time.Time, every time.Duration, at *time.Duration) time.Time {
	const day = 24 * time.Hour
	if at == nil {
		return now.UTC()
	}
	step := min(every, day)
	wait := now.Truncate(day).Add(*at).Sub(now) % step
	return now.Add((wait + step) % step).UTC()
}

// Next returns when a schedule is next due, which may be in the past.
func Next(s *schema.Schedule, last Outcome) time.Time {
	next := s.First
	if !last.Started.Before(s.First) {
		next = s.First.Add(last.Started.Sub(s.First).Truncate(s.Every) + s.Every)
	}
	if retry := last.Started.Add(retryAfter); last.Error != "" && retry.Before(next) {
		return retry
	}
	return next
}

// Outcomes has that of each schedule. Its zero value is ready, and any goroutine may use it.
type Outcomes struct {
	mu      sync.Mutex
	latest  map[schema.ID]Outcome
	changes uint64
}

// Of returns the outcome of a schedule.
func (o *Outcomes) Of(schedule schema.ID) Outcome {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.latest[schedule]
}

// Note records a run, which made something unless it failed.
func (o *Outcomes) Note(schedule schema.ID, started time.Time, made string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	outcome := o.latest[schedule]
	if err != nil {
		outcome.Started, outcome.Error = started, sqlerr.From(err).Message
	} else {
		outcome = Outcome{Started: started, Succeeded: started, Made: made}
	}
	if o.latest == nil {
		o.latest = map[schema.ID]Outcome{}
	}
	o.latest[schedule] = outcome
	o.changes++
}

// KeepOnly forgets the schedules that have been dropped.
func (o *Outcomes) KeepOnly(exists map[schema.ID]bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.latest, func(id schema.ID, _ Outcome) bool { return id != AnyBackup && !exists[id] })
}

// Changes implements history.Part.
func (o *Outcomes) Changes() uint64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.changes
}

// Save implements history.Part. An outcome is smaller than the definition of its schedule, so there is no need to cut.
func (o *Outcomes) Save(int) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return json.Marshal(o.latest)
}

// Load implements history.Part.
func (o *Outcomes) Load(saved []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return json.Unmarshal(saved, &o.latest)
}
