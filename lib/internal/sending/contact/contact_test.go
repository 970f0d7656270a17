package contact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/sjson"
	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func at(s string) time.Time { return must(time.Parse(time.RFC3339, s)) }

func evaluator(t *testing.T, policy, now string) Evaluator {
	return Evaluator{
		Policy: must(parsePolicy([]byte(policy), "test")),
		Store:  store.New(t.TempDir() + "/state.db"),
		Now:    func() time.Time { return at(now) },
	}
}

// packet is one that earns send on its own, with this delivery.
func packet(delivery string) []byte {
	return must(sjson.SetRawBytes(must(os.ReadFile(testenv.Path("testdata", "packets", "send.json"))), "delivery", []byte(delivery)))
}

func ledger(e Evaluator) Ledger { return Ledger{Store: e.Store, Now: e.Now} }

func report(e Evaluator, reports ...string) {
	var sends []store.Send
	for _, text := range reports {
		send, skipped, err := SendReader{Now: e.Now, Zone: time.UTC}.Read([]byte(text))
		if err != nil || skipped != "" {
			panic(fmt.Sprint(err, skipped))
		}
		sends = append(sends, send)
	}
	must(ledger(e).Record(sends...))
}

func evaluate(e Evaluator, reserve bool, raw []byte) *rubric.Result {
	return must(e.Batch(reserve).Score([]*rubric.Packet{must(rubric.Parse(raw, e.Now()))}))[0].Result
}

// outcome is the contact check's status, and the next allowed time if any.
func outcome(t *testing.T, r *rubric.Result) string {
	t.Helper()
	status := r.Checks[4].Status
	if (status == rubric.Pass) != (r.Decision == rubric.Send) {
		t.Errorf("the check is %s but the decision is %s", status, r.Decision)
	}
	if r.NextAllowedAt.IsZero() {
		return string(status)
	}
	return string(status) + " " + r.NextAllowedAt.UTC().Format(time.RFC3339)
}

func TestCaps(t *testing.T) {
	const (
		weekly  = `{"caps":[{"max":1,"per":"7d"}]}`
		twice   = `{"caps":[{"max":2,"per":"7d"}]}`
		byTopic = `{"caps":[{"max":1,"per":"7d","by":["recipient","topic"]}]}`
		onSMS   = `{"caps":[{"max":1,"per":"7d","channel":["sms","push"]}]}`
		ana     = `{"recipient":"ana","channel":"email","topic":"import","timezone":"UTC"}`
	)
	sent := func(recipient string, day int, more string) string {
		return fmt.Sprintf(`{"recipient":%q,"at":"2026-06-%02dT22:00:00Z"%s}`, recipient, day, more)
	}
	for name, c := range map[string]struct {
		policy, delivery, want string
		sends                  []string
	}{
		"nothing sent":              {weekly, ana, "pass", nil},
		"another recipient":         {weekly, ana, "pass", []string{sent("anabel", 14, ""), sent("Ana", 14, "")}},
		"long ago":                  {weekly, ana, "pass", []string{sent("ana", 7, "")}},
		"this week":                 {weekly, ana, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, "")}},
		"scheduled":                 {weekly, ana, "fail 2026-06-25T22:00:00Z", []string{sent("ana", 18, "")}},
		"far ahead":                 {weekly, ana, "pass", []string{sent("ana", 28, "")}},
		"under a cap of two":        {twice, ana, "pass", []string{sent("ana", 10, "")}},
		"over a cap of two":         {twice, ana, "fail 2026-06-18T22:00:00Z", []string{sent("ana", 13, ""), sent("ana", 9, ""), sent("ana", 11, "")}},
		"one id, two people":        {weekly, ana, "fail 2026-06-17T22:00:00Z", []string{sent("bo", 10, `,"id":1`), sent("ana", 10, `,"id":1`)}},
		"one id twice":              {twice, ana, "pass", []string{sent("ana", 10, `,"id":1`), sent("ana", 10, `,"id":"1"`)}},
		"one id a day later":        {twice, ana, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, `,"id":1`), sent("ana", 11, `,"id":1`)}},
		"a display name":            {weekly, `{"recipient":"ana@x.example"}`, "fail 2026-06-17T22:00:00Z", []string{sent("Ana <Ana@x.example>", 10, "")}},
		"a phone number":            {weekly, `{"recipient":"+1 (202) 555-0143"}`, "fail 2026-06-17T22:00:00Z", []string{sent("12025550143", 10, "")}},
		"an id as a float":          {weekly, `{"recipient":7031.0}`, "fail 2026-06-17T22:00:00Z", []string{sent("7031", 10, "")}},
		"the cap's channel":         {onSMS, `{"recipient":"ana","channel":"SMS"}`, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, `,"channel":"push"`)}},
		"not the cap's channel":     {onSMS, ana, "pass", []string{sent("ana", 10, `,"channel":"sms"`)}},
		"sent by another channel":   {onSMS, `{"recipient":"ana","channel":"sms"}`, "pass", []string{sent("ana", 10, `,"channel":"email"`)}},
		"sent by no channel":        {onSMS, `{"recipient":"ana","channel":"sms"}`, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, "")}},
		"no channel":                {onSMS, `{"recipient":"ana"}`, "unknown", nil},
		"no need of a recipient":    {onSMS, `{"channel":"email"}`, "pass", nil},
		"the cap's topic":           {`{"caps":[{"max":0,"per":"1d","topic":"Import"}]}`, ana, "fail", nil},
		"to go when it is free":     {weekly, `{"recipient":"ana","send_at":"2026-06-17T22:00:00Z"}`, "pass", []string{sent("ana", 10, "")}},
		"to go when it is taken":    {weekly, `{"recipient":"ana","send_at":"2026-06-27T00:00:00Z"}`, "fail 2026-07-05T22:00:00Z", []string{sent("ana", 28, "")}},
		"to go in the past":         {weekly, `{"recipient":"ana","send_at":"2026-01-01T00:00:00Z"}`, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, "")}},
		"to go in quiet hours":      {`{"quiet_hours":"21:00-08:00"}`, `{"timezone":"UTC","send_at":"2026-06-15T23:00:00Z"}`, "fail 2026-06-16T08:00:00Z", nil},
		"a default zone":            {`{"quiet_hours":"21:00-08:00","default_timezone":"Asia/Seoul"}`, `{}`, "fail 2026-06-15T23:00:00Z", nil},
		"a zone of their own":       {`{"quiet_hours":"21:00-08:00","default_timezone":"Asia/Seoul"}`, ana, "pass", nil},
		"in a window":               {`{"send_windows":{"days":"Mon-Fri","hours":"9am-5pm"}}`, ana, "pass", nil},
		"before a window":           {`{"send_windows":[{"days":["tues","thursday"],"hours":"09:00-17:00"}]}`, ana, "fail 2026-06-16T09:00:00Z", nil},
		"days round the week":       {`{"send_windows":{"days":"sat-sun"},"quiet_hours":"21:00-08:00"}`, ana, "fail 2026-06-20T08:00:00Z", nil},
		"a window past midnight":    {`{"send_windows":{"days":"sun","hours":"22:00-13:00"}}`, ana, "pass", nil},
		"from a cap into a weekend": {`{"caps":[{"max":1,"per":"7d"}],"send_windows":{"days":"mon-fri"}}`, ana, "fail 2026-06-22T00:00:00Z", []string{sent("ana", 13, "")}},
		"another topic":             {byTopic, ana, "pass", []string{sent("ana", 10, `,"topic":"export"`)}},
		"the same topic":            {byTopic, ana, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, `,"topic":"Import"`)}},
		"a send with no topic":      {byTopic, ana, "fail 2026-06-17T22:00:00Z", []string{sent("ana", 10, "")}},
		"across recipients":         {`{"caps":[{"max":2,"per":"7d","by":["channel"]}]}`, `{"channel":"email"}`, "fail 2026-06-17T22:00:00Z", []string{sent("bo", 10, ""), sent("cy", 11, "")}},
		"a cap of none":             {`{"caps":[{"max":0,"per":"1d"}]}`, ana, "fail", nil},
		"into quiet hours":          {`{"caps":[{"max":1,"per":"7d"}],"quiet_hours":"21:00-08:00"}`, ana, "fail 2026-06-18T08:00:00Z", []string{sent("ana", 10, "")}},
		"no delivery":               {weekly, "null", "unknown", nil},
		"no topic":                  {byTopic, `{"recipient":"ana"}`, "unknown", nil},
		"no zone":                   {`{"quiet_hours":"21:00-08:00"}`, `{"recipient":"ana"}`, "unknown", nil},
	} {
		t.Run(name, func(t *testing.T) {
			e := evaluator(t, c.policy, "2026-06-15T12:00:00Z")
			report(e, c.sends...)
			if got := outcome(t, evaluate(e, false, packet(c.delivery))); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestQuietHours(t *testing.T) {
	// New York springs forward on 14 March 2027, and falls back on 1 November 2026.
	for _, c := range [][3]string{
		{"21:00-08:00", "2026-06-15T20:59:59-04:00", "pass"},
		{"21:00-08:00", "2026-06-15T21:00:00-04:00", "fail 2026-06-16T12:00:00Z"},
		{"21:00-08:00", "2026-06-16T00:00:00-04:00", "fail 2026-06-16T12:00:00Z"},
		{"21:00-08:00", "2026-06-16T07:59:59-04:00", "fail 2026-06-16T12:00:00Z"},
		{"21:00-08:00", "2026-06-16T08:00:00-04:00", "pass"},
		{"21:00-08:00", "2027-03-13T22:00:00-05:00", "fail 2027-03-14T12:00:00Z"},
		{"21:00-08:00", "2026-10-31T22:00:00-04:00", "fail 2026-11-01T13:00:00Z"},
		{"21:00-02:30", "2027-03-13T22:00:00-05:00", "fail 2027-03-14T07:00:00Z"}, // 02:30 never comes
		{"21:00-01:30", "2026-11-01T01:10:00-05:00", "fail 2026-11-01T06:30:00Z"}, // 01:30 comes twice
	} {
		e := evaluator(t, `{"quiet_hours":"`+c[0]+`"}`, c[1])
		e.Store = nil
		if got := outcome(t, evaluate(e, false, packet(`{"timezone":"America/New_York"}`))); got != c[2] {
			t.Errorf("%s at %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestLedgerNeverLoosens(t *testing.T) {
	e := evaluator(t, `{"caps":[{"max":1,"per":"7d"}]}`, "2026-06-15T12:00:00Z")
	for _, status := range []string{"fail", "unknown"} {
		raw := must(sjson.SetBytes(packet(`{"recipient":"ana"}`), "assessment.checks.contact_window_clear.status", status))
		if got := outcome(t, evaluate(e, false, raw)); got != status {
			t.Errorf("a clear ledger turned %s into %s", status, got)
		}
	}
}

func TestBatchCountsEachSendOnce(t *testing.T) {
	for _, reserve := range []bool{false, true} {
		e := evaluator(t, `{"caps":[{"max":3,"per":"7d"}]}`, "2026-06-15T12:00:00Z")
		batch, good := e.Batch(reserve), must(rubric.Parse(packet(`{"recipient":"ana"}`), e.Now()))
		weak := must(rubric.Parse(must(sjson.SetBytes(packet(`{"recipient":"ana"}`), "assessment.dimensions.actionability.rating", 1)), e.Now()))
		results := must(batch.Score([]*rubric.Packet{weak, good}))
		report(e, `{"recipient":"ana","id":"no-show-report"}`) // as a sender would, for the one just passed
		results = append(results, must(batch.Score([]*rubric.Packet{good}))...)
		results = append(results, must(batch.Score([]*rubric.Packet{good, good}))...)
		var got []rubric.Decision
		for _, r := range results {
			got = append(got, r.Decision)
		}
		if want := []rubric.Decision{"revise", "send", "send", "send", "hold"}; !slices.Equal(got, want) {
			t.Errorf("reserve %v: got %v, want %v", reserve, got, want)
		}
	}
}

func TestBatchUnderTwoCaps(t *testing.T) {
	for _, perLease := range []int{1, 5} {
		e := evaluator(t, `{"caps":[{"max":1,"per":"7d"},{"max":2,"per":"1d","by":["channel"]}]}`, "2026-06-15T12:00:00Z")
		var packets []*rubric.Packet
		for _, to := range [][2]string{{"ana", "sms"}, {"ana", "sms"}, {"bo", "sms"}, {"cy", "sms"}, {"cy", "email"}} {
			packets = append(packets, must(rubric.Parse(packet(fmt.Sprintf(`{"recipient":%q,"channel":%q}`, to[0], to[1])), e.Now())))
		}
		batch := e.Batch(false)
		var got []string
		for some := range slices.Chunk(packets, perLease) {
			for _, r := range must(batch.Score(some)) {
				got = append(got, outcome(t, r.Result))
			}
		}
		if want := []string{"pass", "fail 2026-06-22T12:00:00Z", "pass", "fail 2026-06-16T12:00:00Z", "pass"}; !slices.Equal(got, want) {
			t.Errorf("%d a lease: got %q, want %q", perLease, got, want)
		}
	}
}

// The expectation counts the sends in every span, second by second.
func TestNextIsTheFirstFreeInstant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most, span := rapid.IntRange(1, 4).Draw(t, "max"), rapid.Int64Range(1, 12).Draw(t, "span")
		sends, now := rapid.SliceOfN(rapid.Int64Range(0, 40), 0, 12).Draw(t, "sends"), rapid.Int64Range(0, 40).Draw(t, "now")
		slices.Sort(sends)
		want := now
		for start := want - span + 1; start <= want; start++ {
			if inSpan := slices.DeleteFunc(slices.Clone(sends), func(s int64) bool { return s < start || s >= start+span }); len(inSpan) >= most {
				want++
				start = want - span
			}
		}
		tally := tally{most: most, span: time.Duration(span) * time.Second}
		for _, s := range sends {
			tally.times = append(tally.times, time.Unix(s, 0))
		}
		if got := tally.next(time.Unix(now, 0)).Unix(); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestHashCoversContactRules(t *testing.T) {
	hash := func(policy string) string { return must(parsePolicy([]byte(policy), "test")).id.Hash }
	week := hash(`{"caps":[{"max":1,"per":"7d"}]}`)
	if hash(`{"caps":[{"max":1,"per":"1w","by":["recipient"]}]}`) != week || hash(`{"caps":[{"max":2,"per":"7d"}]}`) == week ||
		hash(`{}`) == week || hash(`{}`) == hash(`{"quiet_hours":"21:00-08:00"}`) {
		t.Error("the hash does not follow the rules")
	}
}

func FuzzPolicy(f *testing.F) {
	for _, name := range []string{"considerate.json", "recipient-first.json"} {
		f.Add(must(os.ReadFile(testenv.Path("testdata", "policies", name))))
	}
	now := at("2026-06-15T22:00:00Z")
	p := must(rubric.Parse(packet(`{"recipient":"ana","channel":"c","topic":"t","timezone":"UTC"}`), now))
	f.Fuzz(func(t *testing.T, doc []byte) {
		if !json.Valid(doc) || bytes.Contains(doc, []byte("_file")) {
			return
		}
		policy, err := parsePolicy(doc, "fuzz")
		if err != nil {
			return
		}
		r := policy.score(p, now, func(g group) *tally { return g.tally([]store.Send{{At: now}}) })
		if out := r.AppendJSON(nil); !json.Valid(out) || !r.NextAllowedAt.IsZero() && !r.NextAllowedAt.After(now) {
			t.Fatalf("got %s", out)
		}
	})
}

func FuzzParseSend(f *testing.F) {
	f.Add([]byte(`{"recipient":"Ana@x","id":7,"topic":"t","at":"9999-12-31T23:00:00-05:00"}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		reader := SendReader{Now: func() time.Time { return time.Unix(0, 0) }, Zone: time.UTC}
		if s, skipped, err := reader.Read(raw); err == nil && skipped == "" {
			if _, err := json.Marshal(s); err != nil || s.Recipient == "" {
				t.Fatalf("%+v cannot be kept: %v", s, err)
			}
		}
	})
}
