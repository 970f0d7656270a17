package dates

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// TestMain fixes rapid's seed; -rapid.seed=0 asks for a random one.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "1000") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid's flags have changed")
	}
	os.Exit(m.Run())
}

// writings are ways to put t that leave no doubt.
func writings(t time.Time) []string {
	var all []string
	for _, layout := range []string{
		"Monday, January 2, 2006 at 3:04 PM", "Mon 2 Jan 3:04pm", "2 January at 3.04pm", "3:04 pm on Jan 2",
		"2006-01-02T15:04", "Jan. 2, 2006, 15:04 hrs", "02-Jan-2006 15:04", "Mon 02/01/2006 at 3:04pm",
	} {
		all = append(all, t.Format(layout))
	}
	half := map[bool]string{true: "오전", false: "오후"}[t.Hour() < 12]
	weekday := string([]rune("일월화수목금토")[t.Weekday()])
	return append(all,
		t.Format("1월 2일("+weekday+") "+half+" 3시 4분"),
		t.Format("2006년 1월 2일 "+weekday+"요일 15시 04분"),
		t.Format("2006. 1. 2. "+half+" 3:04"))
}

// drawPlan returns a zone, a time of arrival and a later time of day that no
// clock change touches.
func drawPlan(t *rapid.T) (zone *time.Location, at, start time.Time) {
	zones := []string{"UTC", "Asia/Seoul", "America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu"}
	zone = loadZone(rapid.SampledFrom(zones).Draw(t, "zone"))
	at = wednesday.Add(time.Duration(rapid.IntRange(0, 4*365*24).Draw(t, "hours")) * time.Hour).In(zone)
	start = time.Date(at.Year(), at.Month(), at.Day()+rapid.IntRange(1, 200).Draw(t, "days"),
		rapid.IntRange(4, 23).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute"), 0, 0, zone)
	return zone, at, start
}

// However a time is written, it is read right or left unclear; and a model that
// says the same is believed exactly when the grammar is sure.
func TestWrittenTimesAreReadBack(t *testing.T) {
	tried, cleared := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		zone, at, start := drawPlan(t)
		extra := rapid.SampledFrom([]string{"", " Call 555-0142.", " Room 4.30, $12.50.", " Arrive 10 minutes early."}).Draw(t, "extra")
		text := "Booked: " + rapid.SampledFrom(writings(start)).Draw(t, "writing") + "." + extra
		m := &triage.Message{Text: text, ReceivedAt: at}
		o := Find(m, text, zone)
		if o == nil || o.Clear && !o.Start.Equal(start) {
			t.Fatalf("%s: got %+v, want %v", text, o, start)
		}
		claim := Claim{Date: start.Format(time.DateOnly), Time: start.Format(clockLayout), Confirmed: true}
		if checked := Check(m, claim, zone); checked.Clear != o.Clear || !checked.Start.Equal(start) {
			t.Fatalf("%s: checked %+v, found %+v", text, checked, o)
		}
		if tried++; o.Clear {
			cleared++
		}
	})
	if cleared < tried*9/10 {
		t.Errorf("only %d of %d were clear", cleared, tried)
	}
}

func TestDoubtIsNeverClear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, at, start := drawPlan(t)
		other := start.AddDate(0, 0, rapid.IntRange(1, 30).Draw(t, "apart"))
		frame := rapid.SampledFrom([]string{"%[1]s?", "Maybe %[1]s.", "We met on %[1]s.", "%s or %s", "Booked: %s.\nBooked: %s."}).Draw(t, "frame")
		text := fmt.Sprintf(frame, rapid.SampledFrom(writings(start)).Draw(t, "first"), rapid.SampledFrom(writings(other)).Draw(t, "second"))
		if o := Find(&triage.Message{ReceivedAt: at}, text, zone); o == nil || o.Clear {
			t.Fatalf("%s: got %+v", text, o)
		}
	})
}

func TestWordSalad(t *testing.T) {
	words := strings.Fields("Friday may sat next last week the on at from to or in of by Jan 1st 31st 0 2 12 29 30 2027 1400 : . , - / ( ) ' ~ " +
		"am pm a half quarter past noon tonight day after hours UTC + ET time Asia 내일 다음 주 월 일 시 반 오후 후 금요일 이십 둘째 부터")
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 1, 12).Draw(t, "words") {
			text.WriteString(word + rapid.SampledFrom([]string{" ", ""}).Draw(t, "space"))
		}
		if fault := faultIn("", text.String()); fault != "" {
			t.Fatal(fault)
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"Thu 14 Jan 2027, 2-3pm (GMT+01:00)", "first Friday of next month at half past 7", "2027. 1. 14.(목) 오후 2시 반부터 4시까지",
		"in 2 weeks' time on Monday at 0730 New York time", "03/04/27 or the 12th", "다음 주 화 이십일일 2시간 후", "2027-01-14T08:15:00.5Z",
	} {
		f.Add("Re: x", seed)
	}
	f.Fuzz(func(t *testing.T, subject, text string) {
		if fault := faultIn(subject, text); fault != "" {
			t.Fatal(fault)
		}
	})
}

// faultIn checks what must hold of any occasion, whatever the text.
func faultIn(subject, text string) string {
	m := &triage.Message{Subject: subject, Text: text, ReceivedAt: wednesday}
	zone := loadZone("America/New_York")
	for _, o := range []*triage.Occasion{Find(m, text, zone), Check(m, Claim{text, "2027-01-14", "15:00", subject, subject, true}, zone)} {
		if o == nil {
			continue
		}
		_, err := time.Parse(time.DateOnly, o.Date)
		switch {
		case err != nil, o.Time != "" && o.Start.Format("2006-01-02 15:04") != o.Date+" "+o.Time, o.Time == "" && !o.Start.IsZero():
			return fmt.Sprintf("%q: fields disagree: %+v", text, o)
		case o.Clear && !o.Start.After(wednesday), !o.End.IsZero() && !o.End.After(o.Start):
			return fmt.Sprintf("%q: times out of order: %+v", text, o)
		case !utf8.ValidString(o.Title), utf8.RuneCountInString(o.Title) > maxTitle, strings.ContainsAny(o.Title, "\r\n"):
			return fmt.Sprintf("%q: bad title %q", text, o.Title)
		}
	}
	return ""
}

const (
	dateless       = "Could you have a look at the draft contract and let me know what you think about section 12 of it?  "
	datelessKorean = "계약서 초안 한번 보시고 의견 있으시면 편하게 말씀해 주세요 감사합니다"
)

func TestNoDateCostsNoAllocation(t *testing.T) {
	m := &triage.Message{Subject: "Re: the contract, $12.50", ReceivedAt: wednesday}
	for _, text := range []string{dateless, datelessKorean, "You may find that it sat in the sun all day."} {
		if n := testing.AllocsPerRun(10, func() { Find(m, text, time.UTC) }); n != 0 {
			t.Errorf("%s: %v allocations", text, n)
		}
	}
}

func TestDateAtTheEndOfALongText(t *testing.T) {
	text := strings.Repeat("Nothing to see here. ", 20000) + "Dentist on 14 Jan at 3pm."
	if got := show(find(text)); got != "01-14 15:00" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkFind(b *testing.B) {
	const large = 15 << 20
	fill := func(s string) string { return strings.Repeat(s, large/len(s)) + " on 14 Jan at 3pm" }
	for _, c := range []struct{ name, text string }{
		{"none", dateless},
		{"none-korean", datelessKorean},
		{"deadline", "Please send me the signed contract by Friday."},
		{"clear", "Your check-up is confirmed for 14 Jan at 3:30pm. Please arrive 10 minutes early."},
		{"15MiB-prose", fill("Nothing to see here, and nothing for you to do about it. ")},
		{"15MiB-numbers", fill("1 2 ")},
		{"15MiB-units", fill("a day ")},
		{"15MiB-pointers", fill("next ")},
		{"15MiB-word", fill("x")},
		{"15MiB-korean", fill("오전")},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := &triage.Message{ReceivedAt: wednesday}
			b.SetBytes(int64(len(c.text)))
			b.ReportAllocs()
			for b.Loop() {
				Find(m, c.text, time.UTC)
			}
		})
	}
}

// BenchmarkFindTraining gives the mean cost of a message. Over a third of these
// name a day, which is far more than in a mailbox.
func BenchmarkFindTraining(b *testing.B) {
	paths, _ := filepath.Glob(testenv.Path("testdata", "training", "*.jsonl"))
	var messages []triage.Message
	for _, path := range paths {
		for _, row := range readRows[struct{ Subject, Text string }](b, path) {
			messages = append(messages, triage.Message{Subject: row.Subject, Text: row.Text, ReceivedAt: wednesday})
		}
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		m := &messages[i%len(messages)]
		Find(m, m.Text, time.UTC)
	}
}

// BenchmarkPrefilter sets the prefilter beside a plain look-up at every word.
func BenchmarkPrefilter(b *testing.B) {
	const text = "your check-up is confirmed for 14 jan at 3:30pm, and the front desk has your forms."
	b.Run("prefilter", func(b *testing.B) {
		for b.Loop() {
			changes.in(text)
		}
	})
	b.Run("plain", func(b *testing.B) {
		changes.in(text) // builds the index
		for b.Loop() {
			for i := range len(text) - 1 {
				changes.matchAt(text, i)
			}
		}
	})
}
