//go:build unix

// Package year lives through a year with judge-classify and judge-route, in virtual time.
//
// The programs are the real ones, run inside this process on real files and a real
// state file. Around them are:
//
//   - a machine, with a clock, a disk and cron or a supervisor (machine_test.go);
//   - a network with a webhook, an ntfy server and a calendar (network_test.go,
//     services_test.go, ntfy_test.go);
//   - people and monitors, who write to the user, and the user's answers (life_test.go,
//     presses_test.go);
//   - mishaps (mishaps_test.go);
//   - a model of what the user should have been told, which shares no code with the
//     programs (model_test.go).
//
// The seed fixes all that the world does. Goroutines that are ready at the same
// instant may still run in any order.
package year

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

var (
	seedFlag  = flag.Uint64("seed", 1, "the seed of the year")
	diaryFlag = flag.Int("diary", 60, "how many of the last things that happened a failure shows")
)

func TestMain(m *testing.M) {
	flag.Parse()
	// go test would log each of a million opened files, to a disk that is sometimes full.
	_ = flag.Set("test.testlogfile", "") // the flag is the testing package's own
	os.Exit(m.Run())
}

// TestYear cannot be parallel: a full disk is a limit on the whole process.
func TestYear(t *testing.T) {
	testenv.Isolate(t)
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, *seedFlag)
		defer w.end()
		w.reckon() // the first run makes the state file
		for day := range testenv.Size(42, 365) {
			w.liveDay(day)
		}
		w.reckon()
		w.stopAt(w.diary.lacks("kill", "prune", "backup", "restore", "press: Tomorrow", "message: move"))
	})
}

var newYear = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// A world is all that surrounds the programs.
type world struct {
	t       *testing.T
	seed    uint64
	random  *rand.Rand // for the test's own goroutine alone
	diary   *diary
	machine *machine
	network *network
	model   *model
	life    *life

	deck     []mishap // those that are still to come before any comes again
	troubles []func() // the ends of the mishaps that are under way
	// backedUp is when the backup was made, by the timers' clock.
	backedUp atomic.Pointer[time.Time]
}

func newWorld(t *testing.T, seed uint64) *world {
	time.Sleep(time.Until(newYear))
	w := &world{t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	clock := new(clock)
	w.diary = &diary{clock: clock, counts: map[string]int{}}
	w.model = newModel(w.diary, clock)
	w.network = newNetwork(w.model)
	w.machine = newMachine(t, clock, w.network, w.model, w.diary)
	w.life = newLife(w)
	return w
}

const (
	// The user changes between cron and --follow after a week.
	daysPerHabit = 7
	// The machine is a laptop. It is awake for a spell, which is over two of the
	// programs' 30-second rounds, at each of these hours. The first is in quiet hours.
	spell = 70 * time.Second
	// allowance is how long after the last trouble all must have been delivered.
	allowance = 2 * time.Hour
)

var wakingHours = []time.Duration{3, 9, 14}

// liveDay brings news and mishaps. Most days end with all troubles over, and a reckoning.
func (w *world) liveDay(day int) {
	if day%daysPerHabit == 0 {
		w.machine.setFollowing(day/daysPerHabit%2 == 0)
	}
	for _, hour := range wakingHours {
		w.machine.clock.sleepUntil(newYear.AddDate(0, 0, day).Add(hour * time.Hour))
		if w.oneIn(2) {
			w.beginMishap()
		}
		w.life.goOn()
		w.machine.pass(spell)
		w.stopAt(w.model.wrongs())
	}
	if !w.oneIn(5) {
		w.reckon()
	}
}

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

// reckon ends all troubles, and gives the programs time to make good. Nobody helps
// them: a process that is running is left to find its own way.
func (w *world) reckon() {
	for _, end := range w.troubles {
		end()
	}
	w.troubles = nil
	w.diary.write("all is well again")
	var missing []string
	for pause, began := time.Second, time.Now(); time.Since(began) < allowance; pause += pause / 2 {
		w.machine.pass(pause)
		w.stopAt(w.model.wrongs())
		missing = w.missing()
		if len(missing) == 0 {
			w.model.confirm()
			return
		}
	}
	w.stopAt(missing)
}

// missing says what is still not as it should be. The cheaper questions come first.
func (w *world) missing() []string {
	if untold := w.model.untold(); len(untold) > 0 {
		return untold
	}
	if wrong := w.model.compareCalendar(w.network.calendar.starts(w.t)); len(wrong) > 0 {
		return wrong
	}
	if stale := w.model.staleCards(); len(stale) > 0 {
		return stale
	}
	pending, _ := w.machine.route("pending")
	if wrong := w.model.comparePending(pending); len(wrong) > 0 {
		return wrong
	}
	if health, ok := w.machine.route("health"); !ok {
		return []string{"health fails: " + gjson.Get(health, "problems").Raw}
	}
	return nil
}

func (w *world) stopAt(faults []string) {
	if len(faults) == 0 {
		return
	}
	story := w.diary.last(*diaryFlag)
	w.machine.shutDown()
	w.t.Fatalf("\n%s\n\nseed %d, %s:\n%s",
		story, w.seed, w.machine.clock.trueTime().Format(time.DateOnly), strings.Join(faults, "\n"))
}

func (w *world) end() {
	w.machine.shutDown()
	w.network.close()
	w.t.Logf("seed %d:\n%s", w.seed, w.diary.summary())
}
