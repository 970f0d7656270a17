package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// shell prepares a command line as the user would type it.
func (u *user) shell(script string) *stage {
	return u.stage(testenv.Need(u, "sh"), "-c", script)
}

// output returns what a script prints. It must succeed in silence.
func (u *user) output(script string) []byte {
	s := u.shell(script)
	out, err := s.Output()
	if err != nil || s.stderr.Len() > 0 {
		u.Errorf("%s: %v\n%s", script, err, &s.stderr)
	}
	return out
}

// startPiped runs a script with pipes at both ends.
func (u *user) startPiped(script string) (*stage, io.WriteCloser, *bufio.Reader) {
	s := u.shell(script)
	in, err := s.StdinPipe()
	u.check(err)
	out, err := s.StdoutPipe()
	u.check(err)
	u.check(s.Start())
	return s, in, bufio.NewReader(out)
}

// inbox writes n messages to in.jsonl, of which every fourth needs action.
func (u *user) inbox(n int) {
	var lines strings.Builder
	for i := range n {
		text := "haha that is so funny"
		if i%4 == 0 {
			text = "Could you please send me the signed contract?"
		}
		fmt.Fprintf(&lines, "{\"id\":\"%x\",\"text\":%q}\n", uint32(i)*2654435761, text)
	}
	u.append("in.jsonl", lines.String())
}

func countIDs(counts map[string]int, output []byte) {
	for line := range bytes.Lines(output) {
		counts[gjson.GetBytes(line, "item_id").Str]++
	}
}

func TestPipelinesShareOneFileAndNotifyOnce(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sh") // here, since the goroutines below cannot skip the test
	// The quick size is still more than one of judge-route's batches.
	messages := testenv.Size(20_000, 200_000)
	if testenv.Race() {
		messages = 20_000
	}
	for _, pipelines := range []int{1, 4} {
		u := newUser(t, "{}")
		u.inbox(messages)
		outputs := make([][]byte, pipelines)
		var running sync.WaitGroup
		for i := range outputs {
			running.Go(func() { outputs[i] = u.output("judge-classify in.jsonl | judge-route") })
		}
		running.Wait()
		counts, all := map[string]int{}, bytes.Join(outputs, nil)
		countIDs(counts, all)
		if lines := bytes.Count(all, []byte("\n")); len(counts) != messages/4 || lines != messages/4 {
			t.Errorf("%d pipelines printed %d lines about %d messages, want %d", pipelines, lines, len(counts), messages/4)
		}
	}
}

func TestAnIdleStreamHoldsNothingBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, "{}")
	cmd, in, out := u.startPiped("judge-classify | judge-route")
	for i := range 3 {
		fmt.Fprintf(in, "{\"id\":%d,\"text\":\"Could you call me back?\"}\n", i)
		if line, err := out.ReadString('\n'); gjson.Get(line, "id").Int() != int64(i) || err != nil {
			t.Fatalf("got %q, %v", line, err)
		}
		if listed := bytes.Count(u.output("judge-route pending"), []byte("\n")); listed != i+1 {
			t.Errorf("pending lists %d, want %d", listed, i+1)
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestAFullPipeBlocksNobodyAndLosesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, "{}")
	u.inbox(8000)
	u.output("judge-classify in.jsonl > judged.jsonl")
	blocked, _, out := u.startPiped("exec judge-route judged.jsonl")
	if _, err := out.Peek(1); err != nil { // it has a megabyte to print, and nobody reads on
		t.Fatal(err)
	}
	counts := map[string]int{}
	countIDs(counts, u.output("judge-route judged.jsonl"))
	if listed := bytes.Count(u.output("judge-route pending"), []byte("\n")); listed != 2000 {
		t.Errorf("pending lists %d of 2000", listed)
	}

	_ = blocked.Process.Kill()
	printed, _ := io.ReadAll(out)
	_ = blocked.Wait()
	countIDs(counts, printed[:bytes.LastIndexByte(printed, '\n')+1])
	for line := range bytes.Lines(u.output("judge-route retry")) {
		if id := gjson.GetBytes(line, "item_id").Str; counts[id] == 0 || !gjson.GetBytes(line, "route.maybe_repeat").Bool() {
			counts[id]++
		}
	}
	for id, n := range counts {
		if n != 1 {
			t.Fatalf("%s was printed %d times with no mark", id, n)
		}
	}
	if len(counts) != 2000 {
		t.Errorf("%d of 2000 were printed", len(counts))
	}
}

func TestASignalEndsAStreamCleanly(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"judge-classify", "judge-route"} {
		cmd, in, out := newUser(t, "{}").startPiped("exec " + program)
		fmt.Fprintln(in, `{"text":"Call me","verdict":{"category":"request"}}`)
		if line, err := out.ReadString('\n'); !strings.Contains(line, "Call me") {
			t.Fatalf("got %q, %v", line, err)
		}
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Skip(err)
		}
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestRealMailIsPrintedOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, "{}")
	u.env = append(u.env, "MAIL="+testenv.Data(t, "mailex-mail.jsonl"))
	const pipeline = `judge-classify "$MAIL" | judge-route`
	first := u.output(pipeline)
	if wanted, printed := bytes.Count(first, []byte(`"action":true,"source"`)), bytes.Count(first, []byte("\n")); wanted < 70 || 10*wanted < 7*printed {
		t.Errorf("of %d mails printed, %d need action; the file has 102 that do", printed, wanted)
	}
	if again := u.output(pipeline); len(again) > 0 {
		t.Errorf("the second run printed %d bytes", len(again))
	}
}
