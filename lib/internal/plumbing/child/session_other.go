//go:build !unix

package child

// Session is the same for all jobs here.
func Session() int { return 0 }
