package calendar

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// A rig is a calendar's settings, and a way to read back what it holds.
type rig struct {
	settings config.Channels
	events   func(*testing.T) []testenv.CalendarEvent
}

func icsRig(t *testing.T) rig {
	dir := filepath.Join(t.TempDir(), "not", "yet there")
	return rig{config.Channels{Calendar: "ics", ICS: config.ICS{Dir: config.Path(dir)}}, func(t *testing.T) (events []testenv.CalendarEvent) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			text := readFile(t, filepath.Join(dir, entry.Name()))
			checkLines(t, text)
			events = append(events, testenv.ParseEvents(t, text)...)
		}
		return events
	}}
}

func calDAVSettings(url, user, password string) config.Channels {
	return config.Channels{Calendar: "caldav", CalDAV: config.CalDAV{URL: url, User: user, Password: config.Secret{Literal: password}}}
}

func calDAVRig(t *testing.T) rig {
	r := testenv.StartRadicale(t)
	return rig{calDAVSettings(strings.TrimSuffix(r.URL, "/"), r.User, r.Password), func(t *testing.T) []testenv.CalendarEvent { return r.Events(t) }}
}

func execRig(t *testing.T) rig {
	log := filepath.Join(t.TempDir(), "events")
	command := config.Command{testenv.Need(t, "sh"), "-c", `cat >> "$0"; wc -l < "$0"`, log}
	return rig{config.Channels{Calendar: "exec", CalendarExec: config.CalendarExec{Command: command}}, func(t *testing.T) (events []testenv.CalendarEvent) {
		text, _ := os.ReadFile(log)
		for line := range strings.Lines(string(text)) {
			var e triage.Event
			if err := json.Unmarshal([]byte(line), &e); err != nil {
				t.Fatal(err)
			}
			events = append(events, testenv.CalendarEvent{UID: fmt.Sprint(len(events) + 1), Title: e.Title, Start: e.Start, End: e.End})
		}
		return events
	}}
}

func TestContract(t *testing.T) {
	for name, start := range map[string]func(*testing.T) rig{"ics": icsRig, "caldav": calDAVRig, "exec": execRig} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			c := contract{r, open(t, r.settings)}
			t.Run("a probe creates nothing", c.probe)
			t.Run("the instant holds in any zone", c.zones)
			t.Run("titles come back as they were", c.titles)
			t.Run("an event without a start is refused", c.refusal)
			if c.Idempotent {
				t.Run("never twice", c.neverTwice)
			}
		})
	}
}

type contract struct {
	rig
	Destination
}

var checkUp = time.Date(2027, 1, 14, 8, 0, 0, 0, time.UTC)

// create adds an event and reads it back by its id.
func (c contract) create(t *testing.T, e triage.Event) testenv.CalendarEvent {
	t.Helper()
	id, err := c.Calendar.Create(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	events := c.events(t)
	i := slices.IndexFunc(events, func(e testenv.CalendarEvent) bool { return e.UID == id })
	if i < 0 {
		t.Fatalf("%s is not among %v", id, events)
	}
	return events[i]
}

func (c contract) probe(t *testing.T) {
	if err := c.Probe(t.Context()); err != nil || len(c.events(t)) != 0 {
		t.Errorf("got %v and %v", err, c.events(t))
	}
}

// 3 pm in Bangkok is 8 am in UTC, and must not become 8 am in Bangkok.
func (c contract) zones(t *testing.T) {
	for i, zone := range []*time.Location{time.FixedZone("Asia/Bangkok", 7*3600), time.FixedZone("", -210*60), time.Local, time.UTC} {
		start := checkUp.In(zone)
		got := c.create(t, triage.Event{Key: fmt.Sprint("zone", i), Title: "Check-up", Start: start, End: start.Add(20 * time.Minute)})
		if !got.Start.Equal(checkUp) || got.End.Sub(got.Start) != 20*time.Minute {
			t.Errorf("%v became %v", start, got)
		}
	}
}

func (c contract) titles(t *testing.T) {
	long := strings.Repeat("치과 예약 🦷", 30)
	for title, want := range map[string]string{
		`Tea; cake, and a \n or \ "more": yes`: `Tea; cake, and a \n or \ "more": yes`,
		long:                                   long,
		"x\r\nEND:VEVENT\r\nBEGIN:VEVENT\x00":  "x END:VEVENT BEGIN:VEVENT",
		"":                                     "Event",
	} {
		got := c.create(t, triage.Event{Key: `["../mail","` + want + `"]`, Title: title, Start: checkUp})
		if got.Title != want || got.End.Sub(got.Start) != time.Hour {
			t.Errorf("%q became %+v", title, got)
		}
	}
}

func (c contract) refusal(t *testing.T) {
	before := len(c.events(t))
	_, err := c.Calendar.Create(t.Context(), triage.Event{Key: "no start"})
	if !failure(t, err).Permanent || len(c.events(t)) != before {
		t.Errorf("got %v", err)
	}
}

func (c contract) neverTwice(t *testing.T) {
	before := len(c.events(t))
	e := triage.Event{Key: "once", Title: "First", Start: checkUp}
	var racers sync.WaitGroup
	for range 6 {
		other := open(t, c.settings)
		racers.Go(func() {
			if _, err := other.Calendar.Create(t.Context(), e); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	got := c.create(t, triage.Event{Key: e.Key, Title: "Second", Start: checkUp.Add(time.Hour)})
	if added := len(c.events(t)) - before; added != 1 || got.Title != "First" {
		t.Errorf("%d added, and it is %+v", added, got)
	}
}

func open(t *testing.T, settings config.Channels) Destination {
	t.Helper()
	d, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func failure(t *testing.T, err error) *triage.DeliveryError {
	t.Helper()
	f, ok := errors.AsType[*triage.DeliveryError](err)
	if !ok {
		t.Fatalf("got %v, want a DeliveryError", err)
	}
	return f
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
