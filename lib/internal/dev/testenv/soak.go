package testenv

import (
	"os"
	"runtime/debug"
	"slices"
)

// Size chooses how much work a long test does: quick under make test, and full
// under make soak, which sets JUDGE_TEST_SOAK. The checks are the same for both.
func Size(quick, full int) int {
	if os.Getenv("JUDGE_TEST_SOAK") != "" {
		return full
	}
	return quick
}

// Race reports whether the race detector is on, which makes bulk work ten times slower.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
