package route_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A desk is a directory with one state file, in which shell commands run.
type desk struct {
	t   *testing.T
	dir string
	env []string
}

func newDesk(t *testing.T) desk {
	testenv.Need(t, "sh")
	dir := t.TempDir()
	return desk{t, dir, append(testenv.Env(t), "JUDGE_DB="+filepath.Join(dir, "judge.db"))}
}

func (d desk) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = d.dir, d.env
	return cmd
}

// run returns what a script prints. It must succeed in silence.
func (d desk) run(script string) []byte {
	var stderr bytes.Buffer
	cmd := d.command(script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		d.t.Errorf("%s: %v\n%s", script, err, &stderr)
	}
	return out
}

// start runs a script with pipes at both ends.
func (d desk) start(script string) (*exec.Cmd, io.WriteCloser, *bufio.Reader) {
	cmd := d.command(script)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	return cmd, in, bufio.NewReader(out)
}

// inbox writes n messages to in.jsonl, of which every fourth needs action.
func (d desk) inbox(n int) {
	var lines bytes.Buffer
	for i := range n {
		text := "haha that is so funny"
		if i%4 == 0 {
			text = "Could you please send me the signed contract?"
		}
		fmt.Fprintf(&lines, "{\"id\":\"%x\",\"text\":%q}\n", uint32(i)*2654435761, text)
	}
	if err := os.WriteFile(filepath.Join(d.dir, "in.jsonl"), lines.Bytes(), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func countIDs(counts map[string]int, output []byte) {
	for line := range bytes.Lines(output) {
		counts[gjson.GetBytes(line, "item_id").Str]++
	}
}

func TestPipelinesShareOneFileAndNotifyOnce(t *testing.T) {
	messages := 200_000
	if testing.Short() || testenv.Race() {
		messages = 20_000
	}
	for _, pipelines := range []int{1, 4} {
		d := newDesk(t)
		d.inbox(messages)
		outputs := make([][]byte, pipelines)
		var running sync.WaitGroup
		for i := range outputs {
			running.Go(func() { outputs[i] = d.run("judge-classify in.jsonl | judge-route") })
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
	d := newDesk(t)
	cmd, in, out := d.start("judge-classify | judge-route")
	for i := range 3 {
		fmt.Fprintf(in, "{\"id\":%d,\"text\":\"Could you call me back?\"}\n", i)
		if line, err := out.ReadString('\n'); gjson.Get(line, "id").Int() != int64(i) || err != nil {
			t.Fatalf("got %q, %v", line, err)
		}
		if listed := bytes.Count(d.run("judge-route pending"), []byte("\n")); listed != i+1 {
			t.Errorf("pending lists %d, want %d", listed, i+1)
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestAFullPipeBlocksNobodyAndLosesNothing(t *testing.T) {
	d := newDesk(t)
	d.inbox(8000)
	d.run("judge-classify in.jsonl > judged.jsonl")
	blocked, _, out := d.start("exec judge-route judged.jsonl")
	if _, err := out.Peek(1); err != nil { // it has a megabyte to print, and nobody reads on
		t.Fatal(err)
	}
	counts := map[string]int{}
	countIDs(counts, d.run("judge-route judged.jsonl"))
	if listed := bytes.Count(d.run("judge-route pending"), []byte("\n")); listed != 2000 {
		t.Errorf("pending lists %d of 2000", listed)
	}

	_ = blocked.Process.Kill()
	printed, _ := io.ReadAll(out)
	_ = blocked.Wait()
	countIDs(counts, printed[:bytes.LastIndexByte(printed, '\n')+1])
	for line := range bytes.Lines(d.run("judge-route retry")) {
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
	for _, program := range []string{"judge-classify", "judge-route"} {
		cmd, in, out := newDesk(t).start("exec " + program)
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
	d := newDesk(t)
	d.env = append(d.env, "MAIL="+testenv.Data(t, "mailex-mail.jsonl"))
	const pipeline = `judge-classify "$MAIL" | judge-route`
	first := d.run(pipeline)
	if wanted, printed := bytes.Count(first, []byte(`"action":true,"source"`)), bytes.Count(first, []byte("\n")); wanted < 70 || 10*wanted < 7*printed {
		t.Errorf("of %d mails printed, %d need action; the file has 102 that do", printed, wanted)
	}
	if again := d.run(pipeline); len(again) > 0 {
		t.Errorf("the second run printed %d bytes", len(again))
	}
}
