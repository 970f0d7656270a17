package pipeline

import (
	"errors"
	"sync"
)

// faults takes the failures that do not stop a stage. They go to the caller's
// OnError or, without one, into the error that the run returns.
type faults struct {
	onError func(error)

	mu   sync.Mutex
	kept []error
}

func (f *faults) report(err error) {
	const most = 100
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.onError != nil {
		f.onError(err)
	} else if len(f.kept) < most {
		f.kept = append(f.kept, err)
	}
}

// join returns err together with the failures kept so far, and forgets them.
func (f *faults) join(err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.kept) > 0 {
		err = errors.Join(append(f.kept, err)...)
		f.kept = nil
	}
	return err
}
