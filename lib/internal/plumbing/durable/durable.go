// Package durable writes small files that survive a crash.
package durable

import (
	"errors"
	"os"
	"path/filepath"
)

// TempPattern matches the temporary files that a killed write leaves behind.
const TempPattern = ".judge-*.tmp"

// WriteFile replaces the file at path with one of mode 0600. After a crash it
// holds the old data or the new, never a mixture.
func WriteFile(path string, data []byte) error { return write(path, data, os.Rename) }

// CreateFile is WriteFile for a new file. One that is already there stays as it
// is, and the error is fs.ErrExist.
func CreateFile(path string, data []byte) error {
	return write(path, data, func(temp, path string) error {
		defer os.Remove(temp)
		err := os.Link(temp, path)
		if err == nil || errors.Is(err, os.ErrExist) {
			return err
		}
		// Not every file system has hard links.
		if _, err := os.Lstat(path); err == nil {
			return os.ErrExist
		}
		return os.Rename(temp, path)
	})
}

func write(path string, data []byte, publish func(temp, path string) error) error {
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = publish(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
		return err
	}
	_ = syncDir(dir) // the file is in place, so the write has not failed
	return nil
}

// Rename moves a file that is already synced into place.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(filepath.Dir(to))
}

// Remove deletes a file so that it stays deleted.
func Remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = d.Sync() // not every system can sync a directory
	return d.Close()
}
