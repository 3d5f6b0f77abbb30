package harness

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// Build compiles mppd, and returns the binary's path.
func Build(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "mppd")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "mppd/cmd/mppd").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// Command is a way to run the binary. It inherits no variable, so a test never finds a developer's own server.
type Command struct {
	Binary, Dir string
	// Timeout ends a run. Zero is two minutes.
	Timeout time.Duration
	env     []string
	input   string
}

// With adds variables, each as NAME=VALUE.
func (c Command) With(variables ...string) Command {
	c.env = slices.Concat(c.env, variables)
	return c
}

// At points the command at a server.
func (c Command) At(s *Server) Command {
	host, port, _ := net.SplitHostPort(s.Address)
	return c.With("PGHOST="+host, "PGPORT="+port)
}

// Reading sets standard input.
func (c Command) Reading(input string) Command {
	c.input = input
	return c
}

func (c Command) prepare(t testing.TB, args []string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.Timeout, 2*time.Minute))
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, c.Binary, args...)
	cmd.Dir, cmd.Stdin = c.Dir, strings.NewReader(c.input)
	cmd.Env = append([]string{"HOME=" + c.Dir, "MPPD_LISTEN=127.0.0.1:0"}, c.env...)
	return cmd
}

// Result is what a run printed, and its exit status.
type Result struct {
	Out, Errors string
	Status      int
}

// Run runs the command to its end.
func (c Command) Run(t testing.TB, args ...string) Result {
	t.Helper()
	var out, messages strings.Builder
	cmd := c.prepare(t, args)
	cmd.Stdout, cmd.Stderr = &out, &messages
	err := cmd.Run()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{out.String(), messages.String(), cmd.ProcessState.ExitCode()}
}

// Expect fails the test unless the command succeeds, and prints want.
func (c Command) Expect(t testing.TB, want string, args ...string) {
	t.Helper()
	if got := c.Run(t, args...); got.Status != 0 || got.Out != want {
		t.Errorf("mppd %q gives %+v, want %q", args, got, want)
	}
}

// Refuses fails the test unless the command fails with one line, which holds want.
func (c Command) Refuses(t testing.TB, want string, args ...string) {
	t.Helper()
	if got := c.Run(t, args...); got.Status != 1 || strings.Count(got.Errors, "\n") != 1 || !strings.Contains(got.Errors, want) {
		t.Errorf("mppd %q gives %+v, want one line with %q", args, got, want)
	}
}

// Process is a running command. The end of the test kills it.
type Process struct {
	// Greeting is what it printed while it started.
	Greeting string
	cmd      *exec.Cmd
	out      io.Reader
	messages strings.Builder
}

// Start runs the command until it prints a line that holds mark.
func (c Command) Start(t testing.TB, mark string, args ...string) *Process {
	t.Helper()
	p := &Process{cmd: c.prepare(t, args)}
	p.cmd.Stderr = &p.messages
	var err error
	p.out, err = p.cmd.StdoutPipe()
	Must(t, err)
	Must(t, p.cmd.Start())
	t.Cleanup(func() { p.Wait() })
	for lines := bufio.NewScanner(p.out); lines.Scan(); {
		p.Greeting += lines.Text() + "\n"
		if strings.Contains(lines.Text(), mark) {
			return p
		}
	}
	t.Fatalf("mppd %q ends with status %d: %s", args, p.Wait(), p.Errors())
	return nil
}

// Signal sends the process a signal.
func (p *Process) Signal(t testing.TB, signal os.Signal) { Must(t, p.cmd.Process.Signal(signal)) }

// ProcessorTime returns how much the process has used so far. It skips the test on a system with no /proc.
func (p *Process) ProcessorTime(t testing.TB) time.Duration {
	const userField, systemField, tick = 13, 14, 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	if err != nil {
		t.Skip(err)
	}
	fields := strings.Fields(string(stat))
	var user, system time.Duration
	_, err = fmt.Sscan(fields[userField]+" "+fields[systemField], &user, &system)
	Must(t, err)
	return (user + system) * tick
}

// Wait returns the exit status.
func (p *Process) Wait() int {
	_, _ = io.Copy(io.Discard, p.out)
	_ = p.cmd.Wait() // the status tells
	return p.cmd.ProcessState.ExitCode()
}

// Errors returns standard error, after Wait.
func (p *Process) Errors() string { return p.messages.String() }

// Daemon is a server in a process of its own.
type Daemon struct {
	*Process
	Server
	command Command
}

// Serve starts mppd serve or mppd demo on a free port.
func (c Command) Serve(t testing.TB, args ...string) *Daemon {
	t.Helper()
	p := c.Start(t, "Ctrl-C", args...)
	address := regexp.MustCompile(`psql -h (\S+) -p (\d+)`).FindStringSubmatch(p.Greeting)
	server := Server{Address: net.JoinHostPort(address[1], address[2])}
	if tds := regexp.MustCompile(`sqlcmd -S (\S+),(\d+)`).FindStringSubmatch(p.Greeting); tds != nil {
		server.TDSAddress = net.JoinHostPort(tds[1], tds[2])
	}
	return &Daemon{p, server, c}
}

// Client returns a command that is pointed at the server, with more variables.
func (d *Daemon) Client(variables ...string) Command {
	return d.command.At(&d.Server).With(variables...)
}
