package control

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"mppd/internal/control/catalog"
	"mppd/internal/control/schedule"
	"mppd/internal/control/scripting"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// A scheduler runs each schedule that is due, as a request of the administrator that shows in the history and that KILL can end.
type scheduler struct {
	warehouse *Warehouse
	cancel    context.CancelFunc
	working   sync.WaitGroup
	running   sync.Map // by the ID of the schedule
}

func (w *Warehouse) startScheduler() *scheduler {
	ctx, cancel := context.WithCancel(context.Background())
	s := &scheduler{warehouse: w, cancel: cancel}
	s.working.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ticks:
				s.startDue(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return s
}

func (s *scheduler) stop() {
	s.cancel()
	s.working.Wait()
}

// startDue gives each run a goroutine, so that a long backup delays no restore point.
func (s *scheduler) startDue(ctx context.Context) {
	server, exists := &s.warehouse.server, map[schema.ID]bool{}
	for database, due := range catalog.AllSchedules(server.Store.Latest()) {
		exists[due.ID] = true
		started := time.Now()
		if _, busy := s.running.Load(due.ID); busy || due.Disabled || schedule.Next(due, server.Outcomes.Of(due.ID)).After(started) {
			continue
		}
		s.running.Store(due.ID, true)
		s.working.Go(func() {
			defer s.running.Delete(due.ID)
			if err := s.run(ctx, database, due); err != nil { // perhaps before or after the statement could note it
				server.Outcomes.Note(due.ID, started, "", err)
				server.Log.Warn("a schedule failed", zap.String("database", database.Name), zap.String("schedule", due.Name), zap.Error(err))
			}
		})
	}
	server.Outcomes.KeepOnly(exists)
}

func (s *scheduler) run(ctx context.Context, database *schema.Database, due *schema.Schedule) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	session, err := s.warehouse.Connect(ctx, s.warehouse.Login(Admin), database.Name)
	if err != nil {
		return err
	}
	defer session.Close()
	session.Attach("scheduler", cancel, nil)
	return session.RunBatch(ctx, "ALTER SCHEDULE "+scripting.Quote(due.Name)+" RUN", nobody{})
}

// nobody is the client of a statement that has no rows to send or take.
type nobody struct{ statement.Client }

func (nobody) Notice(statement.Severity, *sqlerr.Error) {}
func (nobody) Complete(statement.Completion)            {}
