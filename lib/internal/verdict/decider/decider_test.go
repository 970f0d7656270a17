package decider

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/triage"
)

func list(t testing.TB, o Options, corrections ...lesson.Correction) *List {
	t.Helper()
	o.Preset = triage.ScheduleEN()
	o.Zone = time.UTC
	l, err := New(o, Studies{})
	if err != nil {
		t.Fatal(err)
	}
	l, err = New(o, l.Study(corrections, Studies{}))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func verdict(l *List, m triage.Message) triage.Verdict {
	m.Identify()
	r := triage.Record{Message: m}
	l.Decide(context.Background(), []*triage.Record{&r}, nil)
	return r.Verdict
}

func TestWhatWasNotReadIsNeverSurelyDismissed(t *testing.T) {
	const advert = "Flash sale! 40% off everything, today only. Shop now."
	dismisses := triage.ClassifierFunc(func(context.Context, triage.Message) (triage.Verdict, error) {
		return triage.Verdict{Category: triage.Noise}, nil
	})
	correction := lesson.Correction{Text: advert, Category: triage.Noise}
	for name, c := range map[string]struct {
		list   *List
		unsure bool
	}{
		"embedded":   {list: list(t, Options{}), unsure: true},
		"me":         {list: list(t, Options{Me: []string{"shop"}}), unsure: true},
		"model":      {list: list(t, Options{Model: ModelOf(dismisses)}), unsure: true},
		"rule":       {list: list(t, Options{Rules: []Rule{{From: "shop", Category: triage.Noise}}})},
		"correction": {list: list(t, Options{}, correction)},
	} {
		if v := verdict(c.list, triage.Message{From: "shop", Text: advert}); v.Action || v.Unsure {
			t.Errorf("%s, read whole: got %+v", name, v)
		}
		if v := verdict(c.list, triage.Message{From: "shop", Text: advert, Truncated: true}); v.Unsure != c.unsure {
			t.Errorf("%s, cut: got %+v", name, v)
		}
		if v := verdict(c.list, triage.Message{From: "shop", Subject: advert}); v.Unsure != c.unsure {
			t.Errorf("%s, with no words: got %+v", name, v)
		}
	}
	cut := triage.Message{Text: "Could you send me the slides?", Truncated: true}
	if v := verdict(list(t, Options{}), cut); !v.Action || v.Unsure {
		t.Errorf("a request that was cut: got %+v", v)
	}
}

func TestAwayNotes(t *testing.T) {
	const away = "I am out of the office until Monday 18 January. For urgent matters, please contact Bo."
	automatic := map[string]string{"auto-submitted": "auto-replied"}
	l := list(t, Options{})
	for _, c := range []struct {
		m              triage.Message
		action, unsure bool
	}{
		{m: triage.Message{Subject: "Re: Plan", Text: away, Headers: automatic}},
		{m: triage.Message{Subject: "Out of office: next week", Text: "Could you cover my shift?"}, unsure: true},
		{m: triage.Message{Subject: "Plan", Text: away}, action: true},
		{m: triage.Message{Subject: "Ticket 12", Text: "Could you send us the log file?", Headers: automatic}, unsure: true},
	} {
		if v := verdict(l, c.m); v.Action != c.action || (!v.Action && v.Unsure != c.unsure) {
			t.Errorf("%+v: got %+v", c.m, v)
		}
	}
}

func TestRulesMatchAnySpelling(t *testing.T) {
	for _, c := range []struct{ pattern, text string }{
		{pattern: "Zoë", text: "Zoe\u0308"},
		{pattern: "Zoe\u0308", text: "ZOË"},
		{pattern: "세금", text: "\u1109\u1166\u1100\u1173\u11b7"},
		{pattern: "pay now", text: "pay\u00a0n\u200bow"},
		{pattern: "pay\u00a0now", text: "pay now"},
		{pattern: "（광고", text: "(광고)"},
		{pattern: `total\t12`, text: "total\t12"},
	} {
		for _, rule := range []Rule{{Text: c.pattern}, {Subject: c.pattern}, {From: c.pattern}, {To: c.pattern}} {
			rule.Category = triage.Alert
			m := triage.Message{From: c.text, To: c.text, Subject: c.text, Text: c.text}
			if v := verdict(list(t, Options{Rules: []Rule{rule}}), m); v.Backend != "rule" {
				t.Errorf("%+v does not match %q", rule, c.text)
			}
		}
	}
}

func TestAPatternMatchesWhatItsExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	join := func(parts []string, most int) (text string) {
		for range 1 + random.IntN(most) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	words := []string{"ask", "ASK", "aſk", "pay", "a", " ", "ÉTÉ", "été", "σας", "ΣΑΣ", "세금계"}
	syntax := append([]string{"|", "?", "+", "*", "(ask|pay)", "(pay|a)", "(?-i:pay)", "(été){2}", "^", `\b`, "."}, words...)
	matched := 0
	for range 20_000 {
		source := join(syntax, 4)
		re, err := regexp.Compile("(?i)" + source)
		if err != nil {
			continue
		}
		p, _ := compilePattern(source)
		f := newField(join(words, 6))
		want := re.MatchString(f.raw)
		if p.matches(&f) != want {
			t.Fatalf("%q on %q: want %v", source, f.raw, want)
		}
		if want && len(p.needs) > 0 {
			matched++
		}
	}
	if matched < 500 {
		t.Errorf("only %d matches went through the filter", matched)
	}
}

func BenchmarkTextRules(b *testing.B) {
	m := triage.Message{Text: strings.Repeat("Thanks for the notes from the meeting, which I have now read and filed. ", 60)}
	for _, count := range []int{0, 100} {
		var o Options
		for i := range count {
			o.Rules = append(o.Rules, Rule{Text: fmt.Sprintf(`promo%d\.example`, i), Category: triage.Noise})
		}
		l := list(b, o)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				verdict(l, m)
			}
		})
	}
}
