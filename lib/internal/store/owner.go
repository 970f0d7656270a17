package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// An owner is a process that claims work. It holds a lock on a file of its own
// for as long as it lives, which is the only test of whether it does: ages and
// process ids both lie.
type owner struct {
	name string
	lock *flock.Flock
}

func (s *Store) ownersDir() string { return s.path + ".owners" }

// Owner returns the name under which this Store makes claims. It changes with the Timeline.
func (tx *Tx) Owner() string {
	s := tx.store
	if s.owner == nil {
		// Inside a lease, so nobody sees the file between its making and its lock.
		o, err := s.newOwner()
		if err != nil {
			tx.fail(err)
			return ""
		}
		s.owner = o
		others, _ := os.ReadDir(s.ownersDir()) // only to tidy up
		for _, other := range others {
			tx.Alive(other.Name())
		}
	}
	return s.owner.name
}

func (s *Store) newOwner() (*owner, error) {
	if err := os.MkdirAll(s.ownersDir(), 0o700); err != nil {
		return nil, err
	}
	name := randomName()
	lock := flock.New(filepath.Join(s.ownersDir(), name), flock.SetPermissions(0o600))
	err := lock.Lock()
	ownLike(s.path, s.ownersDir(), lock.Path())
	return &owner{name: name, lock: lock}, err
}

func (o *owner) release() error {
	if o == nil {
		return nil
	}
	err := o.lock.Unlock()
	_ = os.Remove(o.lock.Path()) // another process may have tidied it first
	return err
}

// Alive reports whether the owner of a claim still runs. If not, the claim is
// free to take.
func (tx *Tx) Alive(name string) bool {
	s := tx.store
	if s.owner != nil && s.owner.name == name {
		return true
	}
	alive, known := tx.alive[name]
	if !known {
		alive = name != "" && isHeld(filepath.Join(s.ownersDir(), filepath.Base(name)))
		if tx.alive == nil {
			tx.alive = map[string]bool{}
		}
		tx.alive[name] = alive
	}
	return alive
}

// isHeld reports whether somebody has the lock on path, and removes the file if not.
func isHeld(path string) bool {
	probe := &owner{lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
	free, err := probe.lock.TryLock()
	if free {
		_ = probe.release()
	}
	return !free && !errors.Is(err, fs.ErrNotExist)
}
