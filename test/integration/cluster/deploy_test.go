//go:build integration && linux

package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"mppd/test/harness"
)

const root = "../../.."

// tools returns the folder of the programs that these tests start, which it installs first.
func tools(t *testing.T) string {
	cache, err := os.UserCacheDir()
	harness.Must(t, err)
	folder := filepath.Join(cache, "mppd-cluster-tools")
	if os.Getenv(insideVariable) == "" {
		run(t, "./install.sh", folder)
	}
	return filepath.Join(folder, "bin") + "/"
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var messages strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &messages)
	}
	return strings.TrimSpace(string(out))
}

func succeeds(t *testing.T, program string, args ...string) func() bool {
	return func() bool { return exec.CommandContext(t.Context(), program, args...).Run() == nil }
}

// daemon runs a program, and whatever that starts, until the end of the test.
func daemon(t *testing.T, program string, args ...string) {
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = t.TempDir(), &log, &log, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	harness.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // it was killed
		if t.Failed() {
			t.Logf("%s:\n%s", program, log.String()[max(log.Len()-2000, 0):])
		}
	})
}

// TestKubernetes has a real API server check the manifests, under the strictest standard for pods. No pod runs.
func TestKubernetes(t *testing.T) {
	bin := tools(t)
	if !isolate(t) {
		return
	}
	folder := t.TempDir()
	key, tokens := filepath.Join(folder, "key"), filepath.Join(folder, "tokens")
	run(t, bin+"openssl", "genrsa", "-out", key, "2048")
	harness.Must(t, os.WriteFile(tokens, []byte("token,admin,1,system:masters\n"), 0o600))
	daemon(t, bin+"etcd", "--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379")
	daemon(t, bin+"kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1", "--advertise-address=10.0.0.254",
		"--cert-dir="+folder, "--token-auth-file="+tokens, "--service-cluster-ip-range=10.1.0.0/24", "--service-account-issuer=test",
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key)
	flags := []string{
		"--server=https://localhost:6443", "--tls-server-name=kubernetes", "--certificate-authority=" + filepath.Join(folder, "apiserver.crt"),
		"--token=token", "--cache-dir=" + folder, "--warnings-as-errors",
	}
	kubectl := func(args ...string) string { return run(t, bin+"kubectl", append(args, flags...)...) }
	eventually(t, succeeds(t, bin+"kubectl", append([]string{"get", "namespace", "default"}, flags...)...))
	kubectl("label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
	kubectl("apply", "--validate=strict", "--dry-run=server", "-f", root+"/deploy/kubernetes.yaml")
	kubectl("apply", "--validate=strict", "-f", root+"/deploy/cluster/kubernetes.yaml")
	kubectl("scale", "deployment", "mppd-compute", "--replicas=8")
	if got := kubectl("get", "deployments", "-o=jsonpath={.items[*].spec.replicas}"); got != "8 1" {
		t.Errorf("the replicas are %s", got)
	}
}

type composeService struct {
	Command     []string
	Environment map[string]string
}

// TestCompose runs mppd's services of the compose file under podman, on one network. The S3 server runs its command outside a container.
func TestCompose(t *testing.T) {
	bin := tools(t)
	if os.Getenv(insideVariable) == "" {
		run(t, "make", "-C", root, "image", "DOCKER=podman")
	}
	if !isolate(t) {
		return
	}
	for _, name := range []string{"MPPD_CLUSTER_SECRET", "MPPD_SECRETS_KEY", "S3_SECRET"} {
		t.Setenv(name, "a text of a test for "+name)
	}
	t.Setenv("MPPD_ADMIN_PASSWORD", harness.Password)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	var file struct{ Services map[string]composeService }
	harness.Must(t, json.Unmarshal([]byte(run(t, bin+"docker-compose", "-f", root+"/deploy/cluster/compose.yaml", "config", "--format=json")), &file))

	s3, folder := file.Services["s3"], t.TempDir()
	for name, value := range s3.Environment {
		t.Setenv(name, value)
	}
	daemon(t, "sh", "-c", strings.NewReplacer("/data", folder, "/tmp/ready", folder+"/ready").Replace(s3.Command[0]))
	eventually(t, succeeds(t, "test", "-e", folder+"/ready"))
	control := startContainer(t, file.Services["control"])
	var computes []string
	for i := range 2 {
		computes = append(computes, startContainer(t, file.Services["compute"], fmt.Sprint("--env=MPPD_LISTEN=0.0.0.0:", 5434+i)))
		eventually(t, succeeds(t, "podman", "--runtime=runc", "exec", computes[i], "/bin/mppd", "health", "--compute"))
	}
	c := connectWith(t, 2)
	c.Run("CREATE TABLE t WITH (DISTRIBUTION = HASH(n)) AS SELECT n, RAND(n) AS x FROM generate_series(1, 200000) AS g (n)")
	run(t, "podman", "--runtime=runc", "stop", computes[0], control)
	if got := run(t, "podman", "inspect", "--format={{.State.ExitCode}}", computes[0], control); got != "0\n0" {
		t.Errorf("the containers ended with %q", got)
	}
	startContainer(t, file.Services["control"])
	connectWith(t, 1).Expect("SELECT COUNT(x), COUNT(DISTINCT n % 1000) FROM t", "200000|1000")
}

func startContainer(t *testing.T, service composeService, flags ...string) (id string) {
	args := []string{
		"--runtime=runc", "run", "--detach", "--network=host", "--add-host=s3:127.0.0.1", "--add-host=control:127.0.0.1", "--read-only",
		"--cap-drop=ALL", "--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096", "--no-healthcheck", "--env=AWS_EC2_METADATA_DISABLED=true",
	}
	for name, value := range service.Environment {
		args = append(args, "--env="+name+"="+value)
	}
	id = run(t, "podman", slices.Concat(args, flags, []string{"localhost/mppd"}, service.Command)...)
	t.Cleanup(func() {
		if log, _ := exec.Command("podman", "logs", id).CombinedOutput(); t.Failed() {
			t.Logf("%s", log)
		}
		_ = exec.Command("podman", "--runtime=runc", "rm", "--force", "--volumes", "--time=0", id).Run() // the test's context has ended
	})
	return id
}

// connectWith connects to the control node on the usual port, once that has so many compute nodes.
func connectWith(t *testing.T, nodes int) harness.Conn {
	server := &harness.Server{Address: "127.0.0.1:5432"}
	eventually(t, func() bool {
		conn, err := pgx.Connect(t.Context(), server.URL("admin", harness.Password, "dw"))
		return err == nil && conn.Close(t.Context()) == nil
	})
	c := server.Connect(t)
	eventually(t, func() bool { return c.Run("SELECT COUNT(address) FROM sys.dm_pdw_nodes") == strconv.Itoa(nodes) })
	return c
}

func TestLocalCluster(t *testing.T) {
	if !isolate(t) {
		return
	}
	t.Setenv("MPPD", os.Getenv(insideVariable))
	t.Setenv("MPPD_ADMIN_PASSWORD", harness.Password)
	script, err := filepath.Abs(root + "/deploy/cluster/local")
	harness.Must(t, err)
	daemon(t, script, "3")
	connectWith(t, 3).Expect("CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2); SELECT SUM(n) FROM t", "3")
}
