package clock_test

import (
	"errors"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

func TestParseCell(t *testing.T) {
	seoul := time.FixedZone("", 9*3600)
	want := time.Date(2027, time.January, 14, 15, 30, 0, 0, seoul)
	for _, cell := range []string{
		"2027-01-14 15:30", "14/01/2027 15:30", "1/14/27 3:30 PM", "1/14/2027, 3:30:00\u202fpm", "14.01.2027 15:30:00",
		"14-Jan-27 15:30", "14 January 2027 15:30", "Thursday, January 14, 2027 at 3:30 p.m.", "Jan 14, 2027 3:30PM",
		"2027. 1. 14. 오후 3:30:00", "2027년 1월 14일 오후 3:30", "2027/01/14 1:30:00 AM GMT-5", "1/14/2027 6:30 GMT",
		"46401.6458333333", "46401,6458333333",
	} {
		got, err := clock.ParseCell(cell, seoul, "")
		if err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", cell, got, err)
		}
	}
	for _, cell := range []string{"31/02/2027", "14 Foo 2027", "1/14/2027 25:00", "soon", "1041"} {
		if _, err := clock.ParseCell(cell, seoul, ""); !errors.Is(err, clock.ErrInstant) {
			t.Errorf("%q: got %v", cell, err)
		}
	}
}

func TestDateOrder(t *testing.T) {
	if _, err := clock.ParseCell("03/04/2027", time.UTC, ""); !errors.Is(err, clock.ErrTwoReadings) {
		t.Errorf("with no order: got %v", err)
	}
	for order, want := range map[clock.DateOrder]time.Month{clock.DayFirst: time.April, clock.MonthFirst: time.March} {
		got, err := clock.ParseCell("03/04/2027", time.UTC, order)
		if err != nil || got.Month() != want {
			t.Errorf("%s: got %v, %v", order, got, err)
		}
	}
	if _, err := clock.ParseCell("14/01/2027", time.UTC, clock.MonthFirst); err == nil {
		t.Error("a date that contradicts the order was read")
	}
}
