package e2e

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// recipe returns the block of docs/reference/feeds.md in a language, with its file in the user's directory.
func (u *user) recipe(language string) string {
	page, err := os.ReadFile(testenv.Path("docs", "reference", "feeds.md"))
	u.check(err)
	_, block, _ := strings.Cut(string(page), "```"+language+"\n")
	block, _, _ = strings.Cut(block, "```")
	return strings.ReplaceAll(block, "/var/log/judge", u.dir)
}

func TestTheWebhookRecipeFollowsAnAlertThroughRotation(t *testing.T) {
	t.Parallel()
	logrotate := testenv.Need(t, "logrotate")
	u := newUser(t, "{}")
	u.append("hooks.json", u.recipe("json"))
	u.append("logrotate.conf", u.recipe("logrotate"))
	hookURL := testenv.StartWebhook(t, u.path("hooks.json"))
	u.append("alertmanager.yml", "route: {receiver: judge, group_wait: 0s, group_interval: 1s}\n"+
		strings.ReplaceAll(u.recipe("yaml"), "http://127.0.0.1:9000", hookURL))
	alertsURL := testenv.StartAlertmanager(t, u.path("alertmanager.yml")) + "/api/v2/alerts"

	log := func() string {
		text, _ := os.ReadFile(u.path("hooks.jsonl")) // it is missing until the first request
		return string(text)
	}
	post := func(start, end time.Time) {
		before := log()
		alert := fmt.Sprintf(`[{"labels":{"alertname":"DiskFull","instance":"alder","severity":"critical"},"startsAt":%q,"endsAt":%q}]`,
			start.Format(time.RFC3339), end.Format(time.RFC3339))
		resp, err := http.Post(alertsURL, "application/json", strings.NewReader(alert))
		u.check(err)
		u.check(resp.Body.Close())
		testenv.Eventually(t, "the webhook", func() bool { return log() != before && strings.HasSuffix(log(), "\n\n") })
	}
	rotate := func() {
		out, err := exec.Command(logrotate, "--force", "--state", u.path("rotations"), u.path("logrotate.conf")).CombinedOutput()
		if err != nil {
			t.Fatalf("logrotate: %v: %s", err, out)
		}
	}
	expect := func(step string, pushes, rows int) {
		gotPushes := strings.Count(u.run("--resume", "hooks.jsonl"), "\n")
		pending, err := u.stage("judge-route", "pending").Output()
		u.check(err)
		if gotRows := strings.Count(string(pending), "\n"); gotPushes != pushes || gotRows != rows {
			t.Fatalf("%s: %d pushes and %d rows, want %d and %d", step, gotPushes, gotRows, pushes, rows)
		}
	}

	now := time.Now()
	post(now.Add(-time.Hour), now.Add(time.Hour))
	expect("firing", 1, 1)
	post(now.Add(-time.Hour), now.Add(-time.Minute))
	expect("resolved", 0, 0)
	rotate()
	post(now, now.Add(time.Hour))
	expect("firing again", 1, 1)
	rotate()
	expect("idle", 0, 1)
}

func TestSlogsOwnLinesAreRead(t *testing.T) {
	t.Parallel()
	u := newUser(t, "{}")
	var lines strings.Builder
	logger := slog.New(slog.NewJSONHandler(&lines, &slog.HandlerOptions{AddSource: true}))
	logger.Info("payment failed, as expected")
	logger.Warn("queue is long")
	logger.Error("settle", "err", os.ErrClosed, "id", 7)
	u.append("app.log", lines.String())
	judged, err := u.stage("judge-classify", "app.log").Output()
	u.check(err)
	got := gjson.GetBytes(judged, "..#.[text,verdict.priority,time_assumed]").Raw
	if want := `[["payment failed, as expected"],["queue is long","digest"],["settle\nfile already closed","today"]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
