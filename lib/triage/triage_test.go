package triage

import (
	"strings"
	"testing"
	"time"
)

// Stored identities depend on these values. They were worked out with sha256sum.
func TestHashesAreFrozen(t *testing.T) {
	m := Message{From: "ana", Subject: "Hi", Text: "점심?", ReceivedAt: time.Date(2027, 1, 14, 9, 0, 0, 0, time.FixedZone("", 9*3600))}
	untimed := Message{Text: "hello"}
	m.Identify()
	untimed.Identify()
	got := strings.Join([]string{m.Source, m.ItemID, m.Revision, untimed.ItemID, untimed.Revision}, " ")
	if want := "default 6815ce1bddfe0df8 9ec391617b426472 e73ed94480e1f009 72c1b2dc5be960b7"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if Hash("ab", "c") == Hash("a", "bc") {
		t.Error("moving text between parts must change the hash")
	}
}

func TestDecide(t *testing.T) {
	now := time.Date(2027, 1, 11, 9, 0, 0, 0, time.UTC)
	soon := &Occasion{Start: now.Add(time.Hour), Clear: true}
	plain := Facts{}
	calendar := Facts{Calendar: true}
	with := func(effect Effect) Facts { return Facts{Calendar: true, Effect: effect} }
	quietWhenUnsure := ScheduleEN()
	quietWhenUnsure.NotifyWhenUnsure = nil
	tests := []struct {
		name     string
		preset   Preset
		verdict  Verdict
		facts    Facts
		decision Decision
		why      Why
	}{
		{"clear event", ScheduleEN(), Verdict{Category: "event", Event: soon}, with(EntryAdded), Register, WhyClearEvent},
		{"no calendar", ScheduleEN(), Verdict{Category: "event", Event: soon}, plain, Notify, WhyNeedsAction},
		{"not clear", ScheduleEN(), Verdict{Category: "event", Event: &Occasion{Start: soon.Start}}, calendar, Notify, WhyNeedsAction},
		{"unsure event", ScheduleEN(), Verdict{Category: "event", Event: soon, Unsure: true}, calendar, Notify, WhyUnsureAction},
		{"deadline", ScheduleEN(), Verdict{Category: "deadline", Event: soon}, calendar, Notify, WhyNeedsAction},
		{"reminder", ScheduleEN(), Verdict{Category: "event", Event: soon}, with(EntryKnown), Dismiss, WhyKnownEvent},
		{"edit of a registered item", ScheduleEN(), Verdict{Category: "noise"}, with(EntryLeft), Notify, WhyCalendarUnchanged},
		{"a move, whatever the words", ScheduleEN(), Verdict{Category: "info"}, with(EntryMoved), Notify, WhyEventMoved},
		{"a cancellation", ScheduleEN(), Verdict{Category: "event_change", Priority: Digest}, with(EntryRemoved), Notify, WhyEventCancelled},
		{"a reminder that asks", ScheduleEN(), Verdict{Category: "event"}, with(EntryAsks), Notify, WhyNewAsk},
		{"my own yes", ScheduleEN(), Verdict{Category: "info"}, with(EntryAgreed), Dismiss, WhyAgreed},
		{"change", ScheduleEN(), Verdict{Category: "event_change", Event: soon}, calendar, Notify, WhyCalendarUnchanged},
		{"unsure action, kept quiet", quietWhenUnsure, Verdict{Category: "request", Unsure: true}, plain, Review, WhyUnsure},
		{"unsure noise", ScheduleEN(), Verdict{Category: "noise", Unsure: true}, plain, Review, WhyUnsure},
		{"info", ScheduleKO(), Verdict{Category: "info", Event: soon}, calendar, Dismiss, WhyNoAction},
		{"another preset's action", ScheduleEN(), Verdict{Category: "refund", Action: true, Unsure: true}, plain, Notify, WhyUnsureAction},
	}
	for _, tt := range tests {
		if decision, why := tt.preset.Decide(tt.verdict, tt.facts); decision != tt.decision || why != tt.why {
			t.Errorf("%s: got %s (%s), want %s (%s)", tt.name, decision, why, tt.decision, tt.why)
		}
	}
}

func TestRegisters(t *testing.T) {
	sure := &Occasion{Clear: true}
	for verdict, want := range map[Verdict]bool{
		{Category: Appointment, Event: sure}:                   true,
		{Category: EventChange, Event: sure}:                   true,
		{Category: Appointment}:                                false,
		{Category: Appointment, Event: &Occasion{}}:            false,
		{Category: Appointment, Event: sure, Unsure: true}:     false,
		{Category: Appointment, Event: sure, Priority: Digest}: false,
		{Category: Deadline, Event: sure}:                      false,
	} {
		if got := ScheduleEN().Registers(verdict); got != want {
			t.Errorf("%+v: got %v", verdict, got)
		}
	}
}

func TestValidateNamesEveryFault(t *testing.T) {
	for _, builtin := range []Preset{ScheduleEN(), ScheduleKO()} {
		if err := builtin.Validate(); err != nil {
			t.Error(err)
		}
	}
	bad := Preset{Language: "fr", Categories: []Category{{Name: "a"}, {Name: "a"}, {}}, Action: []string{"b"}, AutoRegister: []string{"a"}}
	err := bad.Validate()
	for _, want := range []string{"twice", "categories[2]", `action: "b"`, `auto_register: "a"`, "language"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}
