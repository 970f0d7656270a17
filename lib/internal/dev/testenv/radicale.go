package testenv

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-ical"
)

// Radicale is one calendar on a real CalDAV server.
type Radicale struct {
	URL, User, Password string
}

// A CalendarEvent is an event as a calendar program reads it.
type CalendarEvent struct {
	UID, Title string
	Start, End time.Time
}

// StartRadicale runs a server with one empty calendar until the test ends.
func StartRadicale(t testing.TB) Radicale {
	t.Helper()
	r := Radicale{User: "alice", Password: "radicale-secret"}
	dir := t.TempDir()
	users := filepath.Join(dir, "users")
	if err := os.WriteFile(users, []byte(r.User+":"+r.Password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.URL = startHTTP(t, "radicale", func(addr string) []string {
		return []string{
			"--config", "",
			"--hosts", addr,
			"--storage-filesystem-folder", filepath.Join(dir, "data"),
			"--auth-delay", "0",
			"--auth-type", "htpasswd",
			"--auth-htpasswd-filename", users,
			"--auth-htpasswd-encryption", "plain",
		}
	}) + "/alice/personal/"
	r.request(t, "MKCALENDAR")
	return r
}

// Events returns all that the calendar holds.
func (r Radicale) Events(t testing.TB) []CalendarEvent {
	t.Helper()
	return ParseEvents(t, r.request(t, http.MethodGet))
}

func (r Radicale) request(t testing.TB, method string) string {
	t.Helper()
	login := http.Request{Header: http.Header{}}
	login.SetBasicAuth(r.User, r.Password)
	return fetch(t, method, r.URL, login.Header)
}

// ParseEvents reads the events of one iCalendar document.
func ParseEvents(t testing.TB, text string) []CalendarEvent {
	t.Helper()
	cal, err := ical.NewDecoder(strings.NewReader(text)).Decode()
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	var events []CalendarEvent
	for _, source := range cal.Events() {
		var e CalendarEvent
		var errs [4]error
		e.UID, errs[0] = source.Props.Text(ical.PropUID)
		e.Title, errs[1] = source.Props.Text(ical.PropSummary)
		e.Start, errs[2] = source.DateTimeStart(time.UTC)
		e.End, errs[3] = source.DateTimeEnd(time.UTC)
		if errs != [4]error{} {
			t.Fatalf("%v in:\n%s", errs, text)
		}
		events = append(events, e)
	}
	return events
}
