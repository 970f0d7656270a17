// Package judging sets up the classify stage, with the model that the config names.
package judging

import (
	"errors"

	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/llm/llmclassifier"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/pipeline"
)

// Settings are what the stage is built from.
type Settings struct {
	service.Settings
	// Source is given to messages that have none.
	Source string
	// Live says that a message with no time of its own was received just now.
	Live bool
	// Daily caps the model's calls by the day, for a run that never ends by itself.
	Daily bool
	// Drain and Estimate are those of modelclient.Options.
	Drain, Estimate bool
}

// A Stage is the classify stage and the model behind it. Close it after use.
type Stage struct {
	*pipeline.Judge
	// Model is nil under the embedded backend.
	Model *modelclient.Client
}

// Open makes the stage. It contacts no model yet.
func Open(s Settings) (Stage, error) {
	opts, err := s.ClassifyOptions()
	if err != nil {
		return Stage{}, err
	}
	opts.Source = s.Source
	opts.Live = s.Live

	var stage Stage
	if s.Backend().SendsText {
		if stage.Model, err = modelclient.Open(s.modelOptions()); err != nil {
			return Stage{}, err
		}
		opts.Classifier = llmclassifier.New(stage.Model, s.State, s.Preset, opts.Me, s.Zone)
		opts.Jobs = stage.Model.Workers()
	}
	if stage.Judge, err = pipeline.NewJudge(opts); err != nil {
		return Stage{}, errors.Join(err, stage.Close())
	}
	return stage, nil
}

func (s Settings) modelOptions() modelclient.Options {
	opts := modelclient.Options{
		Backend: s.Config.Backend, Store: s.State, Now: s.Now, Zone: s.Zone,
		Drain: s.Drain, Estimate: s.Estimate,
	}
	if s.Daily {
		opts.Daily = budget.Triage
	}
	return opts
}

// Close ends any process that the model keeps.
func (s Stage) Close() error {
	if s.Model == nil {
		return nil
	}
	return s.Model.Close()
}
