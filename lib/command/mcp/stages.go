package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/routing"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/serve/mcpserver/triagetools"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// stages keeps the two stages of triage for as long as the server runs. One that
// cannot be set up is tried again when it is next needed, since the cause may be
// a key's file or a program that is there by then.
type stages struct {
	s  *shell.Session
	in inbox.Inbox

	mu     sync.Mutex // guards what follows
	model  judging.Setup
	judge  *pipeline.Judge
	router *pipeline.Router

	closing    chan struct{}
	background sync.WaitGroup
}

func openStages(s *shell.Session) (*stages, error) {
	in, err := items.Open(s)
	if err != nil {
		return nil, err
	}
	st := &stages{s: s, in: in, closing: make(chan struct{})}
	// Not waited for: the state file may be busy, and a client's patience is short.
	st.background.Go(func() {
		if _, _, err := st.open(); err != nil {
			s.Warn("judge_ingest cannot work yet: " + err.Error())
		}
	})
	return st, nil
}

func (st *stages) group() mcpserver.Group {
	return triagetools.New(triagetools.Stages{Inbox: st.in, Zone: st.s.Zone, Open: st.open, Health: st.health})
}

func (st *stages) health() (inbox.Health, error) {
	setup, _ := routing.Open(st.s, st.in) // the tool has the error from open
	return setup.Health()
}

func (st *stages) open() (*pipeline.Judge, *pipeline.Router, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	var routerErr, judgeErr error
	if st.router == nil {
		routerErr = st.openRouter()
	}
	if st.judge == nil {
		judgeErr = st.openJudge()
	}
	return st.judge, st.router, errors.Join(judgeErr, routerErr)
}

func (st *stages) openJudge() error {
	setup, err := judging.Open(st.s, st.in.State, true)
	if err != nil {
		return err
	}
	judge, err := setup.Judge()
	if err != nil {
		return errors.Join(err, setup.Close())
	}
	st.model, st.judge = setup, judge
	return nil
}

// openRouter gives the stage no Output: stdout is the protocol's, and what a
// pipeline has yet to print is left to a pipeline.
func (st *stages) openRouter() error {
	setup, err := routing.Open(st.s, st.in)
	if err != nil {
		return err
	}
	opts := setup.Options()
	opts.OnError = st.warn // a failed delivery stays owed, and is no failure of the server
	if st.router, err = pipeline.NewRouter(opts); err != nil {
		return err
	}
	if router := st.router; len(opts.Channels) > 0 || opts.Calendar != nil {
		st.background.Go(func() { st.deliver(router) })
	}
	return nil
}

func (st *stages) warn(err error) { st.s.Warn(err.Error()) }

// deliver sends what no call prompts: what earlier runs left owed, what quiet
// hours held, and a last digest.
func (st *stages) deliver(router *pipeline.Router) {
	for {
		err := router.Run(context.WithoutCancel(st.s.Ctx), func(ctx context.Context) (triage.Record, error) {
			select {
			case <-st.closing:
			case <-ctx.Done():
			}
			return triage.Record{}, io.EOF
		})
		if err != nil {
			st.warn(err)
		}
		select {
		case <-st.closing:
			return
		case <-time.After(outbox.Every):
		}
	}
}

// close is for when the last call has returned.
func (st *stages) close() {
	close(st.closing)
	st.background.Wait()
	if st.router != nil {
		_ = st.router.Close() // a claim also ends with the process
	}
	_ = st.model.Close()
}
