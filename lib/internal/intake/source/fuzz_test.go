package source

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/record"
)

func FuzzReader(f *testing.F) {
	for _, seed := range []string{records("a", "b"), "\n" + mboxOf("a", "b"), letterOf("a"), "one\r\n\x00two", "\xff\xfea\x00"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, lines bool) {
		opts := Options{Lines: lines, Layout: record.Layout{Zone: time.UTC}}
		r := opts.newReader(strings.NewReader(text), "fuzz", false)
		for range len(text) + 2 {
			m, err := r.next()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil && !isBad(err) || err == nil && !utf8.ValidString(m.Text) {
				t.Fatalf("%q, %v", m.Text, err)
			}
		}
		t.Fatal("it does not end")
	})
}

// However a log's bytes are cut into writes, resuming gives what one read gives.
func FuzzResume(f *testing.F) {
	f.Add("{\"text\":\"a\"}\r\n{\"text\":\"torn\n{\n \"text\": \"b\"\n}\nstray\n{\"text\":\"c\"}", 20, false)
	f.Add("one\n\ntwo\n", 6, true)
	f.Fuzz(func(t *testing.T, text string, cut int, lines bool) {
		if len(text) > 1000 || !lines && strings.ContainsAny(text, "[]") { // an array is not resumed in its middle
			return
		}
		text = records("first") + text + "\n" + records("last")
		read := func(writes ...string) (texts []string) {
			r := newRig(t, "log")
			r.opts.Lines = lines
			results := make(chan result, len(text))
			f := newFeed(&disk{path: r.args[0]}, "log", "log", &r.opts, results)
			for _, write := range writes {
				r.append("log", write)
				r.check(f.place.scan(t.Context(), f))
			}
			close(results)
			for result := range results {
				if result.err == nil {
					texts = append(texts, result.message.Text)
				}
			}
			return texts
		}
		cut = min(max(cut, 0), len(text))
		if whole, pieces := read(text), read(text[:cut], text[cut:]); !slices.Equal(whole, pieces) {
			t.Errorf("at once %q, in pieces %q", whole, pieces)
		}
	})
}

func FuzzParseAccount(f *testing.F) {
	f.Add("imap://ann%40example.org@[::1]:1143/A b")
	f.Fuzz(func(t *testing.T, arg string) {
		if a, err := parseAccount(arg); err == nil && (a.user == "" || a.host == "" || a.mailbox == "") {
			t.Errorf("%q gives %+v", arg, a)
		}
	})
}
