// Package service sets up the stages of triage from plain settings, the same way
// for the commands and for MCP. What needs a model backend is in package judging
// below it, so that judge-route links none.
package service

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// Settings are what every stage is built from.
type Settings struct {
	// Config is the user's, with any flags laid over it.
	Config config.Config
	Preset triage.Preset
	Zone   *time.Location
	Now    func() time.Time
	// State may be nil for the classify stage alone.
	State *store.Store
	// OnError is told of each failure that does not stop a stage.
	OnError func(error)
	// OnWarning is told what the user must hear, though nothing failed.
	OnWarning func(error)
}

// Inbox returns the stored items. It touches no file yet.
func (s Settings) Inbox() inbox.Inbox {
	return inbox.Inbox{
		State:         s.State,
		Preset:        s.Preset,
		Now:           s.Now,
		ReviewLapse:   time.Duration(s.Config.ReviewLapse),
		NotifiedLapse: time.Duration(s.Config.NotifiedLapse),
		Me:            me.New(s.Config.Me),
		ResolveOn:     s.Config.Closers(),
	}
}

// Backend describes the classify stage's backend.
func (s Settings) Backend() decider.Traits { return decider.Backend(s.Config.Name) }

// ClassifyOptions returns the classify stage's options, short of a model.
func (s Settings) ClassifyOptions() (pipeline.ClassifyOptions, error) {
	c := s.Config
	opts := pipeline.ClassifyOptions{
		Preset: s.Preset, Zone: s.Zone, Now: s.Now, OnError: s.OnError, OnWarning: s.OnWarning,
		Sources: c.Sources, Me: c.Me, VIP: c.VIP, Threshold: c.Threshold, OnlyUnsure: c.OnlyUnsure,
	}
	if s.State != nil {
		opts.State = s.State.Path()
	}
	if c.Encoder == nil || *c.Encoder {
		dir, _ := installed.DefaultDir() // without a home, none is installed
		opts.Encoder = string(dir)
	}
	for _, rule := range c.Rules {
		opts.Rules = append(opts.Rules, pipeline.Rule(rule))
	}
	var err error
	opts.Weights, err = loadWeights(string(c.Weights))
	return opts, err
}

// CheckClassify finds the settings that the classify stage would refuse, without
// making the stage.
func (s Settings) CheckClassify() error {
	opts, err := s.ClassifyOptions()
	if err != nil {
		return err
	}
	if _, err := config.LayoutSet(s.Config); err != nil {
		return err
	}
	if s.Backend().SendsText {
		if _, err := secret.Value(context.Background(), s.Config.APIKey); err != nil {
			return fmt.Errorf("api_key: %w", err)
		}
		opts.Classifier = triage.ClassifierFunc(nil) // it is never asked
	}
	return opts.Check()
}

// CheckEncoder reports whether the classify stage would use an installed encoder, and
// if so what is wrong with it.
func (s Settings) CheckEncoder() (used bool, err error) {
	opts, err := s.ClassifyOptions()
	dir := installed.Dir(opts.Encoder)
	if err != nil || !opts.UsesEncoder() || dir.Stat() == nil {
		return false, nil // CheckClassify has the error
	}
	return true, dir.Check()
}

func loadWeights(path string) (*local.Weights, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("weights: %w; make the file with judge-classify train", err)
	}
	weights, err := local.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return weights, nil
}
