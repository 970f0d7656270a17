// Package heartbeat calls the config's heartbeat_url while all is well, so that something
// outside can notice when it is not: a dead cron and a dead machine cannot say so themselves.
package heartbeat

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

const (
	// A process that runs until it is stopped beats once it has had time to start, and then regularly.
	firstBeatAfter = 5 * time.Second
	beatEvery      = time.Minute
	// retryFor bounds the retries of one call. The next beat is not far off.
	retryFor = 5 * time.Second
)

// A Heart beats for one run of judge-route.
type Heart struct {
	URL   config.Secret
	State *store.Store
	Now   func() time.Time
	// IsHealthy reports whether health finds no problem.
	IsHealthy func() bool
	// IsConnected is set if the input is a bus and not judge-classify's output.
	IsConnected func() bool
	// Warn is told of a call that failed. That is no failure of the run.
	Warn func(error)

	began  time.Time
	warned string
}

// An Ending is how a run of judge-route went.
type Ending struct {
	// Good says that it got to the end of its input, and that nothing failed.
	Good bool
	// EmptyPipe says that the input was a pipe which brought nothing.
	EmptyPipe bool
}

// Start beats regularly for as long as the input is followed. The run must call end.
func (h *Heart) Start(ctx context.Context) (end func(Ending)) {
	h.began = time.Now()
	beating, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for wait := firstBeatAfter; clock.Sleep(beating, wait) == nil; wait = beatEvery {
			h.beatIf(beating, h.isFollowing())
		}
	})
	return func(e Ending) {
		stop()
		running.Wait()
		h.beatIf(ctx, h.inputEndedWell(e) && e.Good)
	}
}

func (h *Heart) isFollowing() (following bool) {
	if h.IsConnected != nil {
		return h.IsConnected()
	}
	err := h.State.View(func(tx *store.Tx) error {
		following = isFollowed(tx, h.Now())
		return nil
	})
	return err == nil && following
}

// inputEndedWell goes by judge-classify's own word if there is any. If not, another program
// wrote the input, or judge-classify did not even start, and then the pipe is empty.
func (h *Heart) inputEndedWell(e Ending) bool {
	var runs tally
	err := h.State.Update(func(tx *store.Tx) error {
		runs = takeRuns(tx, h.began)
		return nil
	})
	switch {
	case err != nil || runs.failed > 0:
		return false
	case runs.good > 0:
		return true
	}
	return runs.running == 0 && !e.EmptyPipe
}

func (h *Heart) beatIf(ctx context.Context, allIsWell bool) {
	if !allIsWell || !h.IsHealthy() {
		return
	}
	err := h.call(ctx)
	switch {
	case err == nil:
		h.warned = ""
	case err.Error() != h.warned && ctx.Err() == nil:
		h.warned = err.Error()
		h.Warn(fmt.Errorf("heartbeat_url: %w", err))
	}
}

func (h *Heart) call(ctx context.Context) error {
	address, err := Address(ctx, h.URL)
	if err != nil {
		return err
	}
	service := transport.Service{Secrets: transport.SecretsOf(address)}
	return outbox.Try(ctx, retryFor, func(ctx context.Context) (string, error) {
		reply, err := service.Do(ctx, http.MethodGet, address, nil, nil)
		if err == nil && !reply.OK() {
			return "", service.Refusal(reply, "", "check the address")
		}
		return "", err
	})
}

// Address reads the config's heartbeat_url. Its error does not quote it.
func Address(ctx context.Context, s config.Secret) (*url.URL, error) {
	text, err := secret.Value(ctx, s)
	if err != nil {
		return nil, err
	}
	return transport.ParseURL(text)
}
