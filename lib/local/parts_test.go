package local_test

import (
	"strings"
	"testing"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func forwarded(date, text string) string {
	return "\n\n---------- Forwarded message ---------\nFrom: Elm <desk@elm.example>\nDate: " + date + "\n\n" + text
}

func TestAShortPartIsNotDrowned(t *testing.T) {
	c := classifier(t, local.Options{})
	products := strings.Repeat("Wool socks\n\n20% off. Shop now\n\n", 3) + "Unsubscribe"
	if v := judge(c, products); v.Action || v.Unsure {
		t.Errorf("products alone: got %+v", v)
	}
	if v := judge(c, "Your payment failed.\n\n"+products); !v.Action && !v.Unsure {
		t.Errorf("a failure above products: got %+v", v)
	}
	note := "Could you order these for the office?"
	v := judgeMessage(c, triage.Message{Subject: "Fwd: Sale", Text: note + forwarded("1 Jan 2027", strings.Repeat(products+"\n\n", 4))})
	if v.Category != triage.Request || v.Reason != note {
		t.Errorf("a request above a forwarded advert: got %+v", v)
	}
}

func TestAnOrderBelowTheClosingIsNotDismissed(t *testing.T) {
	c := classifier(t, local.Options{})
	for ending, listed := range map[string]bool{"Ana": false, "Call Bob": true, "Ana\nCall Bob": true} {
		if v := judge(c, "See attached.\n\nThanks\n"+ending); (v.Action || v.Unsure) != listed {
			t.Errorf("%q: got %+v", ending, v)
		}
	}
}

func TestAForwardedRequest(t *testing.T) {
	c := classifier(t, local.Options{})
	request := forwarded("1 Jan 2027", "Could you send me the signed lease?")
	if v := judge(c, "This came today."+request); v.Category != triage.Request {
		t.Errorf("handed on: got %+v", v)
	}
	const report = "The lease went out this morning, and the agent has confirmed that it arrived. " +
		"Everything is settled now, and the keys are in the top drawer at reception. It all went very smoothly."
	if v := judge(c, report+request); v.Action || !v.Unsure {
		t.Errorf("as background: got %+v", v)
	}
}

func TestAForwardedTomorrowCountsFromItsOwnDay(t *testing.T) {
	c := classifier(t, local.Options{})
	const tomorrow = "Your check-up is confirmed for tomorrow at 3:30pm."
	for _, want := range []struct {
		text, date string
		clear      bool
	}{
		{text: "FYI" + forwarded("Mon, 4 Jan 2027 at 08:00", tomorrow), date: "2027-01-05", clear: true},
		{text: "FYI" + forwarded("Sun, 3 Jan 2027 at 08:00", tomorrow), date: "2027-01-04", clear: true},
		{text: "FYI" + forwarded("Fri, 1 Jan 2027 at 08:00", tomorrow), date: "2027-01-02"},
		{text: "FYI" + forwarded("1/3/27 08:00", tomorrow), date: "2027-01-05"},
		{text: "FYI" + forwarded("1/3/27 08:00", "Your check-up is confirmed for 14 January 2027 at 3:30pm."), date: "2027-01-14", clear: true},
		{text: tomorrow + forwarded("Fri, 1 Jan 2027 at 08:00", "Bring your card."), date: "2027-01-05", clear: true},
		{text: tomorrow + forwarded("Sun, 3 Jan 2027 at 08:00", tomorrow), date: "2027-01-05"},
	} {
		if o := judge(c, want.text).Event; o == nil || o.Date != want.date || o.Clear != want.clear {
			t.Errorf("%q: got %+v", want.text, o)
		}
	}
}

func TestPatchesAndLogs(t *testing.T) {
	c := classifier(t, local.Options{})
	const (
		hunk = "\n\n--- a/doc.txt\n+++ b/doc.txt\n@@ -1 +1 @@\n-Please send the form.\n+Could you please send me the signed form?"
		log  = "2027-01-04 08:00:00 INFO starting the backup\n2027-01-04 08:00:09 ERROR backup failed: disk full on db-2"
		talk = "We had a lovely time at the conference, and the talks were very good this year. " +
			"The slides are on the wiki now. Here is the old output that Ann showed in her talk, for the record.\n\n"
	)
	if v := judge(c, "The wording is friendlier now."+hunk); v.Action {
		t.Errorf("a patch: got %+v", v)
	}
	if v := judge(c, log); v.Category != triage.Alert || v.Event != nil {
		t.Errorf("a log alone: got %+v", v)
	}
	if v := judge(c, talk+log); v.Action || !v.Unsure {
		t.Errorf("a log under prose: got %+v", v)
	}
}
