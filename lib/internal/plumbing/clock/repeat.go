package clock

import (
	"sync"
	"time"
)

// Repeat calls f at intervals until stop is called.
func Repeat(every time.Duration, f func()) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		tick := time.Tick(every)
		for {
			select {
			case <-tick:
				f()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}
