package agenda_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// A server is a Radicale calendar.
type server struct {
	testenv.Radicale
	t *testing.T
}

func (w *world) useServer(s server) {
	w.use(config.Channels{Calendar: "caldav", CalDAV: config.CalDAV{URL: s.URL, User: s.User, Password: config.Secret{Literal: s.Password}}})
}

func (s server) do(method, name, body string) string {
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+name, strings.NewReader(body))
	must(s.t, req, err).SetBasicAuth(s.User, s.Password)
	reply, err := http.DefaultClient.Do(req)
	if err != nil || reply.StatusCode >= http.StatusMultipleChoices {
		s.t.Fatal(method, name, reply, err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return string(must(s.t, text, err))
}

// seriesMails draws what an organiser sends over the life of a weekly series.
func seriesMails(t *rapid.T) (letters []letter) {
	const zoned = ";TZID=Europe/Berlin:202703%02dT%02d0000"
	hour := 10
	for sequence := range rapid.IntRange(2, 6).Draw(t, "mails") {
		day := 4 + 7*rapid.IntRange(0, 3).Draw(t, "week")
		stamp := fmt.Sprintf(" SEQUENCE:%d DTSTAMP:20270110T0%d0000Z", sequence/2, sequence)
		occurrence := fmt.Sprintf(zoned, day, hour) + stamp
		var l letter
		switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
		case sequence == 0 || kind <= 1:
			hour = rapid.IntRange(10, 11).Draw(t, "hour")
			l = request(0, "RRULE:FREQ=WEEKLY DTSTART"+fmt.Sprintf(zoned, 4, hour)+stamp)
		case kind <= 3:
			l = request(0, "DTSTART"+fmt.Sprintf(zoned, day+1, 15)+" RECURRENCE-ID"+occurrence)
		case kind <= 5:
			l = cancellation(0, "RECURRENCE-ID"+occurrence)
		case kind == 6:
			l = cancellation(0, "RECURRENCE-ID;RANGE=THISANDFUTURE"+occurrence)
		default:
			l = cancellation(0, stamp)
		}
		letters = append(letters, l)
	}
	return letters
}

// checkAnyOrder compares the calendar after a series' mails in order with that after the
// same mails shuffled and repeated. fresh returns an empty calendar and a way to read it.
func checkAnyOrder(t *testing.T, runs int, fresh func() (*world, func() string)) {
	type trial struct{ inOrder, shuffled []letter }
	trials := rapid.Custom(func(t *rapid.T) trial {
		letters := seriesMails(t)
		repeats := rapid.SliceOfN(rapid.SampledFrom(letters), 0, 2).Draw(t, "repeats")
		return trial{inOrder: letters, shuffled: rapid.Permutation(append(repeats, letters...)).Draw(t, "order")}
	})
	live := func(letters []letter) string {
		w, read := fresh()
		for i, l := range letters {
			l.id = i + 1 // a repeat is a mail of its own, and no Date helps with the order
			w.receive(l)
		}
		return outline(read())
	}
	outcomes := map[string]bool{}
	for seed := range runs {
		trial := trials.Example(seed)
		want := live(trial.inOrder)
		outcomes[want] = true
		if got := live(trial.shuffled); got != want {
			t.Errorf("seed %d: got %q, want %q, from %+v", seed, got, want, trial.shuffled)
		}
	}
	const ample = 100 // there are only so many calendars that four weeks can end in
	if len(outcomes) < min(runs/3, ample) {
		t.Errorf("%d trials gave only %d different calendars", runs, len(outcomes))
	}
}

func TestAnyOrderEndsInTheSameFiles(t *testing.T) {
	t.Parallel()
	checkAnyOrder(t, testenv.Size(25, 1000), func() (*world, func() string) {
		w := newWorld(t)
		return w, w.text
	})
}

func TestAnyOrderEndsInTheSameRadicale(t *testing.T) {
	t.Parallel()
	s := server{Radicale: testenv.StartRadicale(t), t: t}
	checkAnyOrder(t, testenv.Size(6, 100), func() (*world, func() string) {
		s.do(http.MethodDelete, "", "")
		s.do("MKCALENDAR", "", "")
		w := newWorld(t)
		w.useServer(s)
		return w, func() string { return s.do(http.MethodGet, "", "") }
	})
}

var changes = []letter{request(2, "DTSTART:20270115T140000Z SEQUENCE:1"), cancellation(3, "SEQUENCE:2")}

func TestAnEditedFileSurvives(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.receive(request(1, thursday))
	w.edit("END:VEVENT", "BEGIN:VALARM\r\nTRIGGER:-PT5M\r\nEND:VALARM\r\nEND:VEVENT")
	before := w.text()
	if told := w.receive(changes...); told != "calendar_unchanged calendar_unchanged" || w.text() != before {
		t.Errorf("told %q, with:\n%s", told, w.text())
	}
}

func TestAnEditedEntrySurvivesInRadicale(t *testing.T) {
	t.Parallel()
	s := server{Radicale: testenv.StartRadicale(t), t: t}
	w := newWorld(t)
	w.useServer(s)
	w.receive(request(1, thursday))
	name := regexp.MustCompile(`judge-\w+\.ics`).FindString(s.do("REPORT", "",
		`<calendar-query xmlns="urn:ietf:params:xml:ns:caldav"><prop xmlns="DAV:"><getetag/></prop></calendar-query>`))
	s.do(http.MethodPut, name, strings.Replace(s.do(http.MethodGet, name, ""), "Budget", "Mine", 1))
	told := w.receive(changes...)
	if events := s.Events(t); told != "calendar_unchanged calendar_unchanged" || len(events) != 1 || events[0].Title != "Mine" {
		t.Errorf("told %q, with %v", told, events)
	}
}

func TestAnEventThatTheCalendarHasIsNotDoubled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	theirs := invitation("PUBLISH", thursday)
	must(t, 0, os.WriteFile(filepath.Join(w.dir, "synced.ics"), []byte(theirs), 0o600))
	if told := w.receive(request(1, thursday), changes[1]); told != "known_event calendar_unchanged" || w.text() != theirs {
		t.Errorf("told %q, with:\n%s", told, w.text())
	}
}

// After a restore, the calendar is ahead of the state file.
func TestEntriesFollowChangesAfterARestore(t *testing.T) {
	t.Parallel()
	inFiles := newWorld(t)
	checkRestores(t, inFiles, inFiles.text)
}

func TestEntriesFollowChangesAfterARestoreInRadicale(t *testing.T) {
	t.Parallel()
	s := server{Radicale: testenv.StartRadicale(t), t: t}
	w := newWorld(t)
	w.useServer(s)
	checkRestores(t, w, func() string { return s.do(http.MethodGet, "", "") })
}

func checkRestores(t *testing.T, w *world, text func() string) {
	w.receive(request(1, thursday))
	backup, err := os.ReadFile(w.state)
	must(t, backup, err)
	w.receive(changes[0])
	must(t, 0, os.WriteFile(w.state, backup, 0o600))
	if told := w.receive(request(4, "DTSTART:20270118T140000Z SEQUENCE:2")); told != "event_moved" || outline(text()) != "0118T140000Z" {
		t.Errorf("told %q, with:\n%s", told, text())
	}

	// This state has never had the entry, and reads of its cancellation before it can write it.
	w.state += ".older"
	records := []triage.Record{request(1, thursday).record(t), cancellation(5, "SEQUENCE:3").record(t)}
	router, err := pipeline.NewRouter(pipeline.RouteOptions{
		State: w.state, Now: func() time.Time { return monday }, Calendar: &w.calendar,
	})
	defer must(t, router, err).Close()
	must(t, 0, router.Run(t.Context(), func(context.Context) (triage.Record, error) {
		if len(records) == 0 {
			return triage.Record{}, io.EOF
		}
		next := records[0]
		records = records[1:]
		return next, nil
	}))
	if outline(text()) != "" {
		t.Errorf("the cancelled event is left:\n%s", text())
	}
}

// forgetful makes each change and then loses the answer, as a kill does.
type forgetful struct{ triage.CalendarEditor }

func (f forgetful) Change(ctx context.Context, c triage.Change) (triage.Filed, error) {
	_, err := f.CalendarEditor.Change(ctx, c)
	return triage.Filed{}, &triage.DeliveryError{Err: cmp.Or(err, errors.New("no answer")), Unknown: true}
}

func TestAChangeWithNoAnswerIsNotTakenForAnEdit(t *testing.T) {
	t.Parallel()
	letters := []letter{request(1, thursday), changes[0], changes[1], request(4, "DTSTART:20270118T090000Z SEQUENCE:3")}
	for lost := range 1 << len(letters) {
		w := newWorld(t)
		sound := w.calendar.Calendar.(triage.CalendarEditor)
		for i, l := range letters {
			w.calendar.Calendar = sound
			if lost>>i&1 == 1 {
				w.calendar.Calendar = forgetful{CalendarEditor: sound}
			}
			w.receive(l)
		}
		w.calendar.Calendar = sound
		w.receive(request(5, "DTSTART:20270119T090000Z SEQUENCE:4"))
		if got := outline(w.text()); got != "0119T090000Z" {
			t.Errorf("with the answers %04b lost: got %q", lost, got)
		}
	}
}

func TestAProgramGetsChangesOnlyIfItAsks(t *testing.T) {
	t.Parallel()
	for asks, want := range map[bool]string{
		false: "clear_event calendar_unchanged calendar_unchanged needs_action: 1 lines []",
		true:  `clear_event event_moved event_cancelled clear_event: 4 lines [create update delete create]`,
	} {
		w := newWorld(t)
		log := filepath.Join(w.dir, "log.ics")
		command := config.Command{testenv.Need(t, "sh"), "-c", `cat >> "$0"`, log}
		w.use(config.Channels{Calendar: "exec", CalendarExec: config.CalendarExec{Command: command, Changes: asks}})
		told := w.receive(request(1, thursday), changes[0], changes[1], request(4, "UID:u2 SUMMARY:Standup DTSTART:20270120T100000Z RRULE:FREQ=DAILY"))
		actions := regexp.MustCompile(`create|update|delete`).FindAllString(w.text(), -1)
		if got := fmt.Sprintf("%s: %d lines %v", told, strings.Count(w.text(), "\n"), actions); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEntriesOfTheFirstReleaseFollowChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.calendar.Target = "/tmp/judge-format-1" // where testdata/state/fill-calendar.sh had it
	must(t, 0, os.CopyFS(w.dir, os.DirFS(testenv.Path("testdata", "state", "format-1-calendar"))))
	packed, err := os.ReadFile(filepath.Join(w.dir, "judge.db.gz"))
	unpacked, err := gzip.NewReader(bytes.NewReader(must(t, packed, err)))
	state, err := io.ReadAll(must(t, unpacked, err))
	must(t, 0, cmp.Or(err, os.WriteFile(w.state, state, 0o600)))
	w.edit("SUMMARY:Roadmap", "SUMMARY:My roadmap")

	told := w.receive(
		request(6, "UID:Budget DTSTART:20270118T090000Z SEQUENCE:1"),
		cancellation(7, "UID:Hiring SUMMARY:Hiring DTSTART:20270115T100000Z SEQUENCE:1"),
		cancellation(8, "UID:Roadmap SUMMARY:Roadmap DTSTART:20270116T100000Z SEQUENCE:1"),
		letter{id: 9, from: "desk@elm.example", text: "Your dental appointment on 20 January has been moved to 21 January at 9am."},
	)
	const want = "event_moved event_cancelled calendar_unchanged event_moved: 0116T100000Z 0118T090000Z 0121T090000Z"
	if got := told + ": " + outline(w.text()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// New York's clocks go forward on 14 March 2027, and Berlin's on the 28th.
func TestKhalExpandsASeriesAcrossAClockChange(t *testing.T) {
	t.Parallel()
	khal := testenv.Need(t, "khal")
	w := newWorld(t)
	const eastern = ";TZID=Eastern~Standard~Time:202703"
	w.receive(
		request(1, "DTSTART"+eastern+"03T110000 RRULE:FREQ=WEEKLY;COUNT=5"),
		cancellation(2, "RECURRENCE-ID:20270317T150000Z SEQUENCE:1"),
		request(3, "RECURRENCE-ID"+eastern+"24T110000 DTSTART"+eastern+"25T090000 SEQUENCE:2"),
		request(4, "UID:u2 SUMMARY:Standup DTSTART;TZID=Europe/Berlin:20270322T093000 RRULE:FREQ=WEEKLY;COUNT=2"),
	)
	home := t.TempDir()
	settings := filepath.Join(home, "config")
	must(t, 0, os.WriteFile(settings, fmt.Appendf(nil, "[calendars]\n[[judge]]\npath = %s\n[sqlite]\npath = %s/khal.db\n"+
		"[locale]\nlocal_timezone = UTC\ndefault_timezone = UTC\ntimeformat = %%H:%%M\ndateformat = %%m-%%d\nlongdateformat = %%Y-%%m-%%d\n"+
		"datetimeformat = %%m-%%dT%%H:%%M\nlongdatetimeformat = %%Y-%%m-%%dT%%H:%%M\n", w.dir, home), 0o600))
	out, err := exec.CommandContext(t.Context(), khal, "-c", settings, "list", "-df", "", "-f", "{start}", "2027-03-01", "60d").CombinedOutput()
	const want = "03-03T16:00 03-10T16:00 03-22T08:30 03-25T13:00 03-29T07:30 03-31T15:00"
	if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}
