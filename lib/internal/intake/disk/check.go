package disk

import (
	"context"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
)

// A mail's location in a Maildir is a checksum of its name, which its flags are no part
// of. Should another mail have the same, its item stays open after it has left.

// generation tells a Maildir from one that has been made afresh in its place. It is 0
// for a directory in which a mail's absence means nothing: one that is not whole, or
// only a Maildir's new, which mail leaves as soon as it is seen.
func (d *maildir) generation() uint32 {
	cur, err := os.Stat(filepath.Join(d.path, "cur"))
	if err != nil || !cur.IsDir() || !isDir(filepath.Join(d.path, "new")) {
		return 0
	}
	return max(uint32(inode(cur)), 1)
}

func numberOf(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// Changed implements place.Checker.
func (d *Disk) Changed() bool { return d.maildir.relisted }

// Check implements place.Checker.
func (d *Disk) Check(_ context.Context, copies []store.Copy) ([]place.Fate, error) {
	fates := make([]place.Fate, len(copies))
	generation := d.maildir.generation()
	if generation == 0 {
		return fates, nil
	}
	found := make(map[uint32]place.Fate, len(copies))
	for _, c := range copies {
		found[c.Location.Number()] = place.Gone
	}
	present := findFiles(d.maildir.names["cur"], found) + findFiles(d.maildir.names["new"], found)
	// A listing can miss a file that is renamed meanwhile, as when it is marked read.
	if present < len(found) {
		for _, dir := range []string{"new", "cur"} {
			names, err := readNames(filepath.Join(d.path, dir))
			if err != nil {
				return nil, err
			}
			findFiles(names, found)
		}
	}
	for i, c := range copies {
		fates[i] = place.Unknown
		if c.Location.Generation() == generation {
			fates[i] = found[c.Location.Number()]
		}
	}
	return fates, nil
}

// findFiles gives a fate to each of these files that fates has as gone, and counts them.
func findFiles(fileNames []string, fates map[uint32]place.Fate) (count int) {
	for _, fileName := range fileNames {
		name, letters := splitFlags(fileName)
		if number := numberOf(name); fates[number] == place.Gone {
			fates[number] = place.FateOf(flagsOf(letters))
			count++
		}
	}
	return count
}
