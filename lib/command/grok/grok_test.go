package grok

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/score"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	programs := modeltest.Programs()
	programs["judge-grok"] = func() { os.Exit(Main()) }
	programs["judge-score"] = func() { os.Exit(score.Main()) }
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) { testscript.Run(t, modeltest.WithAPI(testenv.Scripts("grok"))) }

// A user runs judge-grok as processes that share one home.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) user { return user{t, t.TempDir(), testenv.Env(t)} }

func botUser(t *testing.T) user {
	u := newUser(t)
	u.must("", "configure", "--bot-id", modeltest.BotID, "--mcp-command-json", `["fake-gbot","."]`, "--poll-seconds", "0.1")
	return u
}

func (u user) command(program, stdin string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = u.dir, u.env, strings.NewReader(stdin)
	return cmd
}

func (u user) run(stdin string, args ...string) (gjson.Result, error) {
	out, err := u.command("judge-grok", stdin, args...).Output()
	return gjson.ParseBytes(out), err
}

func (u user) must(stdin string, args ...string) gjson.Result {
	u.t.Helper()
	out, err := u.run(stdin, args...)
	if err != nil {
		u.t.Errorf("judge-grok %s: %v: %s", args, err, out.Raw)
	}
	return out
}

func (u user) write(name, text string) {
	u.t.Helper()
	if err := os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

func requestAbout(state string) string {
	return fmt.Sprintf(`{"state":%q,"questions":{"q":{"type":"noul","instructions":"Is it so?"}}}`, state)
}

func TestEightProcessesShareOneBot(t *testing.T) {
	t.Parallel()
	u := botUser(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			p := fmt.Sprintf("0.%d", i+1)
			if got := u.must(requestAbout("[fault=noisy][p=" + p + "]")); got.Get("answers.q.noul").Raw != p {
				t.Errorf("asked for %s, got %s", p, got.Raw)
			}
		})
	}
	wg.Wait()
	if calls := modeltest.Calls(u.dir); len(calls) != 8 {
		t.Errorf("the Bot saw %d tasks", len(calls))
	}
	if _, err := os.Stat(filepath.Join(u.dir, modeltest.OverlapFile)); err == nil {
		t.Error("a task was sent while another was unanswered")
	}
}

func TestAServersStatsCountItsWork(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api := httptest.NewServer(modeltest.API{Dir: u.dir})
	defer api.Close()
	server := u.command("judge-grok", "", "serve", "--stats", "--port", "0", "--backend", "openai", "--base-url", api.URL)
	pipe, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stderr := bufio.NewReader(pipe)
	line, _ := stderr.ReadString('\n')
	_, url, _ := strings.Cut(strings.TrimSpace(line), "listening on ")
	for _, state := range []string{"fine", "[fault=rejected]"} {
		res, err := http.Post(url+"/v1/systemone", "application/json", strings.NewReader(requestAbout(state)))
		if err != nil {
			t.Fatal(err)
		}
		res.Body.Close()
	}
	for path, want := range map[string]string{"/healthz": `{"ok":true}`, "/health": `"spent_today":3,"left_today":997`} {
		res, err := http.Get(url + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(res.Body)
		res.Body.Close()
		if res.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("%s: status %d, %s", path, res.StatusCode, body)
		}
	}
	if err := server.Process.Signal(os.Interrupt); err != nil {
		t.Skip(err) // as on Windows
	}
	said, _ := io.ReadAll(stderr)
	const want = `{"requests":2,"errors":1,"model":{"calls":3,"cached":0,"input_tokens":200,"output_tokens":20}}` // with the trial
	if err := server.Wait(); err != nil || !strings.Contains(string(said), want) {
		t.Errorf("got %s, %v", said, err)
	}
}

func TestKilledAfterSending(t *testing.T) {
	t.Parallel()
	u, request := botUser(t), requestAbout("marmalade [fault=hang][p=0.6]")
	u.write("request.json", request)
	victim := u.command("judge-grok", request)
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the send", func() bool { return u.must("", "pending").Get("phase").Str == "sent" })
	_ = victim.Process.Kill()
	_ = victim.Wait()

	receipt := u.must("", "pending")
	if out, err := u.run(requestAbout("next")); err == nil || out.Get("code").Str != "pending_task" || strings.Contains(receipt.Raw, "marmalade") {
		t.Errorf("the next run gave %s, %v; receipt %s", out.Raw, err, receipt.Raw)
	}
	u.must("", "configure", "--timeout-seconds", "5")
	if out, err := u.run("", "reconcile"); err == nil || out.Get("code").Str != "judgment_timeout" || u.must("", "pending").Raw != receipt.Raw {
		t.Errorf("reconcile with no reply gave %s, %v", out.Raw, err)
	}
	u.must("", "configure", "--timeout-seconds", "120")
	u.write(modeltest.ReleaseFile, "")
	if out := u.must("", "reconcile", "--input", "request.json"); out.Get("answers.q.noul").Num != 0.6 || out.Get("completed_task_id").Str != receipt.Get("task_id").Str {
		t.Errorf("reconcile gave %s", out.Raw)
	}
	u.must(requestAbout("next"))
	if calls := modeltest.Calls(u.dir); len(calls) != 2 {
		t.Errorf("the Bot saw %d tasks, want 2", len(calls))
	}
}

func TestAnswersDoNotWaitForMoreInput(t *testing.T) {
	testenv.Isolate(t)
	server := httptest.NewServer(modeltest.API{Dir: t.TempDir()})
	defer server.Close()
	stdin, feed := io.Pipe()
	results, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	exit := make(chan int)
	go func() {
		exit <- program().Execute(ctx, shell.Stdio{In: stdin, Out: stdout, Err: io.Discard}, []string{"--ask", "So?", "--lines", "--backend", "openai", "--base-url", server.URL})
	}()
	fmt.Fprintln(feed, "one")
	line := make([]byte, 1000)
	if n, _ := results.Read(line); !bytes.HasPrefix(line[:n], []byte(`{"text":"one","answers"`)) {
		t.Errorf("got %s", line[:n])
	}
	if interrupt(); <-exit != 0 {
		t.Error("a signal is the normal end of a stream")
	}
}

// BenchmarkJobs reports the share of the ideal rate that 32 jobs reach against
// a model that takes 100 ms, with every answer stored and written in order.
func BenchmarkJobs(b *testing.B) {
	const jobs, latency, records = 32, 100 * time.Millisecond, 1600
	testenv.Isolate(b)
	server := httptest.NewServer(modeltest.API{Dir: b.TempDir(), Latency: latency})
	defer server.Close()
	var in, want strings.Builder
	for i := range records {
		fmt.Fprintf(&in, "{\"n\":%d}\n", i)
		fmt.Fprintf(&want, `{"n":%d,"answers":{"ask":{"type":"noul","noul":0.25,"question":"So?","model":"fake-1"}}}`+"\n", i)
	}
	for b.Loop() {
		var out strings.Builder
		exit := program().Execute(b.Context(), shell.Stdio{In: strings.NewReader(in.String()), Out: &out, Err: os.Stderr}, []string{
			"--ask", "So?", "--backend", "openai", "--base-url", server.URL,
			"--jobs", fmt.Sprint(jobs), "--max-calls", "unlimited", "--db", filepath.Join(b.TempDir(), "judge.db"),
		})
		if exit != 0 || out.String() != want.String() {
			b.Fatalf("exit %d, or the output is not in order:\n%.200s", exit, out.String())
		}
	}
	b.ReportMetric(100*float64(b.N)*float64(records/jobs*latency)/float64(b.Elapsed()), "%ideal")
}
