package dispatch

import (
	"context"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/planner"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
	"mppd/internal/sql/step"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Dispatcher runs the plans of all sessions.
type Dispatcher struct {
	*Cluster
	Store *store.Store
}

// IO is the ends of a run.
type IO struct {
	// Output takes the rows that the plan returns. A plan that writes needs none.
	Output compute.Output
	// Exports says that Output writes files, so time spent in it is work and not a wait for the client.
	Exports bool
	// Input is what a plan reads from the client, for COPY.
	Input vector.Stream
	// Profiles asks for the measures of each operator in the outcome.
	Profiles bool
}

// Job is one run of a plan. Once its first rows have gone out, it no longer uses its session.
type Job struct {
	IO
	Plan    *planner.Plan
	View    *manifest.Snapshot
	Session function.Session
	Params  []types.Value
	System  *system.Context
	Files   *Files
	Queue   Queue
	// SpillLimit is the session's, in bytes, or zero for none.
	SpillLimit int64
}

// Outcome is what a run did.
type Outcome struct {
	Rows     int64             // that it returned, or inserted, updated or deleted
	Changes  []manifest.Change // which the caller must apply or discard
	Warnings []*sqlerr.Error   // of the files that it read
	Steps    *step.Plan        // those that it ended with
	Profiles []step.Profile    // by step
	Restarts int               // with steps that were chosen again
}

// Run runs a job, once its class has room for it.
func (d *Dispatcher) Run(ctx context.Context, job *Job) (Outcome, error) {
	pin := d.Store.PinAgain(job.View, job.Plan) // a suspended portal outlives the statement's turn
	defer pin.Release()
	lease := d.Store.NewLease()
	c := &control{job: job, ctx: ctx, Numbers: lease, progress: &activity.Progress{}}
	c.client.attach(&job.IO)
	if job.Output != nil && (d.isOpen || job.Plan.Adaptive.Load() != nil) {
		job.Output = &sharedOutput{Output: job.Output, control: c}
	}
	write := job.Plan.Steps.Write()
	if write != nil && write.Table.IdentityPosition() >= 0 {
		c.identities = job.System.Identities(write.Table, job.View)
	}
	e := execution{cluster: d.Cluster, store: d.Store, lease: lease, control: c}
	e.request = compute.Request{Manifest: job.Plan.Manifest(job.View), Session: job.Session, Params: job.Params}
	e.request.Profiles = job.Profiles || len(job.Plan.Steps.Steps) > 1
	e.request.KeepsRowIDs = write != nil && write.Assigned != nil && d.Store.HasSnapshotWriter(write.Table.ID)
	if err := d.admitted(ctx, job, &e); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Rows: e.rows, Warnings: e.warnings, Steps: e.plan, Profiles: e.profiles, Restarts: e.restarts}
	if write != nil {
		outcome.Changes = e.written.Changes(write.Table.ID, job.View.Table(write.Table.ID))
	}
	return outcome, nil
}
