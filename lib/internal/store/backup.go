package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/triage"
)

var errItself = errors.New("that is the state file itself; name another file")

// Backup writes a copy of the file to path, and returns its size. Every page of the copy
// is checked before it takes the place of an earlier backup. It is a long lease.
func (s *Store) Backup(path string) (size int64, err error) {
	path = resolve(path)
	if s.isItself(path) {
		return 0, errItself
	}
	if s.IsNew() {
		return 0, s.errNone()
	}
	err = s.lease(readOnly, func(file *os.File, im *image) error {
		if err := checkReplaceable(path, im.header); err != nil {
			return err
		}
		temp := s.tempBeside(path)
		defer os.Remove(temp)
		size = im.Used()
		err := copyChecked(temp, io.LimitReader(file, size))
		if IsDamage(err) {
			return s.blame(im, err)
		}
		if errors.Is(err, fs.ErrNotExist) {
			// It is not made here: it may be on a disk that is not mounted.
			return fmt.Errorf("there is no directory %s; make it, or name another file", filepath.Dir(path))
		}
		if err != nil {
			return err
		}
		return publish(temp, path)
	})
	return size, err
}

func (s *Store) errNone() error {
	return fmt.Errorf("there is no state file at %s yet; check --db", s.path)
}

func (s *Store) isItself(path string) bool {
	own, ownErr := os.Stat(s.path)
	other, otherErr := os.Stat(path)
	return path == s.path || path == s.lockPath() || (ownErr == nil && otherErr == nil && os.SameFile(own, other))
}

// tempBeside names the unfinished copy of this state in path's directory. The lease keeps
// two processes from using it at once, and the next one removes what a killed one left.
func (s *Store) tempBeside(path string) string {
	const hashLength = 12
	return filepath.Join(filepath.Dir(path), ".judge-"+triage.Hash(s.path)[:hashLength]+".partial")
}

func copyChecked(temp string, from io.Reader) error {
	_ = os.Remove(temp)
	file, err := os.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, from); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	_, err = checkFile(file)
	return err
}

// blame finds out whether the damage in a copy is the original's.
func (s *Store) blame(original *image, damage error) error {
	if err := original.checkRest(); err != nil {
		return fmt.Errorf("nothing was written: %w", s.explain(err))
	}
	return fmt.Errorf("the copy does not read back as it was written: %w; check that disk", damage)
}

// checkReplaceable sees that path is absent, empty, or an earlier copy of this state.
// Such a copy may be damaged, as long as it still says whose it is.
func checkReplaceable(path string, state header) error {
	const untouched = ", so it was left untouched; "
	errOther := errors.New("it exists and is not an earlier backup" + untouched + "name another file")
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errOther
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := inspect(file)
	if old == nil {
		return err
	}
	// Format 1 counted no commits, only items.
	isNewer := old.commits > state.commits || (!old.sealed && old.lastItem > state.lastItem)
	switch {
	case old.id == "" && errors.Is(err, errDamaged):
		return errors.New("it is too damaged to tell whose backup it is" + untouched + "remove it, or name another file")
	case old.id == "":
		return errOther
	case old.id != state.id:
		return errors.New("it is not an earlier backup of this state file, but another one" + untouched +
			"name another file")
	case isNewer || old.format > Format:
		return errors.New("it is not an earlier backup, but has changes that the state file lacks" + untouched +
			"check the order of FILE and --db, or name another file")
	}
	return nil
}

// ReplacedPath is where Restore sets aside the file that it replaces, until the next Compact.
func (s *Store) ReplacedPath() string { return s.path + ".replaced" }

// Restore puts a copy of a backup in the state file's place, whatever state that is in.
// The backup is only read, and a damaged one is refused. Running processes find a new Timeline.
func (s *Store) Restore(path string) error {
	path = resolve(path)
	if s.isItself(path) {
		return errItself
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file; name a file that backup or salvage wrote")
	}
	backup, err := os.Open(path)
	if err != nil {
		return err
	}
	defer backup.Close()
	im, err := checkFile(backup)
	switch {
	case errors.Is(err, errDamaged):
		return fmt.Errorf("%w, so nothing was changed; name another backup, "+
			"or keep what can be read with judge-route salvage NEW --db %s", err, path)
	case errors.Is(err, errForeign), errors.Is(err, errUnrecognised):
		return fmt.Errorf("%w, so nothing was changed; name a file that backup or salvage wrote", err)
	case err != nil:
		return err
	}
	return s.hold(readWrite, func() error {
		restored := im.header
		// A leap in the count starts a timeline even if this process dies before it can note
		// one. It also puts the file ahead of every backup made so far.
		const leap = 2
		restored.commits = max(im.commits, s.note.Commits) + leap
		err := s.rewrite(backup, func(tx *Tx) error {
			tx.raise(commitsCounter, int64(restored.commits))
			tx.raise(lastSeqCounter, int64(s.note.follow(restored).LastItem))
			return s.setAside()
		})
		if err != nil {
			return s.explain(err)
		}
		s.follow(restored)
		return nil
	})
}

// setAside keeps the state file under a second name, so that a mistaken restore can be undone.
func (s *Store) setAside() error {
	if s.Size() == 0 {
		return nil
	}
	if err := s.refuseForeign(); err != nil {
		return err
	}
	_ = os.Remove(s.ReplacedPath()) // Link fails if it is still there
	if os.Link(s.path, s.ReplacedPath()) == nil {
		return nil
	}
	// Not every file system has hard links. A rename would leave a moment with no state file.
	data, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	return durable.WriteFile(s.ReplacedPath(), data)
}

// refuseForeign keeps a mistyped --db from replacing a file that never was judge's.
func (s *Store) refuseForeign() error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = inspect(file)
	isStrange := errors.Is(err, errForeign) || errors.Is(err, errUnrecognised)
	if isStrange && s.note.FileID == "" {
		return errors.New("it does not look like a judge state file, and was left untouched; " +
			"pass another --db, or move it away first")
	}
	return nil
}
