package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// IsNew reports whether there is no state yet: the file is missing or empty, and is not
// known to have been lost.
func (s *Store) IsNew() bool {
	info, err := os.Stat(s.path)
	isBlank := errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().IsRegular() && info.Size() == 0)
	if !isBlank {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loss() == nil
}

// loss says why a file that is missing or empty must not be made anew, if it must not.
// To remove the file is the way to start afresh, but no running process should do that unasked.
func (s *Store) loss() error {
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(s.known) > 0:
		return errRemoved
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(s.known) > 0 || s.readNote().FileID != "" || info.Size() > 0:
		return errEmptied // if it is not empty now, it was a moment ago
	}
	// The first release kept no note. But it filled an empty file at once, so one that
	// has been written to since its lock file was made has been emptied.
	lock, err := os.Stat(s.lockPath())
	if err == nil && info.ModTime().After(lock.ModTime()) {
		return errEmptied
	}
	return nil
}

// hold runs use while it is this process's turn at the file, whatever state that is in.
func (s *Store) hold(mode access, use func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, err := os.Stat(s.path); err == nil && !info.Mode().IsRegular() {
		return s.explain(errors.New("it is not a regular file; give --db a file name, such as judge.db"))
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return s.explain(err)
	}
	unlock, err := s.lock(mode)
	if err != nil {
		return s.explain(err)
	}
	defer unlock()
	s.loadNote()
	return use()
}

// lease is hold for a file that is ours and fit to open. It is made if there is none yet.
func (s *Store) lease(mode access, use func(*os.File, *image) error) error {
	return s.hold(mode, func() error {
		file, im, err := s.open(mode)
		for err != nil && s.awaitCopy(err) {
			file, im, err = s.open(mode)
		}
		if err != nil {
			return s.explain(err)
		}
		defer file.Close()
		s.follow(im.header)
		return use(file, im)
	})
}

func (s *Store) open(mode access) (*os.File, *image, error) {
	if s.Size() == 0 {
		if err := s.loss(); err != nil {
			return nil, nil, err
		}
		if err := s.create(); err != nil {
			return nil, nil, err
		}
	}
	flag := os.O_RDONLY
	if mode == readWrite {
		flag = os.O_RDWR
	}
	file, err := os.OpenFile(s.path, flag, 0)
	if err != nil {
		return nil, nil, err
	}
	im, err := inspect(file)
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, im, nil
}

// awaitCopy pauses if the file, which could not be opened, has only just been written to, and
// reports whether it did. A plain cp of a backup leaves it empty and then short for a moment.
func (s *Store) awaitCopy(cause error) bool {
	const pause = 100 * time.Millisecond
	mayBeCopied := len(s.known) > 0 && (IsDamage(cause) || errors.Is(cause, errEmptied))
	info, err := os.Stat(s.path)
	if !mayBeCopied || err != nil || time.Since(info.ModTime()).Abs() > 2*pause {
		return false
	}
	time.Sleep(pause)
	return true
}
