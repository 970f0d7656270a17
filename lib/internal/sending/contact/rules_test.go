package contact

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/sjson"
	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

const monday = "2026-06-15T12:00:00Z"

func to(recipient string) []byte {
	return packet(fmt.Sprintf(`{"recipient":%q,"channel":"sms"}`, recipient))
}

// The expectation walks minute by minute, over the nights when clocks change.
func TestTheScheduleOpensAtTheFirstAllowedMinute(t *testing.T) {
	days := rapid.SampledFrom([]string{"sun", "mon", "sat", "fri-sun", "tue-thu"})
	hours := rapid.SampledFrom([]string{"", "02:15-02:45", "01:30-03:00", "22:00-02:30", "09:00-17:00"})
	testenv.Check(t, func(t *rapid.T) {
		policy, err := parsePolicy(fmt.Appendf(nil, `{"quiet_hours":%q,"send_windows":{"days":%q,"hours":%q}}`,
			hours.Draw(t, "quiet"), days.Draw(t, "days"), hours.Draw(t, "hours")), "test")
		if err != nil {
			t.Skip("never open")
		}
		zone := must(time.LoadLocation(rapid.SampledFrom([]string{"America/New_York", "Australia/Lord_Howe"}).Draw(t, "zone")))
		change := at(rapid.SampledFrom([]string{"2027-03-14", "2027-04-04", "2027-10-03", "2027-11-07"}).Draw(t, "day") + "T00:00:00Z")
		from := change.Add(time.Duration(rapid.IntRange(-3*minutesInDay, minutesInDay).Draw(t, "minute")) * time.Minute).In(zone)
		want := from
		for policy.QuietHours.Contains(want) || !policy.schedule.inWindow(want) {
			want = want.Add(time.Minute)
		}
		if got := policy.schedule.next(from); !got.Equal(want) {
			t.Fatalf("from %v: got %v, want %v", from, got, want)
		}
	})
}

func suppressing(t *testing.T, name, list string) (path string, e Evaluator, err error) {
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	policy, err := parsePolicy(fmt.Appendf(nil, `{"suppress":"*@rival.example","suppress_file":%q}`, path), "test")
	return path, Evaluator{Policy: policy, Now: func() time.Time { return at(monday) }}, err
}

func TestSuppressionLists(t *testing.T) {
	for name, list := range map[string]string{
		"lines.txt":      "# opted out, by date\r\nNovák, Ana <Ana@x.example>\r\n\r\n+1 (202) 555-0143",
		"one-column.csv": "\ufeff\"ana@x.example\"\n\"12025550143\"\n",
		"export.csv":     "Email Address;Phone;Reason\nANA@x.example;;bounce\nbo@x.example;+1 202 555 0143;\"said: stop; now\"\n",
	} {
		_, e, err := suppressing(t, name, list)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for who, want := range map[string]string{
			"ana@x.example":    "suppressed check_failed:delivery_allowed",
			"+12025550143":     "suppressed check_failed:delivery_allowed",
			"cy@Rival.example": "suppressed check_failed:delivery_allowed",
			"cy@x.example":     "",
			"":                 "missing_context:delivery.recipient check_unknown:contact_window_clear",
		} {
			if got := strings.Join(evaluate(e, false, to(who)).ReasonCodes, " "); got != want {
				t.Errorf("%s, %q: got %q, want %q", name, who, got, want)
			}
		}
	}
}

func TestASuppressionListThatCannotBeReadLetsNothingThrough(t *testing.T) {
	for _, list := range []string{
		"ana@x.example,bounce\nbo@x.example,stop\n", "ana@x.example bounced\n", `["ana@x.example"]`, "\xe9@x.example",
		`{"recipient":"ana"}`, "",
	} {
		if _, _, err := suppressing(t, "list.txt", list); err == nil {
			t.Errorf("%q was accepted", list)
		}
	}
}

func TestAnOptOutCountsWithoutARestart(t *testing.T) {
	path, e, err := suppressing(t, "list.txt", "# nobody")
	if err != nil || evaluate(e, false, to("ana")).Decision != rubric.Send {
		t.Fatalf("an empty list: %v", err)
	}
	if err := os.WriteFile(path, []byte("ana\n"), 0o600); err != nil || evaluate(e, false, to("ana")).Decision != rubric.Hold {
		t.Errorf("the change was not seen: %v", err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Batch(false).Score(nil); err == nil {
		t.Error("scoring goes on without the list")
	}
}

func heldOut(policy string) (people []int) {
	p := must(parsePolicy([]byte(policy), "test"))
	for i := range 10_000 {
		if p.holdsOut(fmt.Sprint(i)) {
			people = append(people, i)
		}
	}
	return people
}

func TestTheHoldoutIsAStableShare(t *testing.T) {
	tenth := heldOut(`{"holdout":0.1}`)
	if len(tenth) < 900 || len(tenth) > 1100 {
		t.Errorf("%d of 10,000 are held out", len(tenth))
	}
	// Who is in it must outlast an upgrade. These were worked out with Python's hashlib.
	if want := []int{7, 9, 19, 25, 30}; !slices.Equal(tenth[:len(want)], want) {
		t.Errorf("the first are %v, want %v", tenth[:len(want)], want)
	}
	fifth := heldOut(`{"holdout":0.2,"name":"other","thresholds":{"send":90}}`)
	if slices.ContainsFunc(tenth, func(i int) bool { return !slices.Contains(fifth, i) }) {
		t.Error("a larger share, under other rules, lets somebody go")
	}
	if slices.Equal(tenth, heldOut(`{"holdout":0.1,"holdout_seed":"q3"}`)) {
		t.Error("the seed changes nothing")
	}
}

func TestAHoldoutFillsOnlyItsOwnCaps(t *testing.T) {
	const caps = `"caps":[{"max":1,"per":"7d"},{"max":1,"per":"7d","by":"channel"}]`
	control := fmt.Sprint(heldOut(`{"holdout":0.1}`)[0])
	e := evaluator(t, `{"holdout":0.1,`+caps+`}`, monday)
	if r := evaluate(e, true, to(control+".0")); r.Decision != rubric.Hold || !isHoldout(r) || *r.Score != 93.75 {
		t.Fatalf("got %s", r.AppendJSON(nil))
	}
	if r := evaluate(e, true, to(control)); isHoldout(r) || r.ReasonCodes[0] != "cap_reached" {
		t.Errorf("a second message is %v", r.ReasonCodes)
	}
	if r := evaluate(e, false, to("ana")); r.Decision != rubric.Send {
		t.Errorf("the channel's one slot is gone: %v", r.ReasonCodes)
	}
	e.Policy = must(parsePolicy([]byte(`{`+caps+`}`), "test"))
	if r := evaluate(e, false, to(control)); r.Decision != rubric.Send {
		t.Errorf("with the holdout ended: %v", r.ReasonCodes)
	}
}

func TestEachSlotGoesToTheBestWhateverTheOrder(t *testing.T) {
	draft := func(who string, timing int) *rubric.Packet {
		return must(rubric.Parse(must(sjson.SetBytes(to(who), "assessment.dimensions.timing.rating", timing)), at(monday)))
	}
	winners := []*rubric.Packet{draft("ana", 4), draft("bo", 3)}
	drafts := append([]*rubric.Packet{draft("ana", 2), draft("ana", 3), draft("bo", 2), draft("cy", 2), draft("di", 0)}, winners...)
	e := evaluator(t, `{"caps":[{"max":1,"per":"7d"},{"max":2,"per":"1d","by":"channel"}]}`, monday)
	testenv.Check(t, func(t *rapid.T) {
		packets := rapid.Permutation(drafts).Draw(t, "order")
		for i, r := range must(e.Batch(false).ScoreBest(packets)) {
			if (r.Decision == rubric.Send) != slices.Contains(winners, packets[i]) {
				t.Fatalf("packet %d is %s", i, r.Decision)
			}
		}
	})
}

func TestWhichReportsAreOneSend(t *testing.T) {
	const day = 24
	for name, c := range map[string]struct {
		reserved, reported []int // hours after the first
		want               string
	}{
		"a retry":                   {nil, []int{0, day - 1}, "sent 0"},
		"a day later":               {nil, []int{0, day}, "sent 0, sent 24"},
		"a log given twice":         {nil, []int{0, 7 * day, 0, 7 * day}, "sent 0, sent 168"},
		"confirmed after a weekend": {[]int{0}, []int{3 * day}, "sent 72"},
		"an old log confirms none":  {[]int{7 * day}, []int{0, 0}, "sent 0, reserved 168"},
		"the nearest is confirmed":  {[]int{0, 7 * day}, []int{7*day + 1}, "reserved 0, sent 169"},
		"two slots, two reports":    {[]int{0, 0}, []int{0, 0}, "sent 0, sent 0"},
	} {
		e := evaluator(t, `{"caps":[{"max":9,"per":"1d"}]}`, monday)
		after := func(hours int) string { return at(monday).Add(time.Duration(hours) * time.Hour).Format(time.RFC3339) }
		for _, hours := range c.reserved {
			evaluate(e, true, packet(`{"recipient":"ana","send_at":"`+after(hours)+`"}`))
		}
		for _, hours := range c.reported {
			report(e, `{"recipient":"ana","id":"no-show-report","at":"`+after(hours)+`"}`)
		}
		var got []string
		err := ledger(e).Each(Filter{}, func(s *store.Send) error {
			got = append(got, fmt.Sprint(StatusOf(s, e.Now()), " ", s.At.Sub(at(monday)).Hours()))
			return nil
		})
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s: %v", name, got, c.want, err)
		}
	}
}

func TestALongLedgerIsWalkedOnce(t *testing.T) {
	l := ledger(evaluator(t, "{}", monday))
	sends := make([]store.Send, mostInALease+2)
	for i := range sends {
		sends[i] = store.Send{Recipient: "ana", At: at(monday), Reserved: i%2 == 0}
	}
	must(l.Record(sends...))
	visits := 0
	count := func(*store.Send) error {
		visits++
		return nil
	}
	if err := l.Release(Filter{}, count); err != nil || visits != len(sends)/2 {
		t.Errorf("released %d: %v", visits, err)
	}
	if err := l.Each(Filter{Recipient: "ana"}, count); err != nil || visits != len(sends) {
		t.Errorf("visited %d in all: %v", visits, err)
	}
}
