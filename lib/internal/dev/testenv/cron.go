package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Cron is BusyBox's cron on a spool directory of the test's own, so no crontab of the machine is touched.
type Cron struct {
	// Bin is a directory with a crontab program for that spool. Put it first on PATH.
	Bin string

	t              testing.TB
	busybox, spool string
}

// NewCron returns a cron with no crontab, which runs nothing until Start.
func NewCron(t testing.TB) Cron {
	t.Helper()
	c := Cron{Bin: t.TempDir(), t: t, busybox: Need(t, "busybox"), spool: t.TempDir()}
	if exec.Command(c.busybox, "crond", "--help").Run() != nil {
		Missing(t, "needs a BusyBox with crond; .ci/run installs it")
	}
	if os.Getuid() != 0 {
		Missing(t, "needs root, as BusyBox's cron does")
	}
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' crontab -c '%s' \"$@\"\n", c.busybox, c.spool)
	// Another test that forks while this is open for writing would make it a busy text file.
	write := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, filepath.Join(c.Bin, "crontab"))
	write.Stdin = strings.NewReader(script)
	if err := write.Run(); err != nil {
		t.Fatal(err)
	}
	return c
}

// Table returns the crontab, or "" if there is none.
func (c Cron) Table() string {
	text, _ := exec.Command(filepath.Join(c.Bin, "crontab"), "-l").Output()
	return string(text)
}

// SetTable replaces the crontab.
func (c Cron) SetTable(text string) {
	c.t.Helper()
	cmd := exec.Command(filepath.Join(c.Bin, "crontab"), "-")
	cmd.Stdin = strings.NewReader(text)
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("crontab: %v\n%s", err, out)
	}
}

// Start runs the daemon until the test ends.
func (c Cron) Start() {
	c.t.Helper()
	daemon := exec.Command(c.busybox, "crond", "-f", "-L", os.DevNull, "-c", c.spool)
	daemon.Env = []string{"PATH=/usr/bin:/bin"}
	if err := daemon.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() {
		_ = daemon.Process.Kill() // it may have exited
		_ = daemon.Wait()         // it ends by being killed
	})
}
