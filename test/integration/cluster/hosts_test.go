//go:build integration && linux

// Package cluster tests clusters of real processes, and the files that deploy them.
package cluster

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"mppd/test/harness"
)

// insideVariable names the binary to test, once the test runs in a network namespace of its own.
const insideVariable = "MPPD_TEST_BINARY"

// serviceAddress is what compute nodes join. It moves to whichever host has the control node, as a service does in Kubernetes.
const serviceAddress = "10.0.0.100"

// A cluster has each of its hosts in a network namespace, and them all on one bridge in the test's own.
type cluster struct {
	t                  *testing.T
	binary, storage    string
	controls, computes []*host
	current            *host
	slowestStart       time.Duration
}

type host struct {
	*cluster
	name, address, folder string
	process               *exec.Cmd
}

// isolate runs the test again in new network and mount namespaces, and reports whether this is that run.
func isolate(t *testing.T) bool {
	needsRoot(t)
	if os.Getenv(insideVariable) != "" {
		run(t, "ip", "link", "set", "lo", "up")
		return true
	}
	run(t, "sh", "-c", "command -v ip || { apt-get update -qq && apt-get install -y -qq iproute2; }")
	again := exec.CommandContext(t.Context(), os.Args[0], append(os.Args[1:], "-test.run=^"+t.Name()+"$")...)
	again.Env, again.Stdout, again.Stderr = append(os.Environ(), insideVariable+"="+harness.Build(t)), os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	harness.Must(t, again.Run())
	return false
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, binary: os.Getenv(insideVariable), storage: t.TempDir()}
	harness.Must(t, os.MkdirAll("/run/netns", 0o755))
	harness.Must(t, syscall.Mount("tmpfs", "/run/netns", "tmpfs", 0, ""))
	c.ip("link", "add", "switch", "up", "type", "bridge")
	c.ip("address", "add", "10.0.0.254/24", "dev", "switch")
	for i := range 5 {
		if h := c.newHost(i + 1); i < 2 {
			c.controls = append(c.controls, h)
		} else {
			c.computes = append(c.computes, h)
			c.startCompute(h)
		}
	}
	c.takeOver()
	c.awaitNodes()
	return c
}

func (c *cluster) ip(args ...string) {
	c.t.Helper()
	run(c.t, "ip", args...)
}

func (c *cluster) newHost(number int) *host {
	h := &host{cluster: c, name: fmt.Sprint("host", number), address: fmt.Sprint("10.0.0.", number), folder: c.t.TempDir()}
	c.ip("netns", "add", h.name)
	c.ip("link", "add", h.name, "up", "master", "switch", "type", "veth", "peer", "eth0", "netns", h.name)
	c.ip("-n", h.name, "address", "add", h.address+"/24", "dev", "eth0")
	c.ip("-n", h.name, "link", "set", "eth0", "up")
	c.t.Cleanup(func() {
		h.kill()
		if log, _ := os.ReadFile(h.log()); c.t.Failed() {
			c.t.Logf("%s:\n%s", h.name, log[max(len(log)-3000, 0):])
		}
	})
	return h
}

func (h *host) log() string  { return filepath.Join(h.folder, "log") }
func (h *host) data() string { return filepath.Join(h.folder, "data") }

func (h *host) server() *harness.Server {
	return &harness.Server{Address: net.JoinHostPort(h.address, "5432")}
}

func (h *host) url() string {
	return h.server().URL("admin", harness.Password, "dw") + " application_name=writer connect_timeout=1"
}

func (h *host) start(args ...string) {
	log, err := os.OpenFile(h.log(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	harness.Must(h.t, err)
	defer func() { _ = log.Close() }()
	args = append([]string{"netns", "exec", h.name, h.binary}, append(args, "--data", h.data(), "--memory", "512MiB")...)
	h.process = exec.CommandContext(h.t.Context(), "ip", args...)
	h.process.Env = []string{"MPPD_CLUSTER_SECRET=the secret of a test", "MPPD_ADMIN_PASSWORD=" + harness.Password}
	h.process.Stderr = log
	harness.Must(h.t, h.process.Start())
}

func (h *host) signal(s syscall.Signal) { harness.Must(h.t, h.process.Process.Signal(s)) }

// kill ends the host's process, and wipes its disk.
func (h *host) kill() {
	if h.process != nil {
		_ = h.process.Process.Kill() // it may have ended
		_ = h.process.Wait()
	}
	h.process = nil
	harness.Must(h.t, os.RemoveAll(h.data()))
}

// awaitFenced waits for a control node to stop by itself, and to say why.
func (h *host) awaitFenced() {
	patience := time.AfterFunc(time.Minute, func() { _ = h.process.Process.Kill() })
	defer patience.Stop()
	_ = h.process.Wait()
	log, _ := os.ReadFile(h.log())
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	if last := lines[len(lines)-1]; h.process.ProcessState.ExitCode() != 1 || !strings.Contains(last, "control node") {
		h.t.Fatalf("the old control node ended with %v: %s", h.process.ProcessState, last)
	}
	h.kill()
	h.ip("-n", h.name, "address", "del", serviceAddress+"/32", "dev", "eth0")
	for _, compute := range h.computes {
		h.ip("-n", compute.name, "neighbour", "flush", "to", serviceAddress)
	}
}

func (c *cluster) startCompute(h *host) {
	h.start("compute", "--join", serviceAddress+":5433", "--listen", "0.0.0.0:5434")
}

func (c *cluster) startControl(h *host) {
	began := time.Now()
	h.start("serve", "--storage", "file://"+c.storage, "--listen", "0.0.0.0:5432", "--cluster-listen", "0.0.0.0:5433", "--distributions", "12")
	eventually(c.t, func() bool {
		conn, err := pgx.Connect(c.t.Context(), h.url())
		return err == nil && conn.Close(c.t.Context()) == nil
	})
	c.current, c.slowestStart = h, max(c.slowestStart, time.Since(began))
}

// takeOver starts a control node on the host that has none. Until the old one stops, both have the service's address.
func (c *cluster) takeOver() {
	next := c.controls[0]
	if c.current == next {
		next = c.controls[1]
	}
	c.ip("-n", next.name, "address", "add", serviceAddress+"/32", "dev", "eth0")
	c.startControl(next)
}

func (c *cluster) connect() harness.Conn { return c.current.server().Connect(c.t) }

func (c *cluster) awaitNodes() {
	c.t.Helper()
	conn := c.connect()
	defer func() { _ = conn.Close(c.t.Context()) }()
	eventually(c.t, func() bool {
		return conn.Run("SELECT COUNT(address) FROM sys.dm_pdw_nodes") == strconv.Itoa(len(c.computes))
	})
}
