package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/serve/mcpserver/triagetools"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/internal/service/judging"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// stages keeps the two stages of triage for as long as the server runs. One that
// cannot be set up is tried again when it is next needed, since the cause may be
// a key's file or a program that is there by then.
type stages struct {
	settings service.Settings

	mu     sync.Mutex // guards what follows
	judge  judging.Stage
	router *pipeline.Router
	// isAskingAgain says that askAgain has been started.
	isAskingAgain bool

	// running ends at close, and not at a signal: a call in flight may yet owe a delivery.
	running    context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

func openStages(settings service.Settings) *stages {
	st := &stages{settings: settings}
	st.running, st.stop = context.WithCancel(context.Background())
	// Not waited for: the state file may be busy, and a client's patience is short.
	st.background.Go(func() {
		if _, _, err := st.open(); err != nil {
			settings.OnError(fmt.Errorf("judge_ingest cannot work yet: %w", err))
			st.keepOpening()
		}
	})
	return st
}

// keepOpening tries until the stages work, since what earlier runs left owed waits for that.
func (st *stages) keepOpening() {
	for clock.Sleep(st.running, outbox.Every) == nil {
		if _, router, _ := st.open(); router != nil {
			return
		}
	}
}

func (st *stages) group() mcpserver.Group {
	return triagetools.New(triagetools.Stages{
		Inbox: st.settings.Inbox(), Zone: st.settings.Zone, Open: st.open, Health: st.health,
		Layouts: sync.OnceValues(func() (*layout.Set, error) { return config.LayoutSet(st.settings.Config) }),
		Correct: st.settings.Correct, Unregister: st.settings.Unregister,
	})
}

func (st *stages) health() (inbox.Health, error) {
	routing, _ := st.settings.OpenRouting() // the tool has the error from open
	return routing.Health("")
}

func (st *stages) open() (*pipeline.Judge, *pipeline.Router, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	var routerErr, judgeErr error
	if st.router == nil {
		routerErr = st.openRouter()
	}
	if st.judge.Judge == nil {
		st.judge, judgeErr = judging.Open(judging.Settings{Settings: st.settings, Daily: true})
	}
	err := errors.Join(judgeErr, routerErr)
	if err == nil && !st.isAskingAgain {
		st.isAskingAgain = true
		judge := st.judge.Judge
		router := st.router
		st.background.Go(func() { st.askAgain(judge, router) })
	}
	return st.judge.Judge, st.router, err
}

// askAgain routes the model's late verdicts on the messages that fell back.
func (st *stages) askAgain(judge *pipeline.Judge, router *pipeline.Router) {
	// It ends only with the server, so its error says nothing.
	_ = judge.AskAgain(st.running, func(r triage.Record) error {
		if _, err := router.Route(st.running, r); err != nil && st.running.Err() == nil {
			st.settings.OnError(err)
		}
		return nil
	})
}

// openRouter gives the stage no Output: stdout is the protocol's, and what a
// pipeline has yet to print is left to a pipeline.
func (st *stages) openRouter() error {
	routing, err := st.settings.OpenRouting()
	if err != nil {
		return err
	}
	opts := routing.Options()
	opts.Live = true
	router, err := pipeline.NewRouter(opts)
	if err != nil {
		return err
	}
	st.router = router
	if len(opts.Channels) > 0 || opts.Calendar != nil {
		st.background.Go(func() {
			if err := router.Serve(st.running); err != nil {
				st.settings.OnError(err)
			}
		})
	}
	return nil
}

type triageStats struct {
	pipeline.Stats
	Model *modelclient.Stats `json:"model,omitempty"`
}

func (st *stages) stats() *triageStats {
	st.mu.Lock()
	defer st.mu.Unlock()
	stats := new(triageStats)
	if st.router != nil {
		stats.Stats = st.router.Stats()
	}
	if st.judge.Model != nil {
		stats.Model = new(st.judge.Model.Stats())
	}
	return stats
}

// close is for when the last call has returned.
func (st *stages) close() {
	st.stop()
	st.background.Wait()
	if st.router != nil {
		_ = st.router.Close() // a claim also ends with the process
	}
	_ = st.judge.Close()
}
