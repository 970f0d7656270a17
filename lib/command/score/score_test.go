package score

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"judge-score": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { testscript.Run(t, testenv.Scripts("score")) }

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// packetLine returns an example packet as one line.
func packetLine(t testing.TB, name string) string {
	t.Helper()
	var line bytes.Buffer
	if err := json.Compact(&line, read(t, testenv.Path("testdata", "packets", name+".json"))); err != nil {
		t.Fatal(err)
	}
	return line.String() + "\n"
}

// execute runs the program in this process, and returns its output.
func execute(t *testing.T, input string, wantCode int, args ...string) string {
	t.Helper()
	testenv.Isolate(t)
	var out, errs strings.Builder
	if code := program().Execute(t.Context(), shell.Stdio{In: strings.NewReader(input), Out: &out, Err: &errs}, args); code != wantCode {
		t.Fatalf("exit %d, want %d: %s", code, wantCode, &errs)
	}
	return out.String()
}

func TestWorthSendingPacket(t *testing.T) {
	out := execute(t, string(read(t, testenv.Data(t, "packet.json"))), 0)
	if got := gjson.Get(out, "[decision,score]").Raw; got != `["send",93.75]` {
		t.Errorf("got %s", got)
	}
}

func TestLongBatchStaysAligned(t *testing.T) {
	round := packetLine(t, "send") + packetLine(t, "invalid") + `{"message":"torn` + "\n" + packetLine(t, "revise")
	for policy, later := range map[string]string{"": "send", testenv.Path("testdata", "policies", "weekly.json"): "hold"} {
		want := []string{"send", "invalid_packet", "invalid_packet", "revise"}
		lines := strings.Split(strings.TrimSpace(execute(t, strings.Repeat(round, 100), 1, "--policy", policy)), "\n")
		if len(lines) != 400 {
			t.Fatalf("got %d results for 400 packets", len(lines))
		}
		for i, line := range lines {
			if got := gjson.Get(line, "[decision,error].0").Str; got != want[i%4] {
				t.Fatalf("result %d is %s, want %s", i, got, want[i%4])
			}
			want[0] = later
		}
	}
}

func TestRivalProcessesReserveOneSlot(t *testing.T) {
	db, packet := t.TempDir()+"/state.db", packetLine(t, "send")
	var rivals []*exec.Cmd
	var inputs []io.WriteCloser
	for range 3 {
		rival := exec.Command("judge-score", "--reserve", "--exit-code", "--db", db, "--policy", testenv.Path("testdata", "policies", "weekly.json"))
		rival.Env = testenv.Env(t)
		input, err := rival.StdinPipe()
		if err == nil {
			err = rival.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		rivals, inputs = append(rivals, rival), append(inputs, input)
	}
	for _, input := range inputs {
		_, _ = io.WriteString(input, packet) // a failure shows in the exit code
		input.Close()
	}
	codes := map[int]int{}
	for _, rival := range rivals {
		_ = rival.Wait() // the exit code is read below
		codes[rival.ProcessState.ExitCode()]++
	}
	if codes[0] != 1 || codes[4] != 2 {
		t.Errorf("exit codes %v, want one send and two holds", codes)
	}
}

// An answer must come while the input is still open, and outlast a signal.
func TestStreamThenInterrupt(t *testing.T) {
	testenv.Isolate(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	in, feed := io.Pipe()
	defer feed.Close()
	results, out := io.Pipe()
	code := make(chan int)
	go func() {
		args := []string{"--exit-code", "--policy", testenv.Path("testdata", "policies", "weekly.json")}
		code <- program().Execute(ctx, shell.Stdio{In: in, Out: out, Err: io.Discard}, args)
	}()
	lines := bufio.NewScanner(results)
	for _, want := range []string{"send", "hold"} {
		_, _ = io.WriteString(feed, packetLine(t, "send")) // a failure shows in the answer
		if lines.Scan(); gjson.Get(lines.Text(), "decision").Str != want {
			t.Fatalf("got %s, want %s", lines.Text(), want)
		}
	}
	interrupt()
	if got := <-code; got != 4 {
		t.Errorf("exit %d, want 4", got)
	}
}

func TestLinksNoHTTPClient(t *testing.T) {
	list := exec.Command(testenv.Need(t, "go"), "list", "-deps", "./cmd/judge-score")
	list.Dir = testenv.Path()
	deps, err := list.Output()
	if err != nil || !bytes.Contains(deps, []byte("lib/rubric\n")) {
		t.Fatalf("go list: %v", err)
	}
	// What reads messages would take the program over its 8 MB.
	if found := regexp.MustCompile(`(?m)^(.*http.*|crypto/tls|os/exec|.*/lib/internal/(record|language/prose))$`).FindAll(deps, -1); found != nil {
		t.Errorf("judge-score links %s", found)
	}
}

func TestTextFitsAndIsHarmless(t *testing.T) {
	hostile := strings.NewReplacer("His plan", `\u001b[2J\n`+strings.Repeat("한국어", 200), "no-show-report", strings.Repeat("long", 50))
	input := hostile.Replace(packetLine(t, "send")) + packetLine(t, "hold") + packetLine(t, "missing-context")
	for line := range strings.Lines(execute(t, input, 0, "--format", "text") + execute(t, "", 0, "rubric", "--format", "text")) {
		if line = strings.TrimSuffix(line, "\n"); shell.Columns(line) > 100 || strings.Contains(line, "\x1b") {
			t.Errorf("bad line %q", line)
		}
	}
}

func BenchmarkPackets(b *testing.B) {
	testenv.Isolate(b)
	input := strings.Repeat(packetLine(b, "send"), 20_000)
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		if code := program().Execute(b.Context(), shell.Stdio{In: strings.NewReader(input), Out: io.Discard, Err: os.Stderr}, nil); code != 0 {
			b.Fatalf("exit %d", code)
		}
	}
}

func TestAClosedPipeIsNeverTakenForSend(t *testing.T) {
	testenv.Isolate(t)
	reader, closed := io.Pipe()
	reader.Close()
	for input, want := range map[string]int{
		strings.Repeat(packetLine(t, "hold"), 200):                         4,
		strings.Repeat(packetLine(t, "send"), 200) + packetLine(t, "hold"): 1,
	} {
		if code := program().Execute(t.Context(), shell.Stdio{In: strings.NewReader(input), Out: closed, Err: io.Discard}, []string{"--exit-code"}); code != want {
			t.Errorf("exit %d, want %d", code, want)
		}
	}
}

// A leavingReader takes so many lines, and then closes the pipe.
type leavingReader struct{ lines int }

func (r *leavingReader) Write(p []byte) (int, error) {
	if r.lines <= 0 {
		return 0, io.ErrClosedPipe
	}
	r.lines -= bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func TestAResultThatNobodyGotHoldsNoSlot(t *testing.T) {
	testenv.Isolate(t)
	var packets string
	for _, who := range []string{"ana", "bo", "cy"} {
		packets += strings.Replace(packetLine(t, "send"), "tomas@dental.example", who, 1)
	}
	for lines, want := range []string{`[]`, `["ana"]`, `["ana","bo"]`} {
		for _, mode := range []string{"--annotate", "--best"} {
			db := t.TempDir() + "/state.db"
			std := shell.Stdio{In: strings.NewReader(packets), Out: &leavingReader{lines: lines}, Err: io.Discard}
			args := []string{mode, "--reserve", "--db", db, "--policy", testenv.Path("testdata", "policies", "weekly.json")}
			code := program().Execute(t.Context(), std, args)
			if got := gjson.Get(execute(t, "", 0, "ledger", "list", "--db", db), "..#.recipient").Raw; got != want || code != 1 {
				t.Errorf("%s, %d lines read: exit %d with slots for %s, want 1 and %s", mode, lines, code, got, want)
			}
		}
	}
}

func TestEverySendIsRecordedThoughNobodyReadsTheReceipts(t *testing.T) {
	testenv.Isolate(t)
	const sends = 12_000 // more than one batch
	db := t.TempDir() + "/state.db"
	var input strings.Builder
	for i := range sends {
		fmt.Fprintf(&input, `{"recipient":%d}`+"\n", i)
	}
	std := shell.Stdio{In: strings.NewReader(input.String()), Out: &leavingReader{}, Err: io.Discard}
	code := program().Execute(t.Context(), std, []string{"sent", "--db", db})
	if got := strings.Count(execute(t, "", 0, "ledger", "list", "--db", db), "\n"); got != sends || code != 0 {
		t.Errorf("exit %d with %d recorded", code, got)
	}
}
