package setup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/internal/setup"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/setup/discover"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"judge-classify": func() { os.Exit(classify.Main()) },
		"judge-route":    func() { os.Exit(routeOffline()) },
	})
}

// routeOffline is judge-route with an init that looks nothing up on the network.
func routeOffline() int {
	if len(os.Args) < 2 || os.Args[1] != "init" {
		return route.Main()
	}
	program := shell.Program{
		Command:  shell.Command{Name: "judge-route"},
		Commands: []shell.Command{setup.Command(discover.Finder{Resolver: offline{}, Web: offline{}})},
	}
	return program.Main()
}

// serverVariable has the host and port in the one SRV record that offline knows.
const serverVariable = "JUDGE_TEST_SRV"

type offline struct{}

var errOffline = errors.New("tests look nothing up")

func (offline) LookupSRV(_ context.Context, service, _, _ string) (string, []*net.SRV, error) {
	host, port, err := net.SplitHostPort(os.Getenv(serverVariable))
	if err != nil || service != "imap" {
		return "", nil, errOffline
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return "", []*net.SRV{{Target: host + ".", Port: uint16(number)}}, err
}

func (offline) LookupMX(context.Context, string) ([]*net.MX, error) { return nil, errOffline }

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errOffline }

const topic = "a-topic-of-the-test"

// A user has nothing but a home, and an ntfy server to use.
type user struct {
	*testing.T
	home string
	env  []string
	ntfy testenv.Ntfy
	// topic is the one that the phone is subscribed to.
	topic string
}

func newUser(t *testing.T, ntfyFlags ...string) *user {
	t.Parallel()
	u := &user{T: t, home: t.TempDir(), ntfy: testenv.StartNtfy(t, ntfyFlags...), topic: topic}
	u.env = append(testenv.Env(t), "HOME="+u.home)
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) append(name, text string) {
	u.Helper()
	u.check(os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	f, err := os.OpenFile(u.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	u.check(err)
	_, err = f.WriteString(text)
	u.check(errors.Join(err, f.Close()))
}

func (u *user) read(name string) string {
	u.Helper()
	text, err := os.ReadFile(u.path(name))
	u.check(err)
	return string(text)
}

// configFile is named, since the default is not the same on every system.
const configFile = ".config/judge/config.json"

func (u *user) config() config.Config {
	u.Helper()
	c, err := config.Load(u.path(configFile))
	u.check(err)
	return c
}

func (u *user) inputs() (paths []string) {
	for _, in := range u.config().Inputs {
		paths = append(paths, string(in.Path))
	}
	return paths
}

// configFiles lists what is in the config's directory, and checks that it is all private.
func (u *user) configFiles() (names []string) {
	u.Helper()
	entries, err := os.ReadDir(filepath.Dir(u.path(configFile)))
	if !errors.Is(err, fs.ErrNotExist) {
		u.check(err)
	}
	for _, entry := range entries {
		info, err := entry.Info()
		u.check(err)
		if info.Mode().Perm()&0o077 != 0 {
			u.Errorf("%s has the mode %v", entry.Name(), info.Mode())
		}
		names = append(names, entry.Name())
	}
	return names
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "judge-route", args...)
	cmd.Dir = u.home
	cmd.Env = append([]string{"JUDGE_CONFIG=" + u.path(configFile)}, u.env...)
	return cmd
}

// route runs judge-route with no terminal.
func (u *user) route(args ...string) (stdout, stderr string, code int) {
	u.Helper()
	var complaints bytes.Buffer
	cmd := u.command(args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if !errors.As(err, new(*exec.ExitError)) {
		u.check(err)
	}
	return string(out), complaints.String(), cmd.ProcessState.ExitCode()
}

// flags are those of an unattended init for the user's topic.
func (u *user) flags(mailbox string, more ...string) []string {
	return append([]string{"init", "--mailbox", mailbox, "--me", testenv.IMAPUser, "--ntfy", u.ntfy.URL + "/" + u.topic, "--yes"}, more...)
}

// setUp expects an init that says nothing but its two lines, and returns those.
func (u *user) setUp(args ...string) (pipeline, digest string) {
	u.Helper()
	stdout, stderr, code := u.route(args...)
	lines := strings.Split(strings.TrimSuffix(stdout, "\n"), "\n")
	if code != 0 || stderr != "" || len(lines) != 2 {
		u.Fatalf("exit %d\nstdout: %s\nstderr: %s", code, stdout, stderr)
	}
	return lines[0], lines[1]
}

// fail expects an init that ends with this code and complaint, and prints no line.
func (u *user) fail(wantCode int, want string, args ...string) (stderr string) {
	u.Helper()
	stdout, stderr, code := u.route(args...)
	if code != wantCode || stdout != "" || !strings.Contains(strings.Join(strings.Fields(stderr), " "), want) {
		u.Fatalf("want exit %d and %q; got %d\nstdout: %s\nstderr: %s", wantCode, want, code, stdout, stderr)
	}
	return stderr
}

// asCron returns a line's command with less than cron would give it: no variable at all, and the root directory.
func asCron(line string) *exec.Cmd {
	const fields = 6
	cmd := exec.Command("/bin/sh", "-c", strings.SplitN(line, " ", fields)[fields-1])
	cmd.Dir = "/"
	cmd.Env = []string{}
	return cmd
}

// tick runs a cron line, which must give cron nothing to mail.
func (u *user) tick(line string) {
	u.Helper()
	out, err := asCron(line).CombinedOutput()
	if err != nil || len(out) > 0 {
		u.Fatalf("%s\n%v: %s", line, err, out)
	}
}

// pushes returns what has come to the phone, other than tests.
func (u *user) pushes() []testenv.NtfyMessage {
	u.Helper()
	return slices.DeleteFunc(u.ntfy.Messages(u, u.topic), func(m testenv.NtfyMessage) bool {
		return m.Title == "Test from judge" || m.Title == "judge 테스트" || m.Message == ""
	})
}

// wasPushed checks that each of these things was asked for in one push, and that there was no other.
func (u *user) wasPushed(things ...string) {
	u.Helper()
	pushes := u.pushes()
	for _, thing := range things {
		if !slices.ContainsFunc(pushes, func(m testenv.NtfyMessage) bool { return strings.Contains(m.Message, thing) }) {
			u.Fatalf("no push has %q: %+v", thing, pushes)
		}
	}
	if len(pushes) != len(things) {
		u.Fatalf("want %d pushes, got %+v", len(things), pushes)
	}
}

// mailAsking is from somebody who wants a thing. Each thing has a sender, so none is part of another's matter.
func mailAsking(thing string) string {
	return fmt.Sprintf("Message-ID: <%s@client.example>\nFrom: Ana <%[1]s@client.example>\nTo: %s\nSubject: The %[1]s\n\n"+
		"Could you send me the %[1]s, please?\n", thing, testenv.IMAPUser)
}

func mailFrom(sender, id string) string {
	return fmt.Sprintf("Message-ID: <%s@example.org>\nFrom: %s\nTo: bo@client.example\nSubject: Thanks\n\nThanks, that is all.\n", id, sender)
}

func recordAsking(thing string) string {
	return fmt.Sprintf(`{"id": %q, "text": "Could you send me the %[1]s, please?"}`+"\n", thing)
}

func (u *user) maildir(name string) {
	u.Helper()
	for _, part := range []string{"cur", "new", "tmp"} {
		u.check(os.MkdirAll(u.path(name+"/"+part), 0o700))
	}
}

func same(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
