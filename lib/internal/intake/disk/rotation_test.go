package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
)

// A logSink commits each line of a log at once. A log calls no other method of Sink.
type logSink struct {
	Sink
	history  History
	position store.Position
	texts    []string
}

func (s *logSink) Position() store.Position  { return s.position }
func (s *logSink) Advance(to store.Position) { s.position = to }
func (s *logSink) TooOld(time.Time) bool     { return false }
func (s *logSink) History() *History         { return &s.history }
func (*logSink) Save() error                 { return nil }
func (*logSink) Count(error)                 {}
func (*logSink) ResetCount()                 {}

func (s *logSink) SendNew(_ context.Context, e place.Entry) error {
	if e.Bad == nil {
		s.texts = append(s.texts, e.Text)
	}
	return nil
}

func newLog(t *testing.T, lines bool) (*Disk, *logSink) {
	sink := &logSink{}
	opts := place.Options{
		Format: format.Options{Lines: lines, Layout: record.Layout{Zone: time.UTC}},
		Warn:   func(text string) { t.Error(text) },
		Note:   func(string) {},
		Now:    time.Now,
	}
	return New(filepath.Join(t.TempDir(), "chat.log"), sink, opts), sink
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	check(t, err)
	_, err = f.WriteString(text)
	check(t, errors.Join(err, f.Close()))
}

func copyTruncate(from, to string) error {
	data, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, data, 0o600), os.Truncate(from, 0))
}

func TestRotationJustAfterTheLogIsOpened(t *testing.T) {
	rotations := map[string]func(from, to string) error{"copy and truncate": copyTruncate, "rename": os.Rename}
	for name, rotate := range rotations {
		t.Run(name, func(t *testing.T) {
			d, sink := newLog(t, true)
			appendTo(t, d.path, "one\n")
			check(t, os.Chtimes(d.path, time.Time{}, time.Now().Add(-time.Minute)))
			check(t, d.Scan(t.Context()))
			appendTo(t, d.path, "two\n")

			opened, err := openFile(d.path)
			check(t, err)
			appendTo(t, d.path, "three\n")
			check(t, rotate(d.path, d.path+".1"))
			appendTo(t, d.path, "four\n")
			check(t, d.log.scan(t.Context(), opened))

			check(t, d.Scan(t.Context()))
			if want := []string{"one", "two", "three", "four"}; !slices.Equal(sink.texts, want) {
				t.Errorf("got %q, want %q", sink.texts, want)
			}
		})
	}
}

// However a log's bytes are cut into writes, resuming gives what one read gives.
func FuzzResume(f *testing.F) {
	f.Add("{\"text\":\"a\"}\r\n{\"text\":\"torn\n{\n \"text\": \"b\"\n}\nstray\n{\"text\":\"c\"}", 20, false)
	f.Add("one\n\ntwo\n", 6, true)
	f.Fuzz(func(t *testing.T, text string, cut int, lines bool) {
		hasArray := !lines && strings.ContainsAny(text, "[]") // which is not resumed in its middle
		if len(text) > 1000 || hasArray {
			return
		}
		text = `{"text":"first"}` + "\n" + text + "\n" + `{"text":"last"}` + "\n"
		read := func(writes ...string) []string {
			d, sink := newLog(t, lines)
			for _, write := range writes {
				appendTo(t, d.path, write)
				check(t, d.Scan(t.Context()))
			}
			return sink.texts
		}
		cut = min(max(cut, 0), len(text))
		whole := read(text)
		if pieces := read(text[:cut], text[cut:]); !slices.Equal(whole, pieces) {
			t.Errorf("at once %q, in pieces %q", whole, pieces)
		}
	})
}
