package grokbot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/judge/judge/lib/model"
)

const lockPoll = 10 * time.Millisecond

// fileKey is the bridge's name for a Bot's files.
func fileKey(botID string) string {
	sum := sha256.Sum256([]byte(botID))
	return hex.EncodeToString(sum[:12])
}

// foldedKey is the same for every spelling of the id, as the server takes them
// all for one Bot.
func (b *Bot) foldedKey() string { return fileKey(strings.ToLower(b.opts.BotID)) }

func (b *Bot) file(key, suffix string) string { return filepath.Join(b.opts.StateDir, key+suffix) }

// exclusively runs f while no other goroutine or process uses the Bot. The
// caller's context bounds only the wait; f's ends at the timeout or on Close.
func (b *Bot) exclusively(caller context.Context, f func(context.Context) error) error {
	task, cancel := context.WithTimeout(b.alive, b.opts.Timeout)
	defer cancel()
	waiting, stopWaiting := context.WithCancel(task)
	defer stopWaiting()
	defer context.AfterFunc(caller, stopWaiting)()

	unlock, err := b.lock(waiting)
	switch {
	case err == nil:
		defer unlock()
		return f(task)
	case errors.Is(err, context.DeadlineExceeded):
		return model.Errorf(model.Timeout,
			"the Bot was busy with other tasks for %v, so nothing was sent; try again or raise timeout_seconds",
			b.opts.Timeout)
	case errors.Is(err, context.Canceled):
		return err
	}
	return model.Errorf(model.Denied, "cannot lock the Bot: %w; check state_dir", err)
}

// lock queues in this process and then among processes. A waiter holds the
// queue file, so a process with many tasks cannot take the Bot back at once
// while another is waiting.
func (b *Bot) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case b.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	queue := flock.New(b.file(b.foldedKey(), ".queue"))
	defer queue.Close()
	locks := []*flock.Flock{queue, flock.New(b.file(b.foldedKey(), ".lock"))}
	if key := fileKey(b.opts.BotID); key != b.foldedKey() {
		locks = append(locks, flock.New(b.file(key, ".lock")))
	}
	unlock = func() {
		for _, l := range locks[1:] {
			l.Close()
		}
		<-b.turn
	}
	if err := os.MkdirAll(b.opts.StateDir, 0o700); err != nil {
		unlock()
		return nil, err
	}
	for _, l := range locks {
		if _, err := l.TryLockContext(ctx, lockPoll); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}
