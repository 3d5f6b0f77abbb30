// Command bench runs a suite on DuckDB and on an mppd that it starts, turn by turn on the
// same files. It checks every answer against DuckDB's and prints how many times faster the server is.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	scale      = flag.String("sf", "1", "scale factor")
	runs       = flag.Int("runs", 5, "timed runs of each query, after one that checks the answer; the median counts")
	restart    = flag.Bool("restart", false, "restart both engines after the load, and time the first run of each query")
	only       = flag.String("only", "", "run the queries whose name matches this regular expression")
	format     = flag.String("load", "stdin", "how the server loads: stdin (COPY FROM STDIN), csv or parquet (COPY INTO), or lake (both query Parquet files in place)")
	binary     = flag.String("mppd", "../bin/mppd", "the server to run")
	serveFlags = flag.String("serve", "", "more flags for mppd serve")
	rival      = flag.String("rival", "", "race this command in place of DuckDB, such as 'taskset -c 0 ../bin/mppd serve'")
	serial     = flag.Bool("serial", false, "after the race, measure the share of each query that runs on one processor alone")
	want       = flag.Float64("want", 0, "fail unless the geometric mean of the speed-ups reaches this")
	floor      = flag.Float64("floor", 0, "fail unless every query's speed-up reaches this")
	wantLoad   = flag.Float64("want-load", 0, "fail unless the load's speed-up reaches this")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: bench [flags] SUITE_FOLDER")
	}
	if err := race(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func race(dir string) (err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	s, err := openSuite(dir, *scale, filepath.Join(cache, "mppd-bench"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	r, err := newRace(scratch, s.collation, "--external-root", s.dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()

	fmt.Printf("%-22s %10s %10s %8s\n", s.name+" sf "+*scale, "peer ms", "mppd ms", "speed-up")
	loadRatio, err := r.load(s)
	if err != nil {
		return err
	}
	if *restart {
		*runs = 0
		if err := errors.Join(r.peer.restart(), r.ours.restart()); err != nil {
			return err
		}
	}
	if err := r.queries(s, loadRatio); err != nil || !*serial {
		return err
	}
	return r.serialShares(s)
}

// racers is mppd, and the peer that it is checked and timed against.
type racers struct {
	peer engine
	ours *server
}

func newRace(scratch, collation string, flags ...string) (r *racers, err error) {
	r = &racers{}
	if *rival == "" {
		r.peer, err = openDuck(scratch)
	} else {
		r.peer, err = openServer(append(strings.Fields(*rival), flags...), filepath.Join(scratch, "rival"), collation)
	}
	if err != nil {
		return nil, err
	}
	command := slices.Concat([]string{*binary, "serve"}, strings.Fields(*serveFlags), flags)
	if r.ours, err = openServer(command, filepath.Join(scratch, "data"), collation); err != nil {
		return nil, errors.Join(err, r.peer.stop())
	}
	return r, nil
}

func (r *racers) engines() [2]engine { return [2]engine{r.peer, r.ours} }

func (r *racers) close() error { return errors.Join(r.peer.stop(), r.ours.stop()) }

func (r *racers) load(s *suite) (ratio float64, err error) {
	var times [2]time.Duration
	for _, t := range s.tables {
		for i, e := range r.engines() {
			start := time.Now()
			if err := e.load(s, t, *format); err != nil {
				return 0, fmt.Errorf("load %s: %w", t.name, err)
			}
			times[i] += time.Since(start) + e.settle()
		}
	}
	ratio = report("load "+*format, times)
	fmt.Printf("%-22s %10d %10d\n", "MiB on disk", diskSize(r.peer.files())>>20, diskSize(r.ours.files())>>20)
	return ratio, nil
}

func (r *racers) queries(s *suite, loadRatio float64) error {
	filter := regexp.MustCompile(*only)
	var logSum float64
	var total [2]time.Duration
	right, wrong, worst := 0, 0, math.Inf(1)
	for _, q := range s.queries {
		if !filter.MatchString(q.name) {
			continue
		}
		times, err := r.measure(q)
		if err != nil {
			fmt.Printf("%-22s WRONG: %.300v\n", q.name, err)
			wrong++
			continue
		}
		ratio := report(q.name, times)
		total[0], total[1] = total[0]+times[0], total[1]+times[1]
		right, logSum, worst = right+1, logSum+math.Log(ratio), min(worst, ratio)
	}
	report("all", total)
	mean := math.Exp(logSum / float64(right))
	summary := fmt.Sprintf("%s sf %s: %d right, %d wrong; speed-up: mean %.2f, worst %.2f, load %.2f; peak memory %d MiB",
		s.name, *scale, right, wrong, mean, worst, loadRatio, r.ours.peakMemory())
	if wrong > 0 || !(mean >= *want) || worst < *floor || loadRatio < *wantLoad {
		return errors.New(summary)
	}
	fmt.Println(summary)
	return nil
}

// measure returns each engine's median time, and checks the server's answer on every run.
func (r *racers) measure(q query) (medians [2]time.Duration, err error) {
	var times [2][]time.Duration
	for range *runs + 1 {
		var answers [2][][]string
		for i, e := range r.engines() {
			var took time.Duration
			if answers[i], took, err = r.runOnce(e, q); err != nil {
				return medians, err
			}
			times[i] = append(times[i], took)
		}
		if err := compareResults(answers[1], answers[0], isOrdered(q.text)); err != nil {
			return medians, err
		}
	}
	for i, t := range times {
		t = t[min(1, *runs):]
		slices.Sort(t)
		medians[i] = t[len(t)/2]
	}
	return medians, nil
}

func (r *racers) runOnce(e engine, q query) (answer [][]string, took time.Duration, err error) {
	if q.before != "" {
		if _, _, err := e.run(q.before); err != nil {
			return nil, 0, err
		}
	}
	r.peer.settle()
	r.ours.settle()
	answer, took, err = e.run(q.text)
	if err == nil && q.check != "" {
		took += e.settle()
		answer, _, err = e.run(q.check)
	}
	return answer, took, err
}

func report(name string, t [2]time.Duration) float64 {
	ratio := t[0].Seconds() / t[1].Seconds()
	fmt.Printf("%-22s %10.1f %10.1f %8.2f\n", name, t[0].Seconds()*1e3, t[1].Seconds()*1e3, ratio)
	return ratio
}

func diskSize(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil // files come and go while the server runs
	})
	return size
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:12] }
