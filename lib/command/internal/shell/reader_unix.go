//go:build unix

package shell

import (
	"os"

	"golang.org/x/sys/unix"
)

func hasNoReader(pipe *os.File) bool {
	// It asks for an event that a pipe never has, since macOS reports nothing if none is asked for.
	polled := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLPRI}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
