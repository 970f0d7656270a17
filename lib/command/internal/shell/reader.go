package shell

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// errReaderGone is why a session's context ends when nothing reads its output any more.
var errReaderGone = errors.New("the next stage has gone")

// EndWithReader has Ctx end soon after the program that reads stdout has gone, unless stop
// is called first. A stage that waits for input would otherwise learn of that only at its
// next write, and until then keep a dead pipeline from being restarted.
func (s *Session) EndWithReader() (stop func()) {
	const every = 500 * time.Millisecond // which also lets a stage that is nearly done finish
	out, ok := s.Stdio.Out.(*os.File)
	if !ok || !isPipe(out) {
		return func() {}
	}
	ctx, end := context.WithCancelCause(s.Ctx)
	s.Ctx = ctx
	watching, stop := context.WithCancel(ctx)
	go func() {
		for clock.Sleep(watching, every) == nil {
			if hasNoReader(out) {
				end(errReaderGone)
			}
		}
	}()
	return stop
}

// ReadsPipe reports whether the input is what another program writes.
func (s *Session) ReadsPipe() bool {
	in, ok := s.Stdio.In.(*os.File)
	return s.readsStdin() && (!ok || isPipe(in))
}

// isPipe takes in sockets, with which some shells and runtimes join their children.
func isPipe(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
