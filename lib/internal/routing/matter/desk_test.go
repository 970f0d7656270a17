package matter_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

const (
	day    = 24 * time.Hour
	myself = "Mira Holt <mira@fern.example>"
	ana    = "Ana <ana@client.example>"
	bo     = "Bo <bo@client.example>"
)

var monday = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

// A step is a message of a story. Its id is its place in the story, from 1.
type step struct {
	after             time.Duration // since the story began
	from, to, subject string
	text              string
	// re is the step that it answers, or 0. Its thread is then that of step 1.
	re       int
	category string // a request unless it says so
	due      string
	chat     bool
	change   func(*triage.Record)
	// want is the decision and why, or just the first of them.
	want string
}

func (s step) record(place int) triage.Record {
	r := triage.Record{Message: triage.Message{
		ItemID: fmt.Sprintf("%d@mail", place), From: s.from, To: cmp.Or(s.to, myself), Subject: s.subject, Text: s.text,
		ReceivedAt: monday.Add(s.after),
	}}
	if s.chat {
		r.ItemID = fmt.Sprint(place)
	}
	if s.re != 0 {
		r.Thread = "1@mail"
		r.InReplyTo = fmt.Sprintf("%d@mail", s.re)
		r.Subject = cmp.Or(s.subject, "Re: it")
	}
	category := cmp.Or(s.category, triage.Request)
	if s.from == myself {
		category = triage.Info
	}
	r.Verdict = triage.Verdict{Category: category, Action: triage.ScheduleEN().IsAction(category), Due: s.due}
	if s.change != nil {
		s.change(&r)
	}
	return r
}

// A user has a state file and a clock.
type user struct {
	*testing.T
	path      string
	now       time.Time
	resolveOn []triage.Closer
	channels  []pipeline.Channel
}

func newUser(t *testing.T) *user {
	return &user{T: t, path: filepath.Join(t.TempDir(), "judge.db"), now: monday}
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// route routes records in one run, and returns them as they are printed.
func (u *user) route(records ...triage.Record) (routed []triage.Record) {
	u.Helper()
	for _, r := range records {
		if r.ReceivedAt.After(u.now) {
			u.now = r.ReceivedAt.Add(time.Hour)
		}
	}
	router, err := pipeline.NewRouter(pipeline.RouteOptions{
		State: u.path, Now: func() time.Time { return u.now }, Zone: time.UTC, Me: []string{myself}, ResolveOn: u.resolveOn,
		Channels: u.channels, QuietHours: "22:00-07:00", All: true, OutputNotifies: true,
		Output: func(batch []triage.Record) error {
			routed = append(routed, batch...)
			return nil
		},
	})
	u.check(err)
	defer router.Close()
	u.check(router.Run(u.Context(), func(context.Context) (triage.Record, error) {
		if len(records) == 0 {
			return triage.Record{}, io.EOF
		}
		next := records[0]
		records = records[1:]
		return next, nil
	}))
	return routed
}

// tell routes the steps one run each, and checks their decisions.
func (u *user) tell(first int, steps ...step) {
	u.Helper()
	for i, s := range steps {
		route := u.route(s.record(first + i))[0].Route
		if got := fmt.Sprint(route.Decision, " ", route.Why); !strings.HasPrefix(got, s.want) {
			u.Errorf("step %d, %q: got %s, want %s", first+i, s.text, got, s.want)
		}
	}
}

func (u *user) inbox() inbox.Inbox {
	return inbox.Inbox{
		State: store.New(u.path), Preset: triage.ScheduleEN(), Now: func() time.Time { return u.now }, Me: me.New([]string{myself}),
	}
}

// expectPending checks the rows, each written as its step and its count: "2×3".
func (u *user) expectPending(want string) {
	u.Helper()
	var rows []string
	u.check(u.inbox().Pending(inbox.Filter{}, func(r triage.Record) error {
		rows = append(rows, fmt.Sprintf("%s×%d", strings.TrimSuffix(r.ItemID, "@mail"), r.Route.Count))
		return nil
	}))
	if got := strings.Join(rows, " "); got != want {
		u.Errorf("pending: got %q, want %q", got, want)
	}
}

func (u *user) expectClosed(place int, by triage.Closer) {
	u.Helper()
	r, err := u.inbox().Get(ref(place))
	u.check(err)
	if r.Route.Status != triage.Resolved || r.Route.ResolvedBy != by {
		u.Errorf("step %d is %s by %q, want resolved by %q", place, r.Route.Status, r.Route.ResolvedBy, by)
	}
}

func ref(place int) inbox.Ref { return inbox.Ref{Item: fmt.Sprintf("%d@mail", place)} }
