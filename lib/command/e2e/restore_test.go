package e2e

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// Each input is given a message, and returns the argument that names it.
var growingInputs = map[string]func(u *user, id, text string) string{
	"log": func(u *user, _, text string) string {
		u.append("in.jsonl", fmt.Sprintf("{\"text\":%q}\n", text))
		return "in.jsonl"
	},
	"maildir": func(u *user, id, text string) string {
		for _, dir := range []string{"new", "cur", "tmp"} {
			u.check(os.MkdirAll(u.path("mail/"+dir), 0o700))
		}
		u.append("mail/tmp/"+id, mailOf(id, text))
		u.check(os.Rename(u.path("mail/tmp/"+id), u.path("mail/new/"+id)))
		return "mail"
	},
}

func askFor(n int) (id, text string) {
	return fmt.Sprint("m", n), fmt.Sprintf("Could you send me the slides for job %d?", n)
}

func (u *user) awaitItems(want int) {
	u.Helper()
	testenv.Eventually(u, fmt.Sprint(want, " notified items"), func() bool {
		return strings.Count(string(u.output("judge-route export")), `"status":"notified"`) == want
	})
}

func TestAFollowerReadsAgainWhatARestoredFileLacks(t *testing.T) {
	t.Parallel()
	needSignals(t)
	ways := map[string]string{"log": "mv backup.db judge.db", "maildir": "judge-route restore backup.db"}
	for kind, add := range growingInputs {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, "{}")
			receive := func(n int) string {
				id, text := askFor(n)
				return add(u, id, text)
			}
			input := receive(1)
			p := u.start("--follow", input)
			u.awaitItems(1)
			u.output("judge-route backup backup.db")
			receive(2)
			u.awaitItems(2)
			u.output(ways[kind])
			receive(3)
			u.awaitItems(3)
			u.interrupt(p)
			if again := u.run("--resume", input); again != "" {
				t.Errorf("the next run notified %s", again)
			}
		})
	}
}

func TestSalvageHasInputsGiveAgainWhatIsLostWhole(t *testing.T) {
	t.Parallel()
	const messages = 300
	for kind, add := range growingInputs {
		u := newUser(t, "{}")
		var input string
		for n := range messages {
			id, text := askFor(n)
			input = add(u, id, text)
		}
		u.run("--resume", input)
		u.run("--resume", input)
		u.output("judge-route prune")
		data, err := os.ReadFile(u.path("judge.db"))
		u.check(err)
		first, _, _ := strings.Cut(string(u.output("judge-route export")), "\n")
		for page := range slices.Chunk(data, os.Getpagesize()) { // its item, and its record
			if strings.Contains(string(page), gjson.Get(first, "revision").Str) {
				clear(page)
			}
		}
		u.check(os.WriteFile(u.path("judge.db"), data, 0o600))

		if said, err := u.shell("judge-route doctor").Output(); err == nil || !strings.Contains(string(said), "salvage") {
			t.Errorf("%s: doctor: %v: %s", kind, err, said)
		}
		salvage := u.shell("judge-route salvage new.db")
		if err := salvage.Run(); err == nil || !strings.Contains(salvage.stderr.String(), "items are missing") {
			t.Errorf("%s: salvage: %v: %s", kind, err, &salvage.stderr)
		}
		u.output("judge-route restore new.db")
		missing := messages - strings.Count(string(u.output("judge-route export")), "\n")
		notified := strings.Count(u.run("--resume", input), "\n")
		total := strings.Count(string(u.output("judge-route export")), "\n")
		if missing == 0 || notified != missing || total != messages {
			t.Errorf("%s: %d were missing, %d were notified, and there are now %d", kind, missing, notified, total)
		}
	}
}

func TestALostStateFileIsReportedOnce(t *testing.T) {
	t.Parallel()
	hook := newWebhook(t)
	u := newUser(t, fmt.Sprintf(`{"channels": {"notifier": ["webhook", "ntfy"], "calendar": "ics",
		"webhook": {"url": %q}, "ntfy": {"url": "%[1]s/topic", "buttons": true}, "ics": {"dir": "calendar"}}}`, hook.url))
	u.output(`echo '{"text":"haha that is so funny"}' | judge-classify | judge-route --mark-seen`)
	u.check(os.Truncate(u.path("judge.db"), 0))
	route := u.shell("judge-route")
	err := route.Run()
	if said := route.stderr.String(); err == nil || strings.Count(said, "\n") != 1 || !strings.Contains(said, "now empty") {
		t.Errorf("%v: %s", err, said)
	}
}

func TestAWaitNamesTheHolderAndEndsOnASignal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says who has a lock")
	}
	u := newUser(t, "{}")
	u.inbox(1)
	u.run("in.jsonl")
	lock := flock.New(u.path("judge.db.lock"))
	u.check(lock.Lock())
	defer lock.Close()

	waiter := u.stage("judge-route", "pending")
	waiter.Stderr = nil
	stderr, err := waiter.StderrPipe()
	u.check(err)
	u.check(waiter.Start())
	lines := bufio.NewScanner(stderr)
	if !lines.Scan() || !strings.Contains(lines.Text(), fmt.Sprint("held by process ", os.Getpid())) {
		t.Errorf("it said %q", lines.Text())
	}
	u.check(waiter.Process.Signal(syscall.SIGTERM))
	if !lines.Scan() || !strings.Contains(lines.Text(), "gave up waiting") || waiter.Wait() == nil {
		t.Errorf("after the signal it said %q", lines.Text())
	}
}
