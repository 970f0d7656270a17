package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// make kills sets these.
var (
	killsFlag    = flag.Int("kills", 0, "how many processes TestKilledAtAnyInstant kills")
	programsFlag = flag.String("programs", "", "the `directory` of the built programs that it runs")
)

const (
	// killsPerUser bounds one user's mailbox and calendar, which each run has to list.
	killsPerUser = 250
	// roundsPerLog is how many rounds go into the log before it is rotated.
	roundsPerLog = 20
)

var crashNow = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// TestKilledAtAnyInstant kills one stage or both with SIGKILL, and runs again.
// The seeds fix the choices; where a kill lands is up to the machine.
func TestKilledAtAnyInstant(t *testing.T) {
	needSignals(t)
	if *programsFlag != "" {
		t.Setenv("PATH", *programsFlag+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	wanted := cmp.Or(*killsFlag, testenv.Size(40, killsPerUser)) // even the quick run meets a rotation
	k := &killer{span: 20 * time.Millisecond}
	for seed := uint64(1); k.kills() < wanted && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			k.random = rand.New(rand.NewPCG(seed, 0))
			k.harass(newBacklog(t), min(k.kills()+killsPerUser, wanted))
		})
	}
	t.Logf("%d kills (judge-classify %d, judge-route %d) in %d of %d runs",
		k.kills(), k.classifyKills, k.routeKills, k.killedRuns, k.runs)
	t.Logf("%d messages that need action, %d of them answered; %d events; %d repeats",
		k.actions, k.answered, k.events, k.repeats)
}

// A killer kills runs at random instants, and counts what comes of it.
type killer struct {
	random *rand.Rand
	// span is the time within which a kill comes. It follows how long a run takes here,
	// so that kills land all over it and some runs finish.
	span time.Duration

	runs, killedRuns int
	// A kill counts only if it was the end of a living process.
	classifyKills, routeKills          int
	actions, answered, events, repeats int
}

func (k *killer) kills() int { return k.classifyKills + k.routeKills }

// harass kills a user's runs until that many kills are made, and then lets one finish.
func (k *killer) harass(b *backlog, until int) {
	for k.kills() < until {
		b.grow()
		k.strike(b)
	}
	b.finish(b.startRun())
	delivered := b.hook.deliveries()
	b.finish(b.startRun())
	if len(b.hook.deliveries()) != len(delivered) {
		b.Error("one more run delivered more")
	}
	k.repeats += b.checkDeliveries(delivered)
	b.checkEvents()
	b.checkMatters()
	k.actions += len(b.actions)
	k.answered += len(b.answered)
	k.events += len(b.events)
}

// strike starts a run and kills one stage or both, unless they end first.
func (k *killer) strike(b *backlog) {
	p := b.startRun()
	time.Sleep(time.Duration(k.random.Float64() * float64(k.span)))
	choices := [][]*stage{{p.classify}, {p.route}, {p.classify, p.route}}
	for _, s := range choices[k.random.IntN(len(choices))] {
		_ = s.Process.Kill() // it may have ended
	}
	stderr, err := p.wait()
	k.runs++
	if p.classify.wasKilled() {
		k.classifyKills++
	}
	if p.route.wasKilled() {
		k.routeKills++
		b.cutShort[b.runs] = true
	}
	if p.classify.wasKilled() || p.route.wasKilled() {
		k.killedRuns++
		k.span = k.span * 21 / 20
		return // the survivor may well complain of half a line
	}
	k.span = k.span * 9 / 10
	if err != nil || stderr != "" {
		b.Errorf("a run that was not killed failed: %v: %s", err, stderr)
	}
}

func (s *stage) wasKilled() bool { return !s.ProcessState.Exited() }

// A backlog is one user's input, and what must come of it.
type backlog struct {
	*user
	hook    *webhook
	actions map[string]bool
	events  map[int64]bool // by their start
	// answered are the asks that the user replies to, which may be pushed before that.
	answered map[string]bool
	rounds   int

	runs     int
	cutShort map[int]bool // the runs whose judge-route was killed
}

func newBacklog(t *testing.T) *backlog {
	hook := newWebhook(t)
	config := hook.config(`, "calendar": "ics", "ics": {"dir": "calendar"}`)
	config = strings.Replace(config, "{", `{"me": "myself", `, 1)
	config = strings.Replace(config, fmt.Sprintf(`"url": %q`, hook.url), `"url_env": "HOOK"`, 1)
	b := &backlog{
		user: newUser(t, config), hook: hook,
		actions: map[string]bool{}, answered: map[string]bool{}, events: map[int64]bool{}, cutShort: map[int]bool{},
	}
	b.check(os.MkdirAll(b.path("Maildir/new"), 0o700))
	return b
}

// startRun puts the run's number in the webhook's query, which is no part of a
// destination's identity. So each delivery says which run made it.
func (b *backlog) startRun() *pipeline {
	b.runs++
	u := *b.user
	u.env = append(slices.Clip(u.env), fmt.Sprintf("HOOK=%s?%d", b.hook.url, b.runs))
	return u.start("--now="+crashNow.Format(time.RFC3339), "--resume", "chat.jsonl", "Maildir")
}

func (d delivery) run() int {
	run, _ := strconv.Atoi(d.query) // startRun wrote it
	return run
}

// grow adds a round of messages, and now and then rotates the log.
func (b *backlog) grow() {
	b.rounds++
	if b.rounds%roundsPerLog == 0 {
		b.check(os.Rename(b.path("chat.jsonl"), b.path(fmt.Sprintf("chat.jsonl.%d", b.rounds))))
	}
	start := crashNow.AddDate(0, 0, 7+b.rounds)
	event := "Your check-up is confirmed for " + start.Format("2 January 2006") + " at 9:00am."
	logged := fmt.Sprintf("task %d in the log", b.rounds)
	mailed := fmt.Sprintf("task %d by mail", b.rounds)
	asked := askOf(b.rounds)
	for _, text := range []string{event, logged, mailed, asked} {
		b.actions[text] = true
	}
	b.events[start.Unix()] = true
	b.append("chat.jsonl", fmt.Sprintf("{\"text\":%q}\n{\"text\":\"chatter\"}\n{\"text\":%q,\"from\":\"clinic\"}\n", logged, event))
	b.append(fmt.Sprintf("Maildir/new/%d.host", 1800000000+b.rounds), mailOf(fmt.Sprint(b.rounds), mailed))

	// Each round chases the last round's matter, and closes every other one.
	const line = `{"id":"%s-%d","thread":"%d","from":%q,"text":%q}` + "\n"
	b.append("chat.jsonl", fmt.Sprintf(line, "ask", b.rounds, b.rounds, "ana", asked))
	last := b.rounds - 1
	if last == 0 {
		return
	}
	b.append("chat.jsonl", fmt.Sprintf(line, "chase", last, last, "ana", askOf(last)+", any update?"))
	if last%2 == 0 {
		b.append("chat.jsonl", fmt.Sprintf(line, "reply", last, last, "myself", "Done."))
		b.answered[askOf(last)] = true
	}
}

func askOf(round int) string { return fmt.Sprintf("task %d for a reply", round) }

// checkDeliveries checks that nothing is lost, and that only a send in flight is repeated.
// A run sends one at a time, so that is the last send of a judge-route that was killed.
func (b *backlog) checkDeliveries(delivered []delivery) (repeats int) {
	// A request that a killed process left may be handled after the next run's.
	slices.SortStableFunc(delivered, func(x, y delivery) int { return cmp.Compare(x.run(), y.run()) })
	wasInFlight := map[string]bool{} // by the text of each delivery so far
	for i, d := range delivered {
		mayRepeat, isRepeat := wasInFlight[d.Text]
		switch {
		case !b.actions[d.Text]:
			b.Errorf("%q needs no action", d.Text)
		case isRepeat && !mayRepeat:
			b.Errorf("run %d repeated %q, which was not in flight at a kill", d.run(), d.Text)
		case isRepeat && !d.Route.MaybeRepeat:
			b.Errorf("run %d repeated %q without saying so", d.run(), d.Text)
		}
		isLastOfRun := i == len(delivered)-1 || delivered[i+1].run() != d.run()
		wasInFlight[d.Text] = isLastOfRun && b.cutShort[d.run()]
	}
	for text := range b.actions {
		_, arrived := wasInFlight[text]
		if !arrived && !b.answered[text] {
			b.Errorf("%q was lost", text)
		}
	}
	return len(delivered) - len(wasInFlight)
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
		asked := askOf(round)
		rows := strings.Count(pending, `"text":"`+asked)
		if (rows == 0) != b.answered[asked] || rows > 1 {
			b.Errorf("%q has %d rows, and answered is %v", asked, rows, b.answered[asked])
		}
	}
}
