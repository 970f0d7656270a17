package agenda_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/calendar"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// monday is when these tests run. Their mails were written in the hours before it.
var monday = time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC)

const (
	sam = "Sam Okoro <sam@studio.example>"
	dan = "Dan Weiss <dan@acme.example>"
)

var classifier = sync.OnceValues(func() (*pipeline.Judge, error) {
	return pipeline.NewJudge(pipeline.ClassifyOptions{Zone: time.UTC, Me: []string{sam}, Now: func() time.Time { return monday }})
})

// A letter is a mail. Its id is a small number, which is also the hour at which it was written.
type letter struct {
	id, answers            int
	from, subject, headers string
	text, html, calendar   string
	category               string // if set, the verdict's
	isMine                 bool
}

func (l letter) raw() string {
	from := cmp.Or(l.from, dan)
	to := sam
	if l.isMine {
		to = from
		from = sam
	}
	date := monday.Add(time.Duration(l.id-9) * time.Hour).Format(time.RFC1123Z)
	raw := fmt.Sprintf("From: %s\nTo: %s\nDate: %s\nMessage-ID: <%d@mail.example>\nSubject: %s\n%s", from, to, date, l.id, l.subject, l.headers)
	if l.answers != 0 {
		raw += fmt.Sprintf("In-Reply-To: <%d@mail.example>\nReferences: <1@mail.example>\n", l.answers)
	}
	raw += "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n" + l.text + "\n"
	if l.html != "" {
		raw += "--b\nContent-Type: text/html\n\n" + l.html + "\n"
	}
	if l.calendar != "" {
		raw += "--b\nContent-Type: text/calendar\n\n" + l.calendar
	}
	return raw + "--b--\n"
}

// invitation writes a calendar part. Each event is its lines, with spaces between them.
func invitation(method string, events ...string) string {
	text := "BEGIN:VCALENDAR\nMETHOD:" + method + "\n"
	for _, event := range events {
		// Of a repeated property the first counts, so these are defaults.
		lines := strings.Fields(event + " UID:u1 SUMMARY:Budget ORGANIZER:mailto:dan@acme.example")
		text += "BEGIN:VEVENT\n" + strings.ReplaceAll(strings.Join(lines, "\n"), "~", " ") + "\nEND:VEVENT\n"
	}
	return text + "END:VCALENDAR\n"
}

type failer interface {
	Helper()
	Fatal(...any)
}

func must[T any](t failer, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (l letter) record(t *testing.T) triage.Record {
	m, err := mail.Read(strings.NewReader(l.raw()), mail.Options{Zone: time.UTC})
	judge, judgeErr := classifier()
	r, err := must(t, judge, cmp.Or(err, judgeErr)).Classify(t.Context(), m.Message)
	if l.category != "" {
		r.Verdict = triage.Verdict{Category: l.category, Action: triage.ScheduleEN().IsAction(l.category), Event: r.Verdict.Event}
	}
	return must(t, r, err)
}

// A world is a state file and a calendar.
type world struct {
	t        *testing.T
	state    string
	dir      string // of an ics calendar
	calendar pipeline.Calendar
	lastTold triage.Record
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, state: filepath.Join(t.TempDir(), "judge.db"), dir: t.TempDir()}
	w.use(config.Channels{Calendar: "ics", ICS: config.ICS{Dir: config.Path(w.dir)}})
	return w
}

func (w *world) use(settings config.Channels) {
	d, err := calendar.New(settings)
	must(w.t, d, err)
	w.calendar = pipeline.Calendar{Name: d.Name, Target: d.Target, Calendar: d.Calendar, Remote: d.Remote, Idempotent: d.Idempotent}
}

// receive routes each mail in a run of its own, and returns the reasons that were printed.
func (w *world) receive(letters ...letter) string {
	var whys []string
	for _, l := range letters {
		router, err := pipeline.NewRouter(pipeline.RouteOptions{
			State: w.state, Zone: time.UTC, Now: func() time.Time { return monday }, Me: []string{sam}, RetryFor: -1,
			Calendar: &w.calendar, OutputNotifies: true, OnError: func(error) {},
			Output: func(records []triage.Record) error {
				for _, r := range records {
					w.lastTold = r
					whys = append(whys, string(r.Route.Why))
				}
				return nil
			},
		})
		r, err := must(w.t, router, err).Route(w.t.Context(), l.record(w.t))
		must(w.t, r, cmp.Or(err, router.Close()))
	}
	return strings.Join(whys, " ")
}

func (w *world) files() []string {
	paths, _ := filepath.Glob(filepath.Join(w.dir, "*.ics"))
	return paths
}

func (w *world) text() (all string) {
	for _, path := range w.files() {
		data, err := os.ReadFile(path)
		all += string(must(w.t, data, err))
	}
	return all
}

// edit replaces text in every file of the calendar.
func (w *world) edit(old, edited string) {
	for _, path := range w.files() {
		data, err := os.ReadFile(path)
		must(w.t, 0, cmp.Or(err, os.WriteFile(path, []byte(strings.ReplaceAll(string(data), old, edited)), 0o600)))
	}
}

var (
	vevent   = regexp.MustCompile(`(?s)BEGIN:VEVENT.*?END:VEVENT`)
	timeLine = regexp.MustCompile(`(?m)^(DTSTART|RRULE|EXDATE|RDATE|RECURRENCE-ID)\b.*:(\S+)`)
)

// outline writes the times of a calendar's events in short, in a fixed order.
func outline(text string) string {
	marks := map[string]string{"RRULE": "~", "EXDATE": "~not:", "RDATE": "~and:", "RECURRENCE-ID": "~for:"}
	var events []string
	for _, event := range vevent.FindAllString(text, -1) {
		var parts []string
		for _, line := range timeLine.FindAllStringSubmatch(event, -1) {
			parts = append(parts, marks[line[1]]+strings.TrimPrefix(line[2], "2027"))
		}
		slices.Sort(parts)
		events = append(events, strings.Join(parts, ""))
	}
	slices.Sort(events)
	return strings.Join(events, " ")
}

// A story is some mails, what the user is told of them, and what the calendar then has.
type story struct {
	name          string
	letters       []letter
	told, entries string
	// anyOrder says that the calendar is the same if they are read backwards.
	anyOrder bool
}

func tell(t *testing.T, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if told := w.receive(s.letters...); (told != s.told && s.told != "?") || outline(w.text()) != s.entries {
				t.Errorf("told %q with %q, want %q with %q", told, outline(w.text()), s.told, s.entries)
			}
			if !s.anyOrder {
				return
			}
			w = newWorld(t)
			for _, l := range slices.Backward(s.letters) {
				w.receive(l)
			}
			if got := outline(w.text()); got != s.entries {
				t.Errorf("backwards: got %q, want %q", got, s.entries)
			}
		})
	}
}
