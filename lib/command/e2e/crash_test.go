package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A backlog is the input of the crash test, and what must come of it.
type backlog struct {
	*user
	actions map[string]bool
	events  map[int64]bool // by their start
	// answered are the asks that the user replies to, which may be pushed before that.
	answered map[string]bool
	rounds   int
}

var crashNow = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// roundsPerLog is how many rounds go into the log before it is rotated.
const roundsPerLog = 25

// grow adds a round of messages, and now and then rotates the log.
func (b *backlog) grow() {
	b.rounds++
	if b.rounds%roundsPerLog == 0 {
		b.check(os.Rename(b.path("chat.jsonl"), b.path(fmt.Sprintf("chat.jsonl.%d", b.rounds))))
	}
	start := crashNow.AddDate(0, 0, 7+b.rounds)
	event := "Your check-up is confirmed for " + start.Format("2 January 2006") + " at 9:00am."
	logged, mailed := fmt.Sprintf("task %d in the log", b.rounds), fmt.Sprintf("task %d by mail", b.rounds)
	b.actions[event], b.actions[logged], b.actions[mailed], b.events[start.Unix()] = true, true, true, true
	b.append("chat.jsonl", fmt.Sprintf("{\"text\":%q}\n{\"text\":\"chatter\"}\n{\"text\":%q,\"from\":\"clinic\"}\n", logged, event))
	b.append(fmt.Sprintf("Maildir/new/%d.host", 1800000000+b.rounds), mailOf(fmt.Sprint(b.rounds), mailed))

	// Each round chases the last round's matter, and closes every other one.
	const line = `{"id":"%s-%d","thread":"%d","from":%q,"text":%q}` + "\n"
	asked := fmt.Sprintf("task %d for a reply", b.rounds)
	b.append("chat.jsonl", fmt.Sprintf(line, "ask", b.rounds, b.rounds, "ana", asked))
	b.actions[asked] = true
	if last := b.rounds - 1; last > 0 {
		earlier := fmt.Sprintf("task %d for a reply", last)
		b.append("chat.jsonl", fmt.Sprintf(line, "chase", last, last, "ana", earlier+", any update?"))
		if last%2 == 0 {
			b.append("chat.jsonl", fmt.Sprintf(line, "reply", last, last, "myself", "Done."))
			b.answered[earlier] = true
		}
	}
}

// TestKilledAtAnyInstant kills one stage or both with SIGKILL, and runs again.
// The seed fixes the choices; where a kill lands is up to the machine.
func TestKilledAtAnyInstant(t *testing.T) {
	needSignals(t)
	const seed = 1
	wanted := testenv.Size(30, 250) // more than roundsPerLog, so that even the quick run meets a rotation
	hook, random := newWebhook(t), rand.New(rand.NewPCG(seed, 0))
	config := strings.Replace(hook.config(`, "calendar": "ics", "ics": {"dir": "calendar"}`), "{", `{"me": "myself", `, 1)
	b := &backlog{user: newUser(t, config), actions: map[string]bool{}, answered: map[string]bool{}, events: map[int64]bool{}}
	b.check(os.MkdirAll(b.path("Maildir/new"), 0o700))
	args := []string{"--now=" + crashNow.Format(time.RFC3339), "--resume", "chat.jsonl", "Maildir"}

	// The span of the kills follows how long a run takes here, so that they land
	// all over it and some runs finish.
	span := 20 * time.Millisecond
	var runs, killedRuns, classifyKills, routeKills int
	for ; killedRuns < wanted; runs++ {
		b.grow()
		p := b.start(args...)
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		for _, s := range [][]*stage{{p.classify}, {p.route}, {p.classify, p.route}}[random.IntN(3)] {
			_ = s.Process.Kill() // it may have ended
		}
		_, _ = p.wait() // the survivor may well complain of half a line
		classifyKills, routeKills = classifyKills+p.classify.killed(), routeKills+p.route.killed()
		if p.classify.killed()+p.route.killed() > 0 {
			killedRuns, span = killedRuns+1, span*21/20
		} else {
			span = span * 9 / 10
		}
	}
	b.run(args...)
	delivered := hook.deliveries()
	if b.run(args...); len(hook.deliveries()) != len(delivered) {
		t.Error("one more run delivered more")
	}

	repeats := b.checkDeliveries(delivered)
	if repeats > routeKills {
		t.Errorf("%d repeats from %d kills of judge-route", repeats, routeKills)
	}
	b.checkEvents()
	b.checkMatters()
	t.Logf("seed %d: %d runs, %d killed (judge-classify %d times, judge-route %d); %d actions, %d events; %d repeats, all marked",
		seed, runs, killedRuns, classifyKills, routeKills, len(b.actions), len(b.events), repeats)
}

// killed is 1 for a stage that a signal ended.
func (s *stage) killed() int {
	if s.ProcessState.Exited() {
		return 0
	}
	return 1
}

func (b *backlog) checkDeliveries(delivered []delivery) (repeats int) {
	// A request that a killed process left may be handled after the marked one.
	times, unmarked := map[string]int{}, map[string]int{}
	for _, d := range delivered {
		if times[d.Text]++; !d.Route.MaybeRepeat {
			unmarked[d.Text]++
		}
		if !b.actions[d.Text] {
			b.Errorf("%q needs no action", d.Text)
		}
	}
	for text := range b.actions {
		if (times[text] == 0 && !b.answered[text]) || unmarked[text] > 1 {
			b.Errorf("%q was delivered %d times, %d of them unmarked", text, times[text], unmarked[text])
		}
	}
	return len(delivered) - len(times)
}

func (b *backlog) checkEvents() {
	files, err := filepath.Glob(b.path("calendar/*.ics"))
	b.check(err)
	times := map[int64]int{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		b.check(err)
		for _, event := range testenv.ParseEvents(b, string(data)) {
			times[event.Start.Unix()]++
		}
	}
	for start := range b.events {
		if times[start] != 1 {
			b.Errorf("the event of %v exists %d times", time.Unix(start, 0).UTC(), times[start])
		}
	}
	if len(files) != len(b.events) {
		b.Errorf("%d files for %d events", len(files), len(b.events))
	}
}

// checkMatters checks that each matter has one row until it is answered, and then none.
func (b *backlog) checkMatters() {
	pending := string(b.output("judge-route pending --now=" + crashNow.Format(time.RFC3339)))
	for round := 1; round <= b.rounds; round++ {
		asked := fmt.Sprintf("task %d for a reply", round)
		if rows := strings.Count(pending, `"text":"`+asked); (rows == 0) != b.answered[asked] || rows > 1 {
			b.Errorf("%q has %d rows, and answered is %v", asked, rows, b.answered[asked])
		}
	}
}
