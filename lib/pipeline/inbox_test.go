package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// filledInbox routes messages, and returns their Inbox.
func filledInbox(t *testing.T, opts pipeline.RouteOptions, messages ...triage.Message) *pipeline.Inbox {
	t.Helper()
	opts.State = filepath.Join(t.TempDir(), "judge.db")
	opts.Now = func() time.Time { return time.Date(2027, 1, 11, 9, 0, 0, 0, time.UTC) }
	classify := pipeline.ClassifyOptions{Zone: time.UTC, Now: opts.Now}
	if err := pipeline.Run(t.Context(), new(tickets(messages)), classify, opts); err != nil {
		t.Fatal(err)
	}
	inbox, err := pipeline.NewInbox(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = inbox.Close() })
	return inbox
}

func asks(sources ...string) (messages []triage.Message) {
	for _, source := range sources {
		messages = append(messages, triage.Message{Source: source, ItemID: "1", Text: "Could you send me the floor plan?"})
	}
	return messages
}

func TestInboxErrorsCanBeToldApart(t *testing.T) {
	t.Parallel()
	inbox := filledInbox(t, pipeline.RouteOptions{}, asks("mail", "chat")...)
	_, ambiguous := inbox.Resolve(pipeline.Ref{Item: "1"})
	_, unknown := inbox.Correct(t.Context(), pipeline.Ref{Item: "1", Source: "mail"}, "spam")
	if !errors.Is(ambiguous, pipeline.ErrAmbiguous) || errors.Is(ambiguous, pipeline.ErrNotFound) || !errors.Is(unknown, pipeline.ErrUnknownCategory) {
		t.Errorf("got %v, and %v", ambiguous, unknown)
	}
}

func TestALoopOverThePendingMayChangeThemAndStop(t *testing.T) {
	t.Parallel()
	inbox := filledInbox(t, pipeline.RouteOptions{}, asks("a", "b", "c")...)
	for r, err := range inbox.Pending(pipeline.Filter{}) {
		if err == nil {
			_, err = inbox.Snooze(pipeline.Ref{Item: r.Route.Handle}, r.ReceivedAt.Add(time.Hour))
		}
		if err != nil {
			t.Fatal(err)
		}
		if r.Source == "b" {
			break
		}
	}
	left := ""
	for r, err := range inbox.Pending(pipeline.Filter{}) {
		if err != nil {
			t.Fatal(err)
		}
		left += r.Source
	}
	if left != "a" {
		t.Errorf("%q are pending", left)
	}
}

func TestAMutedItemIsListedAgainWhenReopened(t *testing.T) {
	t.Parallel()
	inbox := filledInbox(t, pipeline.RouteOptions{}, asks("mail", "chat")...)
	ref := pipeline.Ref{Item: "1", Source: "mail"}
	pending := func() (sources string) {
		for r, err := range inbox.Pending(pipeline.Filter{Source: ref.Source}) {
			if err != nil {
				t.Fatal(err)
			}
			sources += r.Source
		}
		return sources
	}
	if r, err := inbox.Mute(ref); err != nil || r.Route.ResolvedBy != triage.ClosedByMute || pending() != "" {
		t.Errorf("muted: %+v, %v", r.Route, err)
	}
	if r, err := inbox.Reopen(ref); err != nil || pending() != ref.Source {
		t.Errorf("reopened: %+v, %v", r.Route, err)
	}
}

// editedDiary logs the changes to its entries.
type editedDiary struct {
	diary
	log *[]string
}

func (d editedDiary) Change(_ context.Context, c triage.Change) (triage.Filed, error) {
	*d.log = append(*d.log, fmt.Sprint("remove ", c.Remove))
	return triage.Filed{ID: "entry-1"}, nil
}

func TestTheCalendarFollowsACorrection(t *testing.T) {
	t.Parallel()
	var log []string
	opts := pipeline.RouteOptions{Calendar: &pipeline.Calendar{Name: "diary", Calendar: editedDiary{log: &log}}}
	inbox := filledInbox(t, opts, triage.Message{ItemID: "1", Text: "Your appointment is confirmed for 14 January at 3:30pm."})
	_, err := inbox.Correct(t.Context(), pipeline.Ref{Item: "1"}, triage.Noise)
	if got := fmt.Sprint(log); err != nil || got != "[remove false remove true]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestADigestNamesItsItemsAndIsNoRecord(t *testing.T) {
	t.Parallel()
	var last triage.Notification
	chat := triage.NotifierFunc(func(_ context.Context, n triage.Notification) (string, error) {
		last = n
		return "", nil
	})
	opts := pipeline.RouteOptions{Burst: -1, Channels: []pipeline.Channel{{Name: "chat", Notifier: chat, Chat: true}}}
	inbox := filledInbox(t, opts, asks("a", "b", "c")...)
	if err := json.Unmarshal(last.Record, new(triage.Record)); !errors.Is(err, triage.ErrNoRecord) || len(last.Handles()) == 0 {
		t.Fatalf("%s: %v", last.Record, err)
	}
	for _, handle := range last.Handles() {
		if _, err := inbox.Get(pipeline.Ref{Item: handle}); err != nil {
			t.Error(err)
		}
	}
}
