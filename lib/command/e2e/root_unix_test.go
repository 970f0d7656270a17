//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestRootLeavesTheStateToItsUser(t *testing.T) {
	t.Parallel()
	const somebody = 4321
	u := newUser(t, "{}")
	u.inbox(8)
	u.run("in.jsonl")
	u.check(os.Chmod(u.path("judge.db"), 0o640))
	owner := uint32(os.Geteuid())
	if owner == 0 { // anybody else can test only the mode
		owner = somebody
		u.check(os.Chown(u.path("judge.db"), somebody, somebody))
	}
	u.output("rm -r judge.db.*; judge-route backup b.db && judge-route prune && judge-route restore b.db")
	u.inbox(16)
	u.run("in.jsonl")
	files, err := filepath.Glob(u.path("judge.db*"))
	u.check(err)
	for _, file := range files {
		info, err := os.Stat(file)
		u.check(err)
		hasLostItsMode := file == u.path("judge.db") && info.Mode().Perm() != 0o640
		if stat, _ := info.Sys().(*syscall.Stat_t); stat.Uid != owner || hasLostItsMode {
			t.Errorf("%s has the owner %d and the mode %v", file, stat.Uid, info.Mode())
		}
	}
}

func TestABackupIsReadWhereNothingCanBeWritten(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root can write anywhere")
	}
	u := newUser(t, "{}")
	u.inbox(8)
	u.run("in.jsonl")
	u.output("mkdir shelf && judge-route backup shelf/b.db && chmod 400 shelf/b.db && chmod 500 shelf")
	defer u.output("chmod 700 shelf")
	for _, command := range []string{"export", "pending", "health"} {
		if out := u.output("judge-route " + command + " --db shelf/b.db"); !strings.Contains(string(out), "notified") {
			t.Errorf("%s: %s", command, out)
		}
	}
	u.output("judge-route restore shelf/b.db")
}
