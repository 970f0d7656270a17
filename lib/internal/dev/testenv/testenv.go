// Package testenv gives tests what they need from the machine: programs,
// servers and public data, and an environment with no keys in it.
//
// What is missing skips the test, or fails it when JUDGE_TEST_STRICT is set, as
// it is under .ci/run.
package testenv

import (
	"cmp"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"pgregory.net/rapid"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("JUDGE_TEST_STRICT") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need returns the path of a program.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, "needs "+program+" on PATH; .ci/run installs it")
	}
	return path
}

var root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// Path returns a path inside the checkout.
func Path(elem ...string) string { return filepath.Join(root(), filepath.Join(elem...)) }

// Data returns the path of a file of the public data sets, which are looked for
// in JUDGE_TEST_DATA. Without that variable the test skips.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("JUDGE_TEST_DATA")
	if dir == "" {
		t.Skip("needs " + name + " in the directory JUDGE_TEST_DATA; see docs/how-to/contributing.md")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Isolate clears every key, endpoint and setting of ours from the environment
// for one test, and gives it a home of its own.
func Isolate(t testing.TB) {
	prefixes := []string{
		"JUDGE_", "MCP_JUDGE_", "GROK_", "ANTHROPIC_", "CLAUDE", "OPENAI_", "XAI_",
		"TYPESAFE_", "NATS_", "XDG_", "CURSOR_",
	}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "JUDGE_TEST_") {
				t.Setenv(name, "") // restores it afterwards
				_ = os.Unsetenv(name)
			}
		}
	}
	t.Setenv("HOME", t.TempDir())
}

// Env is the whole environment for a child process: PATH, a home, and UTC.
func Env(t testing.TB) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TZ=UTC", "GORACE=atexit_sleep_ms=0"}
}

// Scripts returns the parameters that run testdata/script/dir. A script has a
// home of its own, UTC, and $TESTDATA.
func Scripts(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 Path("testdata", "script", dir),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("TZ", "UTC")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("TESTDATA", Path("testdata"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	}
}

// status is the script command "status N program args…": exec, with the exact
// exit code checked.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// Eventually waits for something that another process does. The limit only
// stops a hang: it is no claim about speed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + cmp.Or(what, "a condition"))
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Check runs a property test from a fixed seed, so that a run can be repeated.
// Pass -rapid.seed to try others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")                  // a constant that parses
		_ = flag.Set("rapid.nofailfile", "true") // the seed is the record
	}
	rapid.Check(t, property)
}
