//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// Detach gives cmd a process group of its own. Ctrl-C at the terminal then
// reaches only judge, which finishes the calls in flight, and cancelling cmd
// ends the processes that it started too.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if cmd.Cancel != nil {
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
}
