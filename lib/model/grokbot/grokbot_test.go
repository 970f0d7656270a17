package grokbot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/model"
)

func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, modeltest.Programs())
}

const private = "zebra-marmalade"

func request(notes string) model.Request {
	return model.Request{
		Instructions: "Is it so?", Input: "<document>\n\"" + private + "[p=0.75]" + notes + "\"\n</document>",
		Schema: model.Schema{Type: model.Object, Fields: []model.Field{{Name: "yes", Schema: model.Schema{Type: model.Probability}}}},
	}
}

// open returns a Bot whose fake server and state are in dir.
func open(t *testing.T, dir, id string) *Bot {
	t.Helper()
	b, err := New(Options{BotID: id, Command: []string{"fake-gbot", dir}, StateDir: filepath.Join(dir, "state"), Timeout: time.Minute, Poll: 2 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	return b
}

// hurried has its server running, so that its short timeout goes on the task alone.
func hurried(t *testing.T, dir, id string) *Bot {
	t.Helper()
	b := open(t, dir, id)
	if err := b.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	b.opts.Timeout = 3 * time.Second
	return b
}

func mustAnswer(t *testing.T, b *Bot, notes string) {
	t.Helper()
	if reply, err := b.Complete(t.Context(), request(notes)); err != nil || string(reply.JSON) != `{"yes":0.75}` {
		t.Fatalf("%.40s: got %s, %v", notes, reply.JSON, err)
	}
}

func pending(t *testing.T, b *Bot) *Receipt {
	t.Helper()
	receipt, err := b.Pending()
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

func release(t *testing.T, dir string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, modeltest.ReleaseFile), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOutcomes(t *testing.T) {
	for fault, want := range map[string]struct {
		code  model.Code
		phase string // of the receipt that is left
	}{
		"noisy": {}, "split": {}, "flaky": {}, "crowded": {}, "unknown": {}, "crash": {},
		"rejected":      {model.Rejected, ""},
		"status-failed": {model.Rejected, ""},
		"refused":       {model.Malformed, ""},
		"oversize":      {model.CutOff, "sent"},
		"decoys":        {model.Timeout, "sent"},
		"lost":          {model.Timeout, "sending"},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			dir, start := t.TempDir(), open
			if want.code == model.Timeout {
				start = hurried
			}
			b := start(t, dir, modeltest.BotID)
			reply, err := b.Complete(t.Context(), request("[fault="+fault+"]"))
			if model.CodeOf(err) != want.code || (err == nil) != (string(reply.JSON) == `{"yes":0.75}`) || strings.Contains(fmt.Sprint(err), private) {
				t.Errorf("got %s, %v", reply.JSON, err)
			}
			if receipt := pending(t, b); receipt == nil && want.phase != "" || receipt != nil && (receipt.Phase != want.phase || receipt.TaskID != reply.TaskID) {
				t.Errorf("receipt %+v, want phase %q", receipt, want.phase)
			}
			if n := len(modeltest.Calls(dir)); n != 1 {
				t.Errorf("sent %d times", n)
			}
		})
	}
}

func TestBigPromptsDoNotBreakPolling(t *testing.T) {
	t.Parallel()
	b := open(t, t.TempDir(), modeltest.BotID)
	mustAnswer(t, b, strings.Repeat("x", 1_100_000))
	mustAnswer(t, b, strings.Repeat("y", 1_100_000)) // four entries are now over 2 MiB
}

func TestAReplyTooLongToReadIsNeverAskedFor(t *testing.T) {
	dir, r := t.TempDir(), request("")
	for i := range 2000 {
		r.Schema.Fields = append(r.Schema.Fields, model.Field{Name: fmt.Sprint(i), Schema: model.Schema{Type: model.Probability}})
	}
	if _, err := open(t, dir, modeltest.BotID).Complete(t.Context(), r); model.CodeOf(err) != model.TooLarge || modeltest.Calls(dir) != nil {
		t.Errorf("got %v", err)
	}
}

func TestOneServerIsKeptAndGetsItsLoginButNoKeyOfOurs(t *testing.T) {
	t.Setenv("GROK_BOT_GATEWAY_TOKEN", "theirs")
	t.Setenv("XAI_API_KEY", "ours")
	dir := t.TempDir()
	b := open(t, dir, modeltest.BotID)
	mustAnswer(t, b, "1")
	mustAnswer(t, b, "2")
	if starts, _ := os.ReadFile(filepath.Join(dir, modeltest.StartsFile)); string(starts) != "token=theirs\n" {
		t.Errorf("starts: %q", starts)
	}
	if sent := modeltest.Calls(dir)[0]; strings.Count(sent.Instructions, `"properties"`) != 1 || sent.Input != request("1").Input {
		t.Errorf("the schema must be sent once and the input as it is: %+v", sent)
	}
}

func TestAReceiptBlocksEverySpellingUntilTheReplyIsThere(t *testing.T) {
	t.Parallel()
	dir, asked := t.TempDir(), request("[fault=hang]")
	first := hurried(t, dir, "Test-Bot")
	reply, err := first.Complete(t.Context(), asked)
	path := filepath.Join(dir, "state", fileKey("Test-Bot")+".pending.json")
	text, _ := os.ReadFile(path)
	if info, statErr := os.Stat(path); model.CodeOf(err) != model.Timeout || statErr != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Fatal(err, statErr)
	}
	if strings.Contains(string(text), private) || strings.Contains(string(text), "Is it so") || !strings.Contains(string(text), reply.TaskID) {
		t.Errorf("receipt: %s", text)
	}
	second := open(t, dir, "TEST-BOT")
	if _, err := second.Complete(t.Context(), request("")); model.CodeOf(err) != model.Pending {
		t.Errorf("another spelling got %v", err)
	}
	if _, _, err := first.Reconcile(t.Context(), nil); model.CodeOf(err) != model.Timeout || pending(t, first) == nil {
		t.Errorf("reconciled with no reply: %v", err)
	}
	release(t, dir)
	if _, _, err := second.Reconcile(t.Context(), new(request("another"))); model.CodeOf(err) != model.Pending {
		t.Errorf("reconciled against another request: %v", err)
	}
	if receipt, late, err := second.Reconcile(t.Context(), &asked); err != nil || late != `{"yes":0.75}` || receipt.TaskID != reply.TaskID {
		t.Errorf("got %+v, %q, %v", receipt, late, err)
	}
	if pending(t, first) != nil || len(modeltest.Calls(dir)) != 1 {
		t.Error("the receipt is still there, or something more was sent")
	}
}

func TestTheBridgesLockAndReceiptAreHonoured(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	b := hurried(t, dir, "test-bot")
	base := filepath.Join(dir, "state", "91a2e19d8fd9ec30e460ab6f")
	lock := flock.New(base + ".lock")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	// The lock comes free too late for a reply to be likely.
	time.AfterFunc(b.opts.Timeout*9/10, func() { lock.Close() })
	if _, err := b.Complete(t.Context(), request("")); model.CodeOf(err) != model.Timeout || pending(t, b) != nil {
		t.Errorf("got %v", err)
	}
	b.opts.Timeout = time.Minute
	for _, receipt := range []string{`{"task_id": "GJ_1", "cursor": null, "created_at": "2027-01-14T06:30:00.000000+00:00"}`, `{"task_`} {
		if err := os.WriteFile(base+".pending.json", []byte(receipt), 0o600); err != nil {
			t.Fatal(err)
		}
		_, blocked := b.Complete(t.Context(), request(""))
		if gone, err := b.Abandon(t.Context()); model.CodeOf(blocked) != model.Pending || gone == nil || err != nil {
			t.Errorf("%s: got %v; then %+v, %v", receipt, blocked, gone, err)
		}
	}
	if modeltest.Calls(dir) != nil {
		t.Error("something was sent")
	}
	mustAnswer(t, b, "")
}

func TestAWaiterGoesBeforeTheHoldersNextTask(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := open(t, dir, modeltest.BotID), open(t, dir, modeltest.BotID)
	unlock, err := holder.lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	order := make(chan string, 2)
	take := func(b *Bot, name string) {
		_ = b.exclusively(t.Context(), func(context.Context) error { order <- name; return nil })
	}
	go take(waiter, "waiter")
	testenv.Eventually(t, "the waiter to queue", func() bool {
		probe := flock.New(holder.file(holder.foldedKey(), ".queue"))
		defer probe.Close()
		free, _ := probe.TryLock()
		return !free
	})
	unlock()
	take(holder, "holder")
	if first := <-order; first != "waiter" {
		t.Errorf("the %s went first", first)
	}
}

func TestAnImpatientCallerLeavesNoReceipt(t *testing.T) {
	dir := t.TempDir()
	b := open(t, dir, modeltest.BotID)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for modeltest.Calls(dir) == nil && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if _, err := b.Complete(ctx, request("[fault=hang]")); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	release(t, dir)
	mustAnswer(t, b, "next")
}

func TestSetupFaultsAreNamed(t *testing.T) {
	dir := t.TempDir()
	if err := open(t, dir, "nobody").Check(t.Context()); model.CodeOf(err) != model.Denied || !strings.Contains(err.Error(), "check bot_id") {
		t.Errorf("unknown Bot: %v", err)
	}
	b := open(t, dir, modeltest.BotID)
	b.opts.Command = []string{"judge-no-such-program"}
	if err := b.Check(t.Context()); model.CodeOf(err) != model.Denied || !strings.Contains(err.Error(), "check mcp_command") {
		t.Errorf("missing program: %v", err)
	}
	b.opts.Command = []string{"fake-gbot", filepath.Join(dir, "missing")} // it panics at once
	err, logPath := b.Check(t.Context()), b.file(b.foldedKey(), ".log")
	if log, _ := os.ReadFile(logPath); err == nil || !strings.Contains(err.Error(), logPath) || !strings.Contains(string(log), "panic") {
		t.Errorf("got %v, and the log %q", err, log)
	}
}
