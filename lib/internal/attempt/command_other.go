//go:build !unix

package attempt

import "os/exec"

func isolate(*exec.Cmd) {}
