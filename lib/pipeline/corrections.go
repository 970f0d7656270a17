package pipeline

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/internal/verdict/lesson"
)

// A notebook is the form in which the state file's cache keeps studies.
type notebook struct {
	Version int64 // of the corrections
	Studies decider.Studies
}

// reloadCorrections takes in any corrections made since the last call.
func (j *Judge) reloadCorrections() error {
	if j.state == nil {
		return nil
	}
	j.reloading.Lock()
	defer j.reloading.Unlock()
	current := j.deciders.Load()
	var (
		version     int64
		key         store.CacheKey
		kept        notebook
		corrections []lesson.Correction
	)
	err := j.state.View(func(tx *store.Tx) error {
		version = tx.CorrectionsVersion()
		if version == j.correctionsVersion {
			return nil
		}
		sum := current.StudyKey()
		key = store.CacheKey(sum[:])
		if gob.NewDecoder(bytes.NewReader(tx.Cached(key))).Decode(&kept) != nil {
			kept = notebook{} // there is none, or it is in another release's form
		}
		if kept.Version != version {
			corrections = tx.Corrections()
		}
		return nil
	})
	if err != nil || version == j.correctionsVersion {
		return err
	}
	if kept.Version != version {
		kept = notebook{Version: version, Studies: current.Study(corrections, kept.Studies)}
		j.keep(key, kept)
	}

	deciders, err := decider.New(j.deciderOptions, kept.Studies)
	if err != nil {
		return fmt.Errorf("learning from corrections: %w", err)
	}
	j.deciders.Store(deciders)
	j.correctionsVersion = version
	return nil
}

// keep spares later runs the study. It cannot fail this one, which has what it needs.
func (j *Judge) keep(key store.CacheKey, n notebook) {
	_ = j.state.Update(func(tx *store.Tx) error {
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(n); err != nil {
			return err
		}
		tx.Cache(key, encoded.Bytes(), j.opts.Now())
		return nil
	})
}

// watchCorrections reloads them until stop is called, so that a stream which runs
// for weeks follows corrections too.
func (j *Judge) watchCorrections() (stop func()) {
	const every = 5 * time.Second
	if j.state == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		ticks := time.Tick(every)
		for {
			select {
			case <-ticks:
				_ = j.reloadCorrections() // the old ones still serve, and the route stage reports a bad file
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
