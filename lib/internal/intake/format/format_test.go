package format_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

func FuzzReader(f *testing.F) {
	for _, seed := range []string{intaketest.Records("a", "b"), "\n" + intaketest.Mbox("a", "b"), intaketest.Mail("a"), "one\r\n\x00two", "\xff\xfea\x00"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, lines bool) {
		opts := format.Options{Lines: lines, Layout: record.Layout{Zone: time.UTC}}
		r := opts.Open(format.Input{Reader: strings.NewReader(text), Name: "fuzz"})
		for range len(text) + 2 {
			m, err := r.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			if (err != nil && !triage.IsInputError(err)) || (err == nil && !utf8.ValidString(m.Text)) {
				t.Fatalf("%q, %v", m.Text, err)
			}
		}
		t.Fatal("it does not end")
	})
}
