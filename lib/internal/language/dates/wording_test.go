package dates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// Each file is a table for checkTable, on one way in which wording misleads.
func TestTrickyWording(t *testing.T) {
	paths, _ := filepath.Glob("testdata/wording/*.txt")
	if len(paths) == 0 {
		t.Fatal("no tables")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			table, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkTable(t, string(table))
		})
	}
}

func TestJustAfterMidnight(t *testing.T) {
	monday := &triage.Message{ReceivedAt: time.Date(2027, 1, 11, 0, 20, 0, 0, time.UTC)}
	for text, want := range map[string]string{
		"See you tomorrow at 10am":          "01-12 10:00 ?",
		"낼 오전 10시에 봐":                       "01-12 10:00 ?",
		"다음 주 수요일 오후 3시":                    "01-20 15:00 ?",
		"See you tomorrow, Tuesday, at 3pm": "01-12 15:00",
		"See you tomorrow, 12 Jan, at 3pm":  "01-12 15:00",
		"See you today at 10am":             "01-11 10:00",
		"See you on Wednesday at 10am":      "01-13 10:00",
	} {
		if got := show(Find(monday, text, time.UTC)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// The fast searches must agree with the plain ones that they stand for.
func FuzzScanners(f *testing.F) {
	for _, seed := range []string{"", "If", "we had  MET é 7", "seven b  so is", "thanks for@[`{ 내일 못 가", "a longer line, reserved"} {
		f.Add(seed)
	}
	set := phrases{list: "if|is|met|reserv*|thanks for|'ll|내일|못 "}
	f.Fuzz(func(t *testing.T, s string) {
		lower, tidy, found := []byte(s), !strings.Contains(s, "  "), false
		for i, c := range lower {
			tidy = tidy && ' ' <= c && c <= '~'
			if lex.IsLetter(c) {
				lower[i] |= 0x20
			}
		}
		for i := range lower {
			for phrase := range strings.SplitSeq(set.list, "|") {
				phrase, open := strings.CutSuffix(phrase, "*")
				rest, ok := strings.CutPrefix(string(lower[i:]), phrase)
				starts := i == 0 || !lex.IsLetter(lower[i]) || !lex.IsLetter(lower[i-1])
				found = found || ok && starts && (open || rest == "" || !lex.IsLetter(rest[0]) || !lex.IsLetter(phrase[len(phrase)-1]))
			}
		}
		if lowerASCII(s) != string(lower) || isTidy(s) != tidy || set.in(string(lower)) != found ||
			letters(s) != runLength(s, func(r rune) bool { return r < 0x80 && lex.IsLetter(byte(r)) }) ||
			skipWords(s, 0) != runLength(s, func(r rune) bool { return r < 0x80 && !lex.IsDigit(byte(r)) }) {
			t.Errorf("the searches disagree on %q", s)
		}
	})
}
