package e2e

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A writer writes tasks with no id and no time, so only their place tells them apart.
type writer struct {
	*user
	written []string
}

func (w *writer) line() string {
	w.written = append(w.written, fmt.Sprintf("task %d", len(w.written)))
	return fmt.Sprintf("{\"text\":%q}\n", w.written[len(w.written)-1])
}

func (w *writer) write(n int) {
	for range n {
		w.append("chat.jsonl", w.line())
	}
}

// history calls caughtUp whenever all whole lines should have been delivered.
func (w *writer) history(caughtUp func(want []string)) {
	caughtUp(w.written)

	w.write(2) // and not read before the rotation
	w.check(os.Rename(w.path("chat.jsonl"), w.path("chat.jsonl.1")))
	w.write(3)
	caughtUp(w.written)

	w.write(2)
	data, err := os.ReadFile(w.path("chat.jsonl"))
	w.check(err)
	w.check(os.Rename(w.path("chat.jsonl.1"), w.path("chat.jsonl.2")))
	w.append("chat.jsonl.1", string(data))
	w.check(os.Truncate(w.path("chat.jsonl"), 0))
	w.write(8)
	caughtUp(w.written)

	w.write(1)
	line := w.line()
	w.append("chat.jsonl", line[:12])
	caughtUp(w.written[:len(w.written)-1])
	w.append("chat.jsonl", line[12:])
	caughtUp(w.written)
}

func TestResumeAcrossRotation(t *testing.T) {
	t.Parallel()
	hook := newWebhook(t)
	w := &writer{user: newUser(t, hook.config(""))}
	w.write(3)
	w.history(func(want []string) {
		var overlapping []*pipeline
		for range 3 {
			overlapping = append(overlapping, w.start("--resume", "chat.jsonl"))
		}
		for _, p := range overlapping {
			w.finish(p)
		}
		hook.expect(t, want)
	})
}

func (u *user) interrupt(p *pipeline) {
	u.Helper()
	u.check(p.classify.Process.Signal(os.Interrupt))
	u.finish(p)
}

func needSignals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix signals")
	}
}

func TestFollowAcrossRotation(t *testing.T) {
	t.Parallel()
	needSignals(t)
	hook := newWebhook(t)
	w := &writer{user: newUser(t, hook.config(""))}
	w.write(3)
	p := w.start("--follow", "chat.jsonl")
	w.history(func(want []string) { hook.expect(t, want) })
	w.interrupt(p)
	w.write(1)
	w.run("--resume", "chat.jsonl")
	hook.expect(t, w.written)
}

// With no judge-route to drop repeats, overlapping runs still print each line once.
func TestOverlappingRunsPrintOnce(t *testing.T) {
	t.Parallel()
	w := &writer{user: newUser(t, "{}")}
	w.write(500)
	var runs []*stage
	outputs := make([]strings.Builder, 4)
	for i := range outputs {
		s := w.stage("judge-classify", "--resume", "--ack", "printed", "chat.jsonl")
		s.Stdout = &outputs[i]
		w.check(s.Start())
		runs = append(runs, s)
	}
	printed := 0
	for i, s := range runs {
		w.check(s.Wait())
		printed += strings.Count(outputs[i].String(), "\n")
	}
	if printed != len(w.written) {
		t.Errorf("printed %d of %d lines", printed, len(w.written))
	}
}

func TestNewUIDValidity(t *testing.T) {
	t.Parallel()
	needSignals(t)
	imap, hook := testenv.Dovecot(t), newWebhook(t)
	u := newUser(t, hook.config(""))
	var tasks, mails []string
	// Each time the mailbox is made anew, with the new mail under the lowest UID.
	renumber := func() {
		tasks = append(tasks, fmt.Sprintf("task %d", len(tasks)))
		mails = append([]string{mailOf(fmt.Sprint(len(tasks)), tasks[len(tasks)-1])}, mails...)
		imap.Recreate("Work")
		imap.Append("Work", time.Now(), mails...)
	}
	renumber()
	u.firstRun("--resume", imap.URL("Work"))
	renumber()
	u.run("--resume", imap.URL("Work"))
	hook.expect(t, tasks)

	renumber()
	p := u.start("--follow", imap.URL("Work"))
	hook.expect(t, tasks)
	tasks = append(tasks, "task while idle")
	imap.Append("Work", time.Now(), mailOf("idle", "task while idle"))
	hook.expect(t, tasks)
	u.interrupt(p)
	u.run("--resume", imap.URL("Work"))
	hook.expect(t, tasks)
}
