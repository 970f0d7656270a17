//go:build !unix

package disk

import "io/fs"

const canHold = false

// inode is unknown here, so files are told apart by their content alone.
func inode(fs.FileInfo) uint64 { return 0 }
