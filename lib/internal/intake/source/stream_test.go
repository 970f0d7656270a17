package source_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/intaketest"
)

// A slowPipe gives a line at each read, and moves its clock on while that waits.
type slowPipe struct {
	lines []string
	waits []time.Duration
	now   time.Time
}

func (p *slowPipe) Read(b []byte) (int, error) {
	if len(p.lines) == 0 {
		return 0, io.EOF
	}
	n := copy(b, p.lines[0]+"\n")
	p.now = p.now.Add(p.waits[0])
	p.lines = p.lines[1:]
	p.waits = p.waits[1:]
	return n, nil
}

func pipeRig(t *testing.T, stdin io.Reader) *intaketest.Rig {
	r := intaketest.New(t)
	r.Args = []string{"-"}
	r.Opts.Resume = false
	r.Opts.Lines = true
	r.Opts.Stdin = stdin
	return r
}

func TestLineThatComesAgainHoursLaterIsNew(t *testing.T) {
	const full = "disk full"
	pipe := &slowPipe{
		lines: []string{full, full, full, full},
		waits: []time.Duration{0, time.Minute, 3 * time.Hour, time.Minute},
		now:   time.Now(),
	}
	r := pipeRig(t, pipe)
	r.Opts.Now = func() time.Time { return pipe.now }
	var ids []string
	for _, result := range r.Read(full, full, full, full) {
		ids = append(ids, result.Message.ItemID)
	}
	// With no id, a message gets the one that its words always have.
	if ids[0] != "" || ids[1] != "" || ids[2] == "" || ids[3] != ids[2] {
		t.Errorf("ids %q", ids)
	}
}

func TestTracebackThatArrivesSlowly(t *testing.T) {
	t.Parallel()
	lines := []string{
		"Traceback (most recent call last):", `  File "a.py", line 3, in f`, "KeyError: 'id'", "",
		"During handling of the above exception, another exception occurred:", "",
		"Traceback (most recent call last):", `  File "a.py", line 5, in f`, "shop.Refused",
	}
	const last = "ERROR backup failed"
	stdin, writer := io.Pipe()
	defer writer.Close()
	go func() {
		for _, line := range append(lines[:len(lines):len(lines)], last) {
			time.Sleep(30 * time.Millisecond)
			_, _ = io.WriteString(writer, line+"\n") // a failure shows in what is read
		}
	}()
	r := pipeRig(t, stdin)
	r.Expect(r.Start().Take(2), strings.Join(lines, "\n"), last) // while the pipe is still open
}
