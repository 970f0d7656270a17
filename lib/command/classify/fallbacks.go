package classify

import (
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

func fallbacksFirst(s *shell.Session, judge *pipeline.Judge, input triage.Source) triage.Source {
	resumes := s.Flags.Bool("resume") || s.Flags.Bool("follow")
	if !resumes || s.Flags.String("ack") == "printed" {
		return input
	}
	return judge.FallbacksFirst(input)
}
