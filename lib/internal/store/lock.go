package store

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	// A wait goes unmentioned for quietWait, and for busyWait if the file's holder is at
	// work. Runs that overlap are no reason for cron to send mail.
	quietWait = 2 * time.Second
	busyWait  = 10 * time.Second
	// graceWait is how long a process that was told to stop still waits, so that it can
	// commit what is in flight.
	graceWait = 3 * time.Second
)

// A Patience is how a process behaves while it waits for a state file.
type Patience struct {
	// Tell is given a line on who holds the file, once a wait has lasted.
	Tell func(string)
	// Stop is closed when the process has been told to stop.
	Stop <-chan struct{}

	// spent is closed once a wait has outlasted Stop, so that no other starts its grace anew.
	spent chan struct{}
	spend func()
}

var patience atomic.Pointer[Patience]

// SetPatience applies to every Store, as signals and stderr belong to the whole process.
// Only a program's main function should call it.
func SetPatience(p Patience) {
	p.spent = make(chan struct{})
	p.spend = sync.OnceFunc(func() { close(p.spent) })
	patience.Store(&p)
}

// lockFile queues in the kernel for a lock on path. bbolt's own lock polls, and a busy
// writer can starve it. flag is how the file is opened.
func (s *Store) lockFile(path string, flag int, shared bool) (func(), error) {
	lock := flock.New(path, flock.SetFlag(flag), flock.SetPermissions(0o600))
	try := lock.TryLock
	queue := lock.Lock
	if shared {
		try = lock.TryRLock
		queue = lock.RLock
	}
	unlock := func() { _ = lock.Unlock() } // closing the file frees the lock in any case
	if locked, err := try(); locked || err != nil {
		return unlock, err
	}
	var lockErr error
	done := make(chan struct{})
	go func() {
		lockErr = queue()
		close(done)
	}()
	if err := s.await(done, path); err != nil {
		go func() {
			<-done
			unlock()
		}()
		return nil, err
	}
	return unlock, lockErr
}

// await returns when done is closed, or says why it has given up on the lock on path.
func (s *Store) await(done <-chan struct{}, path string) error {
	p := patience.Load()
	if p == nil {
		p = &Patience{Tell: func(string) {}}
	}
	began := time.Now()
	giveUp := func() error {
		waited := time.Since(began).Round(time.Second)
		return fmt.Errorf("%w after %v: it is held by %s", errBusy, waited, holderOf(path).name)
	}
	mention := time.After(quietWait)
	deadline := time.After(s.wait)
	stop := p.Stop
	var graceEnds <-chan time.Time
	for {
		select {
		case <-done:
			return nil
		case <-mention:
			h := holderOf(path)
			if h.mayBeAtWork && time.Since(began) < busyWait {
				mention = time.After(quietWait)
				continue
			}
			p.Tell(fmt.Sprintf("waiting for the state file %s, which is held by %s", s.path, h.name))
		case <-stop:
			stop = nil
			graceEnds = time.After(graceWait)
		case <-graceEnds:
			p.spend()
			return giveUp()
		case <-p.spent:
			return giveUp()
		case <-deadline:
			return giveUp()
		}
	}
}

// lockPath is never deleted: a waiter would be left holding a lock on nothing.
func (s *Store) lockPath() string { return s.path + ".lock" }

// lock waits for this process's turn. Whoever cannot have the lock file may still read,
// as a backup on a read-only disk is read: a shared lock on the state file itself then
// keeps writers out.
func (s *Store) lock(mode access) (unlock func(), err error) {
	unlock, err = s.lockFile(s.lockPath(), os.O_CREATE|os.O_RDWR, false)
	if mode == readOnly && IsReadOnly(err) {
		return s.lockFile(s.path, os.O_RDONLY, true)
	}
	if err != nil {
		return nil, err
	}
	// A program that is not judge, or such a reader, has only the state file's own lock.
	// bbolt would wait for that in silence.
	unlockState, err := s.lockFile(s.path, os.O_RDONLY, mode == readOnly)
	switch {
	case err == nil:
		unlockState()
	case errors.Is(err, errBusy):
		unlock()
		return nil, err
	}
	ownLike(s.path, s.lockPath())
	return unlock, nil
}

// A holder is the process that has a lock.
type holder struct {
	name string
	// mayBeAtWork is false for one that is stopped, or is not judge.
	mayBeAtWork bool
}

// unknownHolder is for a system that does not say who has a lock.
func unknownHolder(path string) holder {
	return holder{name: "another process (lsof " + path + " shows which)", mayBeAtWork: true}
}
