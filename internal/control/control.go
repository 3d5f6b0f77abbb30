// Package control is the control node: it opens the warehouse, and gives each client a session.
package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"time"

	"go.uber.org/zap"

	"mppd/internal/compute/scheduling"
	"mppd/internal/compute/upkeep"
	"mppd/internal/control/catalog"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/history"
	"mppd/internal/control/membership"
	"mppd/internal/control/metrics"
	"mppd/internal/control/planner"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/secrets"
	"mppd/internal/control/session"
	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	"mppd/internal/control/system"
	"mppd/internal/data/collate"
	"mppd/internal/data/memory"
	"mppd/internal/external/location"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
)

// What the first start makes.
const (
	DefaultDatabase = "dw"
	Admin           = "admin"
)

// DistributionsPerNode gives a new warehouse its distributions, unless it is told how many.
const DistributionsPerNode = 8

// SharedDistributions is the number for a new warehouse in shared storage, whose nodes come and go.
const SharedDistributions = 60

// Config says how to run a warehouse.
type Config struct {
	Nodes int
	// Processors is how many workers may run at once. Zero is all that Go has.
	Processors int
	// Poller is for a process whose workers have all of Go's processors, or else nil.
	Poller *scheduling.Poller
	// Host, if not nil, takes compute nodes in other processes. They need a Storage.
	Host *membership.Host
	// Distributions is for a new warehouse. For an existing one it must be zero or the same.
	Distributions int
	Memory        int64
	// SpillLimit is the most that one statement may spill. Zero is half of the free disk space.
	SpillLimit int64
	// Storage, if not nil, is where the warehouse is kept.
	Storage *store.Shared
	// SealingKeys are for the secrets of credentials. See secrets.Keeper.
	SealingKeys []string
	// AdminPassword is for a new warehouse. If it is empty, a random one is made.
	AdminPassword string
	Version       string
	Log           *zap.Logger
	// Places is where SQL may read and write files.
	Places location.Places
	// Unoptimized runs queries as they are written. Tests use it to check the optimizer.
	Unoptimized bool
	// Redesign changes each new table that names no storage. Tests use it to check every kind of table.
	Redesign func(*schema.Table)
	// AlwaysSpill acts as if memory were short. Tests use it to check spilling.
	AlwaysSpill bool
	// AlwaysRestart has a query start again whenever its counts show better steps. Tests use it to check that.
	AlwaysRestart bool
	// AlwaysSteal has compute nodes take each other's tasks before they run their own. Tests use it to check that.
	AlwaysSteal bool
	// ShareNothing gives each node its own memory and cache, and passes everything through the codec. Tests use it to check that.
	ShareNothing bool
}

// Warehouse is a running control node with its compute nodes.
type Warehouse struct {
	// NewPassword is the admin's password, if Open made it up.
	NewPassword string
	// Metrics serves the figures for Prometheus.
	Metrics http.Handler

	server      statement.Server
	mover       *upkeep.Mover
	stopCluster func()
	history     *history.Keeper
	scheduler   *scheduler
}

func (c Config) openStore(folder vfs.FS, pool *memory.Pool) (*store.Store, error) {
	options := store.Options{Distributions: c.Distributions, Budget: c.budget(), Memory: pool, Log: c.Log}
	if c.Storage == nil {
		options.DefaultDistributions = min(c.Nodes*DistributionsPerNode, manifest.MaxDistributions)
		return store.Open(folder, options)
	}
	options.DefaultDistributions = SharedDistributions
	return store.OpenShared(context.Background(), *c.Storage, options)
}

// Open starts the warehouse in a folder or in its Storage, making it if need be.
func Open(folder vfs.FS, c Config) (*Warehouse, error) {
	if c.Storage != nil {
		c.hideStorage(c.Storage.Bucket.Name)
	}
	pool := c.newPool()
	s, err := c.openStore(folder, pool)
	if err != nil {
		return nil, err
	}
	s.Blobs().SpillLimit = c.SpillLimit
	cluster, stopCluster := c.newCluster(s)
	cluster.Processors = cmp.Or(c.Processors, runtime.GOMAXPROCS(0))
	cluster.RestartsEagerly, cluster.StealsEagerly = c.AlwaysRestart, c.AlwaysSteal
	w := &Warehouse{stopCluster: stopCluster, server: statement.Server{
		Store: s, Dispatcher: dispatch.Dispatcher{Cluster: cluster, Store: s}, Results: resultcache.New(pool),
		Planners: planner.Shared{Store: s, Topology: cluster.Topology, Unoptimized: c.Unoptimized},
		Log:      c.Log, Started: time.Now(), Places: c.Places, Redesign: c.Redesign, Secrets: &secrets.Keeper{Folder: folder, Keys: c.SealingKeys},
		Version: c.Version, Banner: "PostgreSQL " + settings.ProtocolVersion + " (mppd " + c.Version + ")", PoolBanner: system.Banner(c.Version),
	}}
	w.mover = upkeep.StartMover(s, w.server.Dispatcher.Rewrite, c.Log)
	if s.Latest().Entry(catalog.LoginKey(Admin)) == nil {
		err = w.bootstrap(c.AdminPassword)
	} else {
		err = catalog.Discard(s, catalog.Leftovers(s.Latest()))
	}
	if err != nil {
		w.mover.Stop()
		return nil, errors.Join(err, s.Close())
	}
	if err := w.sealSecrets(); err != nil { // a full disk must not stop the start, and the next one tries again
		c.Log.Warn("the secrets of credentials could not be sealed", zap.Error(err))
	}
	w.server.Planners.Workload.Version = c.Version
	w.history = history.Keep(folder, c.Log, map[string]history.Part{
		"requests": &w.server.Activity, "workload": &w.server.Planners.Workload, "schedules": &w.server.Outcomes,
	})
	w.Metrics, w.scheduler = metrics.Handler(&w.server), w.startScheduler()
	return w, nil
}

func (w *Warehouse) sealSecrets() error {
	s := w.server.Store
	changes, err := catalog.SealSecrets(s.Latest(), w.server.Secrets)
	if changes == nil {
		return err
	}
	if err := s.Commit(changes); err != nil {
		return err
	}
	return s.Checkpoint() // which removes the files that have them in the clear
}

func (w *Warehouse) bootstrap(password string) error {
	s := w.server.Store
	if password == "" {
		password = rand.Text()
		w.NewPassword = password
	}
	admin := &schema.Login{Object: schema.Object{ID: s.NewID(), Name: Admin, Created: catalog.Now()}, Administrator: true}
	if err := catalog.SetPassword(admin, password); err != nil {
		return err
	}
	changes := []manifest.Change{catalog.Define(catalog.LoginKey(Admin), &schema.Entry{Login: admin})}
	for _, name := range []string{catalog.Master, DefaultDatabase} {
		database := schema.Database{Object: schema.Object{Name: name}, Collation: collate.Default, ReadOnly: name == catalog.Master}
		changes = append(changes, catalog.NewDatabase(s, database)...)
	}
	return s.Commit(changes)
}

// Distributions returns the number of distributions.
func (w *Warehouse) Distributions() int { return w.server.Store.Distributions() }

// Fenced is closed once another control node has taken over the warehouse's storage. This one must then stop.
func (w *Warehouse) Fenced() <-chan struct{} { return w.server.Store.Fenced() }

// Login returns the login with a name. For a name that has none, or a disabled one, it makes one up
// that no password matches, so that a client cannot tell the two apart.
func (w *Warehouse) Login(name string) *schema.Login {
	snapshot := w.server.Store.Latest()
	if entry := snapshot.Entry(catalog.LoginKey(name)); entry != nil && !entry.Login.Disabled {
		return entry.Login
	}
	return catalog.DecoyLogin(name, snapshot.Entry(catalog.LoginKey(Admin)).Login)
}

// ResetPassword gives a login a password, and enables it.
func (w *Warehouse) ResetPassword(name, password string) error {
	entry := w.server.Store.Latest().Entry(catalog.LoginKey(name))
	if entry == nil {
		return fmt.Errorf("there is no login named %q", name)
	}
	login := *entry.Login
	login.Disabled, login.Modified = false, catalog.Now()
	if err := catalog.SetPassword(&login, password); err != nil {
		return err
	}
	return w.server.Store.Commit([]manifest.Change{catalog.Define(catalog.LoginKey(name), &schema.Entry{Login: &login})})
}

// Connect starts a session for a login that has proved itself. The caller must close it.
func (w *Warehouse) Connect(ctx context.Context, login *schema.Login, database string) (*session.Session, error) {
	return session.Open(ctx, &w.server, w.server.Activity.NewSessionID(), login, database)
}

// MarkMonitor keeps a session's queries out of the request history. It is for the console, which would otherwise fill that.
func (w *Warehouse) MarkMonitor(session int) { w.server.Activity.MarkMonitor(session) }

// Close stops the warehouse, after all its sessions are closed.
func (w *Warehouse) Close() error {
	w.scheduler.stop()
	w.history.Stop()
	w.mover.Stop()
	w.stopCluster()
	return w.server.Store.Close()
}
