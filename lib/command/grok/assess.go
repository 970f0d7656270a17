package grok

import (
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/assess"
)

func assessCommand() shell.Command {
	return shell.Command{
		Name: "assess", Summary: "have a model assess each packet for judge-score", Args: "[FILE…]",
		Help: `The model rates a packet by judge-score's anchors and cites its evidence. What the
evidence does not support stays unknown. A packet that has an assessment already,
or no evidence, passes through. The output is packets, on a terminal too.

Examples:
  judge-grok assess --backend claude-cli packets.jsonl | judge-score
  judge-grok assess --estimate packets.jsonl`,
		Flags:     batchFlags(),
		ReadsText: true,
		Run:       runAssess,
	}
}

func runAssess(s *shell.Session) error {
	next, err := s.Packets(s.Args)
	if err != nil {
		return err
	}
	b, err := openBatch(s)
	if err != nil {
		return err
	}
	defer b.close()
	assessor := assess.New(b.client, s.Now)
	err = runBatch(b, next, steps[[]byte]{
		ask: func(j *job[[]byte]) (err error) {
			j.value, err = assessor.Assess(s.Ctx, j.Raw)
			return err
		},
		emit: func(j job[[]byte]) error { return b.write(j.value) },
	})
	return b.finish(err)
}
