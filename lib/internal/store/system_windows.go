package store

import "os"

const noFollow = 0

// leastMapped is 0, as here the file would be made as large as its map.
const leastMapped = 0

// ownLike has nothing to do, as a new file takes its rights from its directory.
func ownLike(string, ...string) {}

// dropLock has nothing to do, as closing the file frees its locks.
func dropLock(*os.File) {}
