//go:build unix

package attempt

import (
	"os/exec"
	"syscall"
)

// isolate gives the command a process group of its own, so that Ctrl-C lets it
// finish, and a timeout ends its children too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
