package items

import (
	"cmp"
	"fmt"
	"os"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// ClassifyOptions returns the classify stage's options, short of state and model.
// It is apart from package judging so that doctor can check them without linking
// the model backends.
func ClassifyOptions(s *shell.Session, preset triage.Preset) (o pipeline.ClassifyOptions, err error) {
	c := s.Config
	o = pipeline.ClassifyOptions{
		Preset: preset, Zone: s.Zone, Now: s.Now, Sources: c.Sources, Me: c.Me, OnError: s.Fail,
		Threshold: cmp.Or(s.Flags.Float64("threshold"), c.Threshold), OnlyUnsure: s.Flags.Bool("only-unsure") || c.OnlyUnsure && !s.Flags.IsSet("only-unsure"),
	}
	for _, rule := range c.Rules {
		o.Rules = append(o.Rules, pipeline.Rule(rule))
	}
	o.Weights, err = loadWeights(s.String("weights", string(c.Weights)))
	return o, err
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
