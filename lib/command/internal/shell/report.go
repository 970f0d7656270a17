package shell

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Fail reports a record or step that failed. The run goes on, and exits 1. The
// raw input of a *triage.InputError goes to the --rejects file. Like Warn,
// Progress and Summary, it may be called concurrently.
func (s *Session) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures++
	if !errors.Is(err, jsonl.ErrSameAgain) && !s.hasJustSaid(err) {
		s.say(err.Error())
	}
	if bad, ok := errors.AsType[*triage.InputError](err); ok && len(bad.Raw) > 0 {
		if err := s.reject(bad); err != nil {
			s.say("--rejects: " + err.Error())
		}
	}
}

// A saidFault is a fault of the state file that is on stderr.
type saidFault struct {
	text string
	at   time.Time
}

// hasJustSaid keeps a fault of the state file, which every part of a stage meets, from
// being said by each of them.
func (s *Session) hasJustSaid(err error) bool {
	const sayAgainAfter = 10 * time.Minute
	if !store.IsFault(err) {
		return false
	}
	if err.Error() == s.saidFault.text && time.Since(s.saidFault.at) < sayAgainAfter {
		return true
	}
	s.saidFault = saidFault{text: err.Error(), at: time.Now()}
	return false
}

// Failures counts the calls of Fail.
func (s *Session) Failures() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failures
}

// Warn says something that the user must hear, though nothing failed.
func (s *Session) Warn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.say(text)
}

func (s *Session) say(text string) {
	s.clearProgress()
	fmt.Fprintf(s.Stdio.Err, "%s: %s\n", s.Program, indented(text))
}

// indented sets in all lines but the first, so that a newline in somebody's text or in a
// file's name cannot forge a message.
func indented(text string) string {
	const indent = "\n  "
	text = strings.ReplaceAll(harmless(text, true), indent, "\n")
	return strings.ReplaceAll(text, "\n", indent)
}

// Summary ends a run with stats as JSON under --stats, and otherwise with line
// if a person is watching.
func Summary[T any](s *Session, line string, stats T) {
	_ = s.Out.Flush() // for the order on a terminal; finish reports the error
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summarized = true
	if s.printStats {
		s.clearProgress()
		data, _ := jsonl.Marshal(stats) // plain counters
		fmt.Fprintf(s.Stdio.Err, "%s\n", data)
	} else if s.progress.on && line != "" {
		s.say(line)
	}
}

// checkRejects fails early if bad records could not be kept. The file itself is
// made only when there is one.
func (s *Session) checkRejects() error {
	path := s.rejectsPath
	if path == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--rejects: %w", err)
	}
	rejects, err := os.Stat(path)
	for _, input := range s.inputFiles() {
		if err == nil && os.SameFile(rejects, input) {
			return fmt.Errorf("--rejects %s is also an input; name another file", path)
		}
	}
	return nil
}

// reject keeps a bad record. Rows go under their header, so that the file can be read again.
func (s *Session) reject(bad *triage.InputError) (err error) {
	path := s.rejectsPath
	if path == "" {
		return nil
	}
	if s.rejects == nil {
		s.rejects, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
	}
	newline := []byte("\n")
	kept := slices.Concat(bad.Raw, newline)
	if bad.Header != nil && !bytes.Equal(bad.Header, s.rejectsHeader) {
		kept = slices.Concat(bad.Header, newline, kept)
		s.rejectsHeader = bad.Header
	}
	_, err = s.rejects.Write(kept)
	return err
}

type progress struct {
	on, shown bool
	last      time.Time
}

// Progress shows a running count on a terminal, once work has taken a second.
// Output on the same terminal is progress enough.
func (s *Session) Progress(done int) {
	if !s.progress.on || s.Style.terminal {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.progress.last) >= time.Second {
		// The cursor goes back to the margin, so the next stage's output overwrites this.
		fmt.Fprintf(s.Stdio.Err, "\x1b[K%s: %d records…\r", s.Program, done)
		s.progress.shown = true
		s.progress.last = time.Now()
	}
}

// ProgressBar shows on a terminal how many bytes of a download have arrived.
func (s *Session) ProgressBar(done, total int64) {
	const (
		width = 30
		every = 100 * time.Millisecond
	)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.progress.on || (time.Since(s.progress.last) < every && done < total) {
		return
	}
	bar := strings.Repeat("#", int(width*done/total))
	fmt.Fprintf(s.Stdio.Err, "\x1b[K[%-*s] %d of %d MB\r", width, bar, done/1e6, total/1e6)
	s.progress.shown = true
	s.progress.last = time.Now()
}

func (s *Session) clearProgress() {
	if s.progress.shown {
		fmt.Fprint(s.Stdio.Err, "\x1b[K")
		s.progress.shown = false
	}
}
