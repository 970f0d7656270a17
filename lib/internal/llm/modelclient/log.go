package modelclient

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A wordsLog is the file that keeps a service's own words on each failed attempt. They may
// quote a message, so only its owner may read it.
type wordsLog struct {
	path  string // empty for none
	model string
	now   func() time.Time
}

type logEntry struct {
	Time   time.Time `json:"time"`
	Model  string    `json:"model"`
	Trial  bool      `json:"trial,omitempty"`
	Status int       `json:"status,omitempty"`
	Error  string    `json:"error"`
	Said   string    `json:"said"`
}

// write adds an attempt to the file if it failed. It does its best: Open has shown that the
// file can be written, and a full disk must not hide the failure itself.
func (l wordsLog) write(err error, isTrial bool) {
	failure := failureOf(err)
	if failure == nil || l.path == "" {
		return
	}
	line, err := jsonl.Marshal(logEntry{
		Time: l.now(), Model: l.model, Trial: isTrial,
		Status: failure.Status, Error: failure.Err.Error(), Said: failure.Said,
	})
	if err == nil {
		_ = l.add(append(line, '\n'))
	}
}

// check makes the file, so that a wrong path shows before any call.
func (l wordsLog) check() error {
	if l.path == "" {
		return nil
	}
	if err := l.add(nil); err != nil {
		return fmt.Errorf("--model-log: %w; name a file that you may write", err)
	}
	return nil
}

// add opens the file each time, as it may have been rotated.
func (l wordsLog) add(text []byte) error {
	const private = 0o600
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, private)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm() != private {
		err = f.Chmod(private)
	}
	if err == nil {
		_, err = f.Write(text)
	}
	return errors.Join(err, f.Close())
}
