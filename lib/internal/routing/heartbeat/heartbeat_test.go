package heartbeat

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/store"
)

func TestItBeatsRegularlyOnlyWhileAHealthyInputIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "judge.db")
		var called, unhealthy atomic.Bool
		ctx := transport.WithDialer(t.Context(), func(context.Context, string, string) (net.Conn, error) {
			called.Store(true)
			return nil, errors.New("no network")
		})
		heart := Heart{
			URL: config.Secret{Literal: "http://127.0.0.1/beat"}, State: store.New(path), Now: time.Now,
			IsHealthy: func() bool { return !unhealthy.Load() }, Warn: func(error) {},
		}
		end := heart.Start(ctx)
		defer end(Ending{})
		expect := func(when string, want bool) {
			t.Helper()
			// A call under way ends, and the test's next step falls between the timers.
			time.Sleep(beatEvery + time.Millisecond)
			called.Store(false)
			time.Sleep(2 * beatEvery)
			if called.Load() != want {
				t.Errorf("%s: called is %v", when, !want)
			}
		}
		classify := store.New(path)
		defer classify.Close()
		mustBegin := func(endless bool) (end func()) {
			endRun, err := Begin(classify, endless)
			if err != nil {
				t.Fatal(err)
			}
			return func() { _ = endRun(false) }
		}
		lastRead := func(at time.Time) {
			err := classify.Update(func(tx *store.Tx) error {
				tx.PutFeed(store.Feed{Key: "k", Reader: tx.Owner(), LastSuccess: at})
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}

		defer mustBegin(false)()
		expect("under a run that hangs", false)
		backup, err := os.ReadFile(path)
		endFollowing := mustBegin(true)
		expect("under --follow", true)
		if err := errors.Join(err, os.WriteFile(path, backup, 0o600)); err != nil {
			t.Error(err)
		}
		expect("after a restore", true)
		unhealthy.Store(true)
		expect("while health fails", false)
		unhealthy.Store(false)
		lastRead(time.Now().Add(-2 * staleAfter))
		expect("while it is stuck on an input", false)
		lastRead(time.Now())
		expect("once that is read again", true)
		endFollowing()
		expect("once it has ended", false)
	})
}
