// Package owner finds out whose a mailbox is: where the mail that they sent is kept, and
// by which addresses and names they go.
package owner

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"

	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/triage"
)

// SentAmong returns the names of an account's folders of sent mail. Each mail program may have made its own.
func SentAmong(folders []imap.Folder) (names []string) {
	for _, folder := range folders {
		if folder.Flag == triage.FlagSent {
			names = append(names, folder.Name)
		}
	}
	return names
}

// SentBeside returns the folders of sent mail that go with the Maildir or mbox at a path.
// Maildir++ keeps them inside it, and mbsync and Thunderbird beside it.
func SentBeside(path string) (paths []string) {
	isSameKind := IsMbox
	dirs := []string{filepath.Dir(path)}
	if IsMaildir(path) {
		isSameKind = IsMaildir
		dirs = append(dirs, path)
	}
	if !isSameKind(path) {
		return nil
	}
	for _, dir := range dirs {
		for _, candidate := range foldersIn(dir) {
			if mail.PathFlag(candidate) == triage.FlagSent && isSameKind(candidate) {
				paths = append(paths, candidate)
			}
		}
	}
	return paths
}

// foldersIn lists a directory, and in the place of one such as "[Gmail]" what that holds.
func foldersIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // one that cannot be listed has none
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && entry.Name()[0] == '[' {
			paths = append(paths, foldersIn(path)...)
		}
		// PathFlag takes these for parts of dir itself.
		if !slices.Contains([]string{"cur", "new"}, entry.Name()) {
			paths = append(paths, path)
		}
	}
	return paths
}

// IsMaildir reports whether there is one at a path.
func IsMaildir(path string) bool {
	return slices.ContainsFunc([]string{"cur", "new"}, func(part string) bool {
		info, err := os.Stat(filepath.Join(path, part))
		return err == nil && info.IsDir()
	})
}

// IsMbox reports whether there is one at a path.
func IsMbox(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	r := bufio.NewReader(f)
	head, _ := r.Peek(r.Size()) // a short file is all head
	return mail.StartsMbox(head)
}
