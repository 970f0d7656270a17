//go:build !unix

package shell

import "os"

// hasNoReader cannot tell here, so a stage learns of it at its next write.
func hasNoReader(*os.File) bool { return false }
