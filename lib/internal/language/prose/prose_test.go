package prose

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\rc\u2028d": "a\nb\nc\nd",
		"\ufeffpl\u200bea\u00adse\u00a0\u202esign\x00":      "please sign",
		"Zoe\u0308 e\u200b\u0301":                           "Zoë é",
		"pl\u200dea\u200cse \u200c \u200c":                  "please  ",
		"می\u200cخواهم":                                     "می\u200cخواهم",
		"👩🏽\u200d💻 ❤️\u200d🔥":                               "👩🏽\u200d💻 ❤️\u200d🔥",
		"ＯＫ？":                                               "OK?",
		"\u1112\u1161\u11ab\u1100\u1173\u11af \u1100\u1161": "한글 가",
	} {
		if got := Visible(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func sentences(text string) (all []string) {
	for s, rest := Cut(text); s != ""; s, rest = Cut(rest) {
		all = append(all, s)
	}
	return all
}

func TestCut(t *testing.T) {
	const wrapped = "We went over the whole of the budget yesterday and I wonder if you\ncould check it."
	for _, want := range [][]string{
		{"Hi.", "Can you come?!", "Good"},
		{"Dr. J. Lee is in at 3 p.m. on Jan. 4, e.g. for $3.50.", "See example.com."},
		{"Come at 3 p.m.", "Bring ID."},
		{"안녕하세요~", "내일 3~4시 되세요?", "네."},
		{wrapped, "Thanks"},
		{"We went over the whole of the budget yesterday afternoon.", "Could\nyou check it?"},
		{"We went over the whole of the budget yesterday.", "Please ask\nBob to check the figures for March before we send them on to the\nbank."},
	} {
		if got := sentences(strings.Join(want, " ")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := sentences("完了です。「本当？」と聞かれた！？请回复"); !slices.Equal(got, []string{"完了です。", "「本当？」と聞かれた！？", "请回复"}) {
		t.Errorf("wide stops gave %q", got)
	}
	if got := sentences("That is fine. Thanks\nBob"); len(got) != 3 {
		t.Errorf("a closing gave %q", got)
	}
	if got := sentences("Hi Bob\nsend it\n\nAnn"); len(got) != 3 {
		t.Errorf("short lines gave %q", got)
	}
	if got := sentences(strings.Repeat("가", 500)); len(got) != 2 || !utf8.ValidString(got[0]) {
		t.Errorf("a long word gave %q", got)
	}
}

func FuzzCut(f *testing.F) {
	f.Add("Done.\n\nOn 4 Jan, Ann wrote:\n> Send it?\nNo.\n-- \nBob")
	f.Add("---- Forwarded message ----\nFrom: a\nSubject: 자료\n\n> 보내 주세요~ 네\xff\u1112\u1161")
	f.Fuzz(func(t *testing.T, text string) {
		own := Visible(text)
		if !utf8.ValidString(own) || strings.ContainsAny(own, "\r\x00\u200b\u202e") {
			t.Fatalf("Visible gave %q", own)
		}
		all := sentences(own)
		for _, s := range all {
			if len(s) > longestSentence || !utf8.ValidString(s) {
				t.Fatalf("Cut gave %q", s)
			}
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if squeeze(strings.Join(all, "")) != squeeze(own) {
			t.Fatalf("the sentences %q are not all of %q", all, own)
		}
	})
}
