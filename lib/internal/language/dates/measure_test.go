package dates

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// These tests give the figures in docs/design/figures.md on dates; run them with -v.

func readRows[Row any](t testing.TB, path string) (rows []Row) {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for lines := bufio.NewScanner(f); lines.Scan(); {
		var row Row
		if err := json.Unmarshal(lines.Bytes(), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// The even lines of these files served in development, so only the odd count.
func TestMeasureRecognizersText(t *testing.T) {
	for _, set := range []struct {
		name                       string
		total, right, wronglyClear int
	}{
		{name: "dates-en.jsonl", total: 156, right: 90, wronglyClear: 1},
		{name: "dates-ko.jsonl", total: 52, right: 34, wronglyClear: 0},
	} {
		name := set.name
		var total, right, cleared, wrong int
		for i, row := range readRows[struct{ Text, Reference, Expect string }](t, testenv.Data(t, name)) {
			if i%2 == 1 {
				continue
			}
			at, err := time.Parse("2006-01-02T15:04:05", row.Reference)
			if err != nil {
				t.Fatal(err)
			}
			o := Find(&triage.Message{ReceivedAt: at}, row.Text, time.UTC)
			hasTime := len(row.Expect) > len(time.DateOnly)
			ok := o != nil && o.Date == row.Expect[:10] && (!hasTime || o.Time == row.Expect[11:16])
			isClear := o != nil && o.Clear
			total++
			right += score(ok, 1)
			cleared += score(isClear, 1)
			wrong += score(isClear && !ok, 1)
		}
		t.Logf("%s: %d of %d right; %d clear, of which %d wrong", name, right, total, cleared, wrong)
		if total != set.total || right < set.right || wrong > set.wronglyClear {
			t.Errorf("%s: want at least %d of %d right, and at most %d clear but wrong",
				name, set.right, set.total, set.wronglyClear)
		}
	}
}

func TestMeasurePublicMessages(t *testing.T) {
	measureEvents(t, 7, 3, testenv.Data(t, "messages-en.jsonl"), testenv.Data(t, "messages-ko.jsonl"))
}

func TestMeasureHeldOutMessages(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Path("testdata", "heldout", "*.jsonl"))
	measureEvents(t, 49, 31, paths...)
}

// measureEvents scores the rows that are labelled as events, of which wantClear
// are labelled clear and wantOpen are not.
func measureEvents(t *testing.T, wantClear, wantOpen int, paths ...string) {
	type row struct {
		Label, Subject, Text, Date, Time string
		Clear                            bool
		ReceivedAt                       time.Time `json:"received_at"`
	}
	var plain, found, wrong, open, overconfident int
	for _, path := range paths {
		for _, r := range readRows[row](t, path) {
			if r.Label != triage.Appointment {
				continue
			}
			o := Find(&triage.Message{Subject: r.Subject, ReceivedAt: r.ReceivedAt}, zones.Join(zones.Divide(r.Text, zones.Envelope{}), zones.Kind.IsWords), time.UTC)
			isClear := o != nil && o.Clear
			if !r.Clear {
				open++
				overconfident += score(isClear, 1)
				continue
			}
			ok := isClear && o.Date == r.Date && o.Time == r.Time
			plain++
			found += score(ok, 1)
			wrong += score(isClear && !ok, 1)
		}
	}
	t.Logf("of %d clear events, %d clear and right, %d clear and wrong; of %d others, %d marked clear",
		plain, found, wrong, open, overconfident)
	if plain != wantClear || found != wantClear {
		t.Errorf("want %d clear events, all marked clear and right", wantClear)
	}
	if open != wantOpen || overconfident > 0 {
		t.Errorf("want %d other events, none marked clear", wantOpen)
	}
}
