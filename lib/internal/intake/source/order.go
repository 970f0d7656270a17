package source

import (
	"context"
	"slices"
	"sync"

	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/triage"
)

// The user's own mail is read before any other, so that what they have answered is
// known to be answered by the time that it is read.

// A task sends the messages of one input.
type task struct {
	// run calls caughtUp when it has sent what was there, if it then goes on. Its
	// error ends the whole Set.
	run     func(ctx context.Context, caughtUp func()) error
	isSent  bool
	mailbox *imap.Mailbox // if that is what it reads
}

func isSentPath(path string) bool { return mail.PathFlag(path) == triage.FlagSent }

// sentFirst moves the inputs of sent mail to the front, and keeps the order otherwise.
func sentFirst[T any](inputs []T, isSent func(T) bool) {
	rank := func(input T) int {
		if isSent(input) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(inputs, func(a, b T) int { return rank(a) - rank(b) })
}

func (s *Set) runTasks() {
	defer close(s.results)
	if len(s.tasks) > 1 {
		accounts := imap.Accounts{}
		for i, t := range s.tasks {
			if t.mailbox != nil {
				s.tasks[i].isSent = accounts.IsSent(s.ctx, t.mailbox)
			}
		}
	}
	sentFirst(s.tasks, func(t task) bool { return t.isSent })

	var running, catchingUp sync.WaitGroup
	for _, t := range s.tasks {
		caughtUp := func() {}
		if t.isSent {
			catchingUp.Add(1)
			caughtUp = sync.OnceFunc(catchingUp.Done)
		} else {
			catchingUp.Wait()
		}
		running.Go(func() {
			defer caughtUp()
			if err := t.run(s.ctx, caughtUp); err != nil {
				_ = send(s.ctx, s.results, result{err: err}) // it fails only when nobody listens
			}
		})
		if !s.opts.Follow {
			running.Wait()
		}
	}
	running.Wait()
}
