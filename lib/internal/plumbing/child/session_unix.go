//go:build unix

package child

import "golang.org/x/sys/unix"

// Session names the job that this process is part of. cron and systemd start each job in a
// session of its own, which all the stages of its pipeline share.
func Session() int {
	id, _ := unix.Getsid(0) // it cannot fail for the caller itself
	return id
}
