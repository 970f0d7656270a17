package shell

import "runtime/debug"

// version is set by the Makefile, from git.
var version string

// Version names this build: what make recorded, else what the Go tool did.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
