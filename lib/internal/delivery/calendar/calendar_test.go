package calendar

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

var dentist = triage.Event{Key: `["mail","1"]`, Title: "Dentist, again", Start: checkUp}

// checkLines holds text to RFC 5545's rules for lines, which parsers forgive.
func checkLines(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		content, crlf := strings.CutSuffix(line, "\r\n")
		if !crlf || content == "" || len(content) > 75 || !utf8.ValidString(content) || strings.ContainsFunc(content, unicode.IsControl) {
			t.Errorf("bad line %q", line)
		}
	}
}

func TestEncoding(t *testing.T) {
	data, err := encode(dentist)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(data), "DTSTAMP:")
	_, after, _ := strings.Cut(rest, "Z\r\n")
	// The UID is part of the promise: a change would put every event in twice.
	const want = "BEGIN:VCALENDAR|PRODID:-//judge//judge-route//EN|VERSION:2.0|BEGIN:VEVENT|DTEND:20270114T090000Z|" +
		`DTSTART:20270114T080000Z|SUMMARY:Dentist\, again|UID:judge-58dbfdf466911b287041729117598fae|END:VEVENT|END:VCALENDAR|`
	if got := strings.ReplaceAll(before+after, "\r\n", "|"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzEncode(f *testing.F) {
	f.Add(strings.Repeat("한\\,;", 40) + "\r\n\xff")
	f.Fuzz(func(t *testing.T, title string) {
		e, _ := complete(triage.Event{Key: "k", Title: title, Start: checkUp})
		data, err := encode(triage.Event{Key: "k", Title: title, Start: checkUp})
		if err != nil {
			t.Fatal(err)
		}
		checkLines(t, string(data))
		if got := testenv.ParseEvents(t, string(data)); len(got) != 1 || got[0].Title != e.Title {
			t.Errorf("%q became %+v", e.Title, got)
		}
	})
}

func TestSettingsAreChecked(t *testing.T) {
	for want, settings := range map[string]config.Channels{
		`did you mean "caldav"`:                     {Calendar: "caldev"},
		"channels.ics.dir is missing":               {Calendar: "ics"},
		"channels.calendar_exec.command is missing": {Calendar: "exec"},
		"channels.caldav.url is missing":            {Calendar: "caldav"},
		"channels.caldav.url: this is not":          calDAVSettings("al:hunter2@dav.example/cal", "", ""),
		"channels.caldav.password is missing":       calDAVSettings("https://dav.example/cal", "al", ""),
		"channels.caldav.user is missing":           calDAVSettings("https://dav.example/cal", "", "hunter2"),
	} {
		if _, err := New(settings); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if d := open(t, config.Channels{}); d.Calendar != nil {
		t.Errorf("no calendar is set, but got %+v", d)
	}
}

func TestTargetOutlastsThePassword(t *testing.T) {
	a, b := open(t, calDAVSettings("https://dav.example/cal", "al", "old")), open(t, calDAVSettings("https://al:new@dav.example/cal/", "", ""))
	other := open(t, calDAVSettings("https://dav.example/work", "al", "old"))
	if a.Target != b.Target || a.Target == other.Target || b.Where != "dav.example" {
		t.Errorf("got %q, %q and %q, at %q", a.Target, b.Target, other.Target, b.Where)
	}
}

func TestDirectoryThatIsAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "calendar.ics")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	d := open(t, config.Channels{Calendar: "ics", ICS: config.ICS{Dir: config.Path(file)}})
	_, err := d.Calendar.Create(t.Context(), dentist)
	if !failure(t, err).Permanent || !strings.Contains(err.Error(), "channels.ics.dir") || d.Probe(t.Context()) == nil {
		t.Errorf("got %v", err)
	}
}

func TestOnlyStaleScratchFilesAreSwept(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*time.Hour)
	for name, at := range map[string]time.Time{".judge-1.tmp": old, ".judge-2.tmp": time.Now(), "mine.tmp": old} {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, at, at) != nil {
			t.Fatal("cannot make", path)
		}
	}
	if _, err := open(t, config.Channels{Calendar: "ics", ICS: config.ICS{Dir: config.Path(dir)}}).Calendar.Create(t.Context(), dentist); err != nil {
		t.Fatal(err)
	}
	left, _ := filepath.Glob(filepath.Join(dir, "*.tmp"))
	if len(left) != 2 || filepath.Base(left[0]) != ".judge-2.tmp" {
		t.Errorf("left %v", left)
	}
}

func TestRadicaleRefusals(t *testing.T) {
	r := testenv.StartRadicale(t)
	root := strings.TrimSuffix(r.URL, "alice/personal/")
	for _, c := range []struct{ url, password, create, probe string }{
		{r.URL, "wrong-secret", "channels.caldav.user and password", "channels.caldav.user and password"},
		{root + "alice/absent/", r.Password, "channels.caldav.url", "the server has /alice/personal/"},
		{root, r.Password, "channels.caldav.url", "the server has /alice/personal/"},
	} {
		d := open(t, calDAVSettings(c.url, r.User, c.password))
		_, err := d.Calendar.Create(t.Context(), dentist)
		if !failure(t, err).Permanent || !strings.Contains(err.Error(), c.create) || strings.Contains(err.Error(), c.password) {
			t.Errorf("%s: creating gave %v", c.url, err)
		}
		if err := d.Probe(t.Context()); err == nil || !strings.Contains(err.Error(), c.probe) {
			t.Errorf("%s: probing gave %v", c.url, err)
		}
	}
}

func TestEventThatAClientRenamedIsNotAddedAgain(t *testing.T) {
	r := testenv.StartRadicale(t)
	d := open(t, calDAVSettings(r.URL, r.User, r.Password))
	dav := d.Calendar.(editor).folder.(*collection)
	data, _ := encode(dentist)
	if reply, err := dav.send(t.Context(), http.MethodPut, dav.url.JoinPath("renamed.ics"), nil, data); err != nil || !reply.OK() {
		t.Fatal(reply, err)
	}
	if _, err := d.Calendar.Create(t.Context(), dentist); err != nil || len(r.Events(t)) != 1 {
		t.Errorf("got %v and %v", err, r.Events(t))
	}
}

func TestCalDAVWithoutAnAnswer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		checkLines(t, string(body))
		panic(http.ErrAbortHandler)
	}))
	d := open(t, calDAVSettings(server.URL+"/cal", "al", "hunter2"))
	_, err := d.Calendar.Create(t.Context(), triage.Event{Key: "k", Title: strings.Repeat("long ", 40), Start: checkUp})
	if f := failure(t, err); !f.Unknown || f.Permanent || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("hung up: got %+v", f)
	}
	server.Close()
	_, err = d.Calendar.Create(t.Context(), dentist)
	if f := failure(t, err); f.Unknown || f.Permanent || d.Probe(t.Context()) == nil {
		t.Errorf("down: got %+v", f)
	}
}

func TestCalDAVAnswersThatMislead(t *testing.T) {
	create := func(answer http.HandlerFunc) error {
		server := httptest.NewServer(answer)
		defer server.Close()
		_, err := open(t, calDAVSettings(server.URL+"/cal", "", "")).Calendar.Create(t.Context(), dentist)
		return err
	}
	err := create(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Please log in</html>") })
	if !failure(t, err).Permanent || !strings.Contains(err.Error(), "login page") {
		t.Errorf("a login page: got %v", err)
	}
	err = create(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPut {
			http.NotFound(w, r)
			return
		}
		http.Error(w, "Calendar object with uid already exists in this calendar collection.", http.StatusBadRequest)
	})
	if err != nil {
		t.Errorf("older Nextcloud's word for a UID that it has: got %v", err)
	}
}
