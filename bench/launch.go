package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A process is an mppd that the benchmark started, on a free port and a new data directory.
type process struct {
	cmd     *exec.Cmd
	dataDir string
	url     string
}

func launch(command []string, dataDir string) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, password := listener.Addr().String(), rand.Text()
	if err := listener.Close(); err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"--data", dataDir, "--listen", address})...)
	cmd.Env = append(os.Environ(), "MPPD_ADMIN_PASSWORD="+password)
	p := &process{cmd, dataDir, fmt.Sprintf("postgres://admin:%s@%s/", password, address)}
	return p, p.start()
}

// start runs the command afresh.
func (p *process) start() error {
	p.cmd = &exec.Cmd{Path: p.cmd.Path, Args: p.cmd.Args, Env: p.cmd.Env, Stderr: os.Stderr}
	return p.cmd.Start()
}

// connect waits for the server to be ready.
func (p *process) connect(name string) (conn *pgconn.PgConn, err error) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err = pgconn.Connect(context.Background(), p.url+name+"?application_name=psql"); err == nil {
			break
		}
	}
	return conn, err
}

func (p *process) stop() error {
	return errors.Join(p.cmd.Process.Signal(syscall.SIGTERM), p.cmd.Wait())
}

// settle waits until the server is idle, and returns how long it stayed busy. Work put off until
// after a write is charged to that write, and never runs during DuckDB's turn.
func (p *process) settle() (busy time.Duration) {
	const window = 4 * time.Millisecond
	for start := time.Now(); busy < time.Minute; busy = time.Since(start) {
		before := p.cpu()
		time.Sleep(window)
		if p.cpu()-before < window/4 {
			break
		}
	}
	return busy
}

func (p *process) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	for _, path := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(path) // a thread may have ended
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

// peakMemory returns the most that the server has had resident, in MiB, or zero where Linux does not say.
func (p *process) peakMemory() (mib int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}
