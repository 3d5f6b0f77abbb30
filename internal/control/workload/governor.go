package workload

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

const (
	maxQueued = 1000
	// maxDynamic limits the running requests of the dynamic resource classes, whatever the objective.
	maxDynamic = 32
)

// Governor admits the requests of one database.
type Governor struct {
	known atomic.Pointer[knownPolicy]

	mu     sync.Mutex
	policy *Policy
	// What policy was made from.
	objective string
	defined   *schema.Workload

	running, queue []*Ticket // the queue is by importance, and then by age
	used           map[int]schema.Percent
	counts         map[int]*Counts
	watching       bool // for stalled requests
}

// Counts is what a group's requests have met since the server started.
type Counts struct{ Requests, Shared, Queued, Timeouts int64 }

// Ticket is a request's place, in the queue and then among those that run.
type Ticket struct {
	Class
	Grant schema.Percent // once it is admitted

	governor *Governor
	admitted chan struct{} // made only for one that waits
	started  bool
	// preempted says that it has lost its place at some time, and released that it wants none any more.
	preempted, released bool
	clientWait          atomic.Int32
}

// Governors has the governor of each database.
type Governors struct{ byDatabase sync.Map }

// Of returns a database's governor.
func (all *Governors) Of(database schema.ID) *Governor {
	found, ok := all.byDatabase.Load(database)
	if !ok {
		found, _ = all.byDatabase.LoadOrStore(database, &Governor{used: map[int]schema.Percent{}, counts: map[int]*Counts{}})
	}
	return found.(*Governor)
}

// Policy brings the governor up to date with its database's committed definitions, and returns their policy.
func (g *Governor) Policy(latest *manifest.Snapshot, database *schema.Database) *Policy {
	if known := g.known.Load(); known != nil && known.catalog == latest.CatalogVersion() {
		return known.policy
	}
	objective, defined := database.Objective, catalog.Catalog{Snapshot: latest, Of: database}.Workload()
	if entry := latest.Entry(catalog.DatabaseKey(database.Name)); entry != nil {
		objective = entry.Database.Objective
	}
	return g.adopt(latest.CatalogVersion(), objective, defined)
}

// A knownPolicy spares each request a search of the catalog.
type knownPolicy struct {
	catalog manifest.CatalogVersion
	policy  *Policy
}

func (g *Governor) adopt(version manifest.CatalogVersion, objective string, defined *schema.Workload) *Policy {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.policy == nil || g.objective != objective || g.defined != defined {
		g.objective, g.defined = objective, defined
		if defined == nil {
			defined = &schema.Workload{}
		}
		g.policy = NewPolicy(objective, *defined)
		for _, t := range g.queue {
			g.refresh(t)
		}
		g.dispatch()
	}
	g.known.Store(&knownPolicy{version, g.policy})
	return g.policy
}

// refresh gives a ticket the present limits of its group.
func (g *Governor) refresh(t *Ticket) {
	if group := g.policy.Group(t.Name); group != nil {
		importance := t.Importance
		t.Group = g.policy.Effective(group)
		t.Importance = importance
	}
}

// Counts returns those of a group.
func (g *Governor) Counts(group int) Counts {
	g.mu.Lock()
	defer g.mu.Unlock()
	return *g.countsOf(group)
}

func (g *Governor) countsOf(group int) *Counts {
	if g.counts[group] == nil {
		g.counts[group] = &Counts{}
	}
	return g.counts[group]
}

// Admit returns when a request may run. If that is not at once, it first calls queued.
func (g *Governor) Admit(ctx context.Context, class Class, queued func()) (*Ticket, error) {
	t := &Ticket{Class: class, governor: g}
	if waits, err := g.enqueue(t); !waits {
		return t, err
	}
	queued()
	select {
	case <-t.admitted:
		return t, nil
	case <-ctx.Done():
		t.Release()
		return nil, ctx.Err()
	}
}

func (g *Governor) enqueue(t *Ticket) (waits bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	place := len(g.queue)
	for place > 0 && g.queue[place-1].Importance < t.Importance {
		place--
	}
	g.queue = slices.Insert(g.queue, place, t)
	g.countsOf(t.ID).Requests++
	g.dispatch()
	if t.started {
		return false, nil
	}
	if len(g.queue) > maxQueued {
		g.queue = without(g.queue, t)
		return false, sqlerr.New(sqlerr.InsufficientResources, "%d requests are already waiting to run", maxQueued).Hint("Try again later.")
	}
	g.countsOf(t.ID).Queued++
	t.admitted = make(chan struct{})
	g.watchStalls()
	return true, nil
}

func without(tickets []*Ticket, t *Ticket) []*Ticket {
	return slices.DeleteFunc(tickets, func(other *Ticket) bool { return other == t })
}

// Release gives up the ticket's place. To do so again does nothing.
func (t *Ticket) Release() {
	g := t.governor
	g.mu.Lock()
	defer g.mu.Unlock()
	if slices.Contains(g.running, t) {
		g.stop(t)
	} else if slices.Contains(g.queue, t) {
		g.queue = without(g.queue, t)
		close(t.admitted) // a portal that waits to run again goes on without a place, like any that is left open
	}
	t.released = true
	g.dispatch()
}

// TimedOut counts a request that ran longer than its group allows.
func (t *Ticket) TimedOut() {
	t.governor.mu.Lock()
	defer t.governor.mu.Unlock()
	t.governor.countsOf(t.ID).Timeouts++
}

// dispatch starts the requests that fit. None takes what a more important one is waiting for.
func (g *Governor) dispatch() {
	var forShared schema.Importance // the most important request that waits for what groups share
	var forGroup map[int]schema.Importance
	for _, t := range g.queue {
		if len(g.running) >= g.policy.Queries {
			break
		}
		inGroup, inReserve, inShared := t.Cap-g.used[t.ID], max(t.Min-g.used[t.ID], 0), g.sharedFree()
		if t.Importance < forShared {
			inShared = 0
		}
		room := min(inGroup, inReserve+inShared)
		if room >= t.MinGrant && t.Importance >= forGroup[t.ID] && g.mayJoin(t) {
			if len(g.queue) > 1 {
				room = t.MinGrant // there is none to spare
			}
			g.start(t, min(room, t.MaxGrant))
			continue
		}
		if forGroup == nil {
			forGroup = map[int]schema.Importance{}
		}
		forGroup[t.ID] = max(forGroup[t.ID], t.Importance)
		if inGroup >= t.MinGrant || t.Cap >= g.policy.shared()+t.Min {
			forShared = max(forShared, t.Importance)
		}
	}
	g.queue = slices.DeleteFunc(g.queue, func(t *Ticket) bool { return t.started })
}

func (g *Governor) sharedFree() schema.Percent {
	free := schema.Whole
	for i := range g.policy.Groups {
		group := &g.policy.Groups[i]
		free -= max(g.used[group.ID], g.policy.reserved(group))
	}
	return max(free, 0)
}

// mayJoin applies the limits on the number of requests. Of those for which no share is left, one runs at a time.
func (g *Governor) mayJoin(t *Ticket) bool {
	dynamic := 0
	for _, other := range g.running {
		if t.MinGrant == 0 && other.Grant == 0 {
			return false
		}
		if other.ID <= dynamicClasses {
			dynamic++
		}
	}
	return t.ID > dynamicClasses || dynamic < maxDynamic
}

func (g *Governor) start(t *Ticket, grant schema.Percent) {
	t.Grant, t.started, g.running = grant, true, append(g.running, t)
	g.used[t.ID] += grant
	if g.used[t.ID] > t.Min && !t.preempted {
		g.countsOf(t.ID).Shared++
	}
	if t.admitted != nil {
		close(t.admitted)
	}
}

func (g *Governor) stop(t *Ticket) {
	g.used[t.ID] -= t.Grant
	g.running = without(g.running, t)
}
