package cron

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// asDebianRuns does to a command what Debian's cron does before it calls the shell.
func asDebianRuns(command string) string {
	const lineEnd = "\n"
	command, _, _ = strings.Cut(strings.NewReplacer(`\\`, `\`, `\%`, `%`, `%`, lineEnd).Replace(command), lineEnd)
	return command
}

func TestAQuotedWordReachesTheProgram(t *testing.T) {
	t.Parallel()
	testenv.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.SampledFrom([]rune(`a %\'"$*#~지`))).Draw(t, "word")
		command := `printf '\%s' ` + Quote(word)
		script := strings.Replace(command, `'\%s'`, `%s`, 1) + "; " + asDebianRuns(command)
		out, err := exec.Command("sh", "-c", script).Output()
		if err != nil || string(out) != word+word {
			t.Fatalf("%s printed %q, %v", script, out, err)
		}
	})
}

func jobsFor(t *testing.T, dir, config string) []Job {
	t.Helper()
	jobs, err := Plan{Classify: dir + "/judge-classify", Route: dir + "/judge-route", Config: config, Digest: time.Time{}.Add(8 * time.Hour)}.Jobs()
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func TestATableHasEachJobOnce(t *testing.T) {
	t.Parallel()
	jobs := jobsFor(t, "/bin", "/a.json")
	want := "*/5 * * * * /bin/judge-classify --resume --config /a.json | /bin/judge-route --config /a.json >/dev/null\n" +
		"0 8 * * * /bin/judge-route digest --config /a.json >/dev/null\n"
	mine := Table("MAILTO=ann\r\n# "+jobs[0].String()+"\n").With(jobsFor(t, "/bin", "/a.json2")) + "@reboot true"
	table := mine.With(jobs)
	if table != mine+"\n"+Table(want) {
		t.Fatalf("got\n%s", table)
	}
	rescheduled := Table(strings.ReplaceAll(string(table), "0 8 ", "30 6 "))
	if got := rescheduled.With(jobs); got != rescheduled {
		t.Errorf("the user's schedule is lost:\n%s", got)
	}
	if got := mine.With(jobsFor(t, "/old place", "/a.json")).With(jobs); got != table {
		t.Errorf("after the programs have moved:\n%s", got)
	}
	if _, err := (Plan{Config: "/a\n* * * * * b"}).Jobs(); err == nil {
		t.Error("a path with a line break is taken")
	}
}

func TestACrontabThatCannotBeReadIsNotEmpty(t *testing.T) {
	for complaint, isEmpty := range map[string]bool{"no crontab for ann": true, "crontabs/ann: Permission denied": false} {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "crontab"), []byte("#!/bin/sh\necho '"+complaint+"' >&2\nexit 1\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", bin)
		if _, err := Read(t.Context()); (err == nil) != isEmpty {
			t.Errorf("%s: got %v", complaint, err)
		}
	}
}
