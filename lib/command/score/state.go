package score

import (
	"context"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/store"
)

func openState(s *shell.Session) (*store.Store, error) {
	path, err := s.StatePath()
	if err != nil {
		return nil, err
	}
	return store.New(path), nil
}

// inBatches hands use all the inputs that are waiting, so that they can share a
// lease on the state file.
func inBatches(s *shell.Session, next func(context.Context) (shell.Input, error), use func([]shell.Input) error) error {
	const mostRecords, mostBytes = 10_000, 8 << 20
	queue := stream.ReadAhead(s.Ctx, stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size}, mostRecords, mostBytes)
	defer queue.Close()
	for {
		inputs, err := queue.Take(nil)
		if len(inputs) == 0 {
			return err
		}
		if err := use(inputs); err != nil {
			return err
		}
		if err := s.Out.Flush(); err != nil {
			return err
		}
	}
}
