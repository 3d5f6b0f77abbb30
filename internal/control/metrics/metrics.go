// Package metrics gives the server's figures to Prometheus. They need no login, so none names an object or a user.
package metrics

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/schedule"
	"mppd/internal/control/statement"
	"mppd/internal/sql/schema"
)

type registry struct {
	promauto.Factory
	*statement.Server
}

// Handler starts measuring a server that has no session yet, and returns the handler of /metrics.
func Handler(server *statement.Server) http.Handler {
	all := prometheus.NewRegistry()
	all.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r := registry{promauto.With(prometheus.WrapRegistererWithPrefix("mppd_", all)), server}
	r.requests()
	r.resources()
	r.schedules()
	return promhttp.HandlerFor(all, promhttp.HandlerOpts{})
}

func (r registry) gauge(name, help string, read func() int64) {
	r.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

func (r registry) counter(name, help string, read func() int64) {
	r.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

func (r registry) requests() {
	buckets := []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600}
	durations := r.NewHistogramVec(prometheus.HistogramOpts{
		Name: "request_duration_seconds", Help: "Time from the submission of a request to its end.", Buckets: buckets,
	}, []string{"status"})
	byStatus := map[activity.Status]prometheus.Observer{}
	for _, status := range []activity.Status{activity.Completed, activity.Failed, activity.Cancelled} {
		byStatus[status] = durations.WithLabelValues(strings.ToLower(string(status)))
	}
	waits := r.NewHistogram(prometheus.HistogramOpts{Name: "request_queue_seconds", Help: "Time that a request waited for its grant.", Buckets: buckets})
	hits := r.NewCounter(prometheus.CounterOpts{Name: "result_cache_hits_total", Help: "Queries that the result-set cache answered."})
	r.Activity.OnEnd = func(request *activity.Request) {
		byStatus[request.Status].Observe(request.Ended.Sub(request.Submitted).Seconds())
		if request.Class != nil {
			waits.Observe(cmp.Or(request.Started, request.Ended).Sub(request.Compiled).Seconds())
		}
		if request.CacheHit != nil && resultcache.Outcome(*request.CacheHit) == resultcache.Hit {
			hits.Inc()
		}
	}
	r.gauge("requests_running", "Requests that are running.", func() int64 { return r.count(activity.Running) })
	r.gauge("requests_queued", "Requests that are waiting for a grant.", func() int64 { return r.count(activity.Suspended) })
	r.gauge("sessions_open", "Sessions that are open.", func() int64 { return int64(r.Activity.OpenSessions()) })
	before := r.Activity.LastSession()
	r.counter("sessions_total", "Sessions started.", func() int64 { return int64(r.Activity.LastSession() - before) })
}

func (r registry) count(status activity.Status) (n int64) {
	for _, request := range r.Activity.RunningRequests() {
		if request.Status == status {
			n++
		}
	}
	return n
}

func (r registry) resources() {
	s := r.Store
	r.gauge("query_memory_bytes", "Memory that queries are using.", s.Memory().InUse)
	r.gauge("query_memory_limit_bytes", "Memory that queries may use.", s.Memory().Limit)
	r.counter("spilled_bytes_total", "Bytes that queries have spilled to disk.", r.Dispatcher.Spilled)
	r.gauge("cache_bytes", "Memory that the cache of data holds.", func() int64 { return s.Cache().Usage().Bytes })
	r.counter("cache_loaded_bytes_total", "Bytes that missed the cache of data, and were put in it.", func() int64 { return s.Cache().Usage().Loaded })
	r.counter("commits_total", "Commits to the data directory.", func() int64 { return int64(s.Latest().Sequence) })
	r.gauge("storage_data_bytes", "Size of the stored data.", s.DataBytes)
	r.gauge("storage_free_bytes", "Room left on the disk of the data directory.", func() int64 { return s.Blobs().Disk().Free })
	r.gauge("storage_capacity_bytes", "Size of the disk of the data directory.", func() int64 { return s.Blobs().Disk().Total })
	r.gauge("nodes", "Compute nodes.", func() int64 { return int64(r.Dispatcher.Nodes()) })
	r.gauge("distributions", "Distributions.", func() int64 { return int64(s.Distributions()) })
}

func (r registry) schedules() {
	r.gauge("backup_last_success_timestamp_seconds", "When the last backup that succeeded started, or 0.", func() int64 {
		return max(r.Outcomes.Of(schedule.AnyBackup).Succeeded.Unix(), 0)
	})
	r.gauge("backup_last_failed", "1 if the last backup failed, whether or not it was scheduled.", func() int64 { return r.failed(schedule.AnyBackup) })
	r.gauge("schedules_failing", "Enabled schedules of backups or restore points whose last run failed.", func() (n int64) {
		for _, s := range catalog.AllSchedules(r.Store.Latest()) {
			if !s.Disabled {
				n += r.failed(s.ID)
			}
		}
		return n
	})
}

func (r registry) failed(id schema.ID) int64 {
	if r.Outcomes.Of(id).Error != "" {
		return 1
	}
	return 0
}
