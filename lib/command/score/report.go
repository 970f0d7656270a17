package score

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/sending/outcomes"
	"github.com/judge/judge/lib/internal/store"
)

const reportHelp = `For each event, how often it followed the ledger's sends: by score, by rating, and
beside the holdout. Intervals are 95%. A finding needs more than that: with random
outcomes, fewer than 1 run in 100 has any.

Examples:
  judge-score report
  judge-score report --event adopted --within 7d --since 90d
  judge-score report --event adopted --policy stricter.json`

func reportCommand() shell.Command {
	return shell.Command{
		Name: "report", Summary: "show whether scores predicted outcomes", Help: reportHelp, Run: report,
		Flags: append(filterFlags(),
			&cli.StringFlag{Name: "event", Usage: "report on the event `NAME` (default: each in turn)"},
			&cli.StringFlag{Name: "within", Usage: "count events within `SPAN` of a send, and sends that are so old"},
			policyFlag("also replay the sends under the policy in `FILE`"),
		),
	}
}

func report(s *shell.Session) error {
	study, err := newStudy(s)
	if err != nil {
		return err
	}
	filter, err := readFilter(s)
	if err != nil {
		return err
	}
	ledger, err := openLedger(s)
	if err != nil {
		return err
	}
	err = ledger.Each(filter, func(send *store.Send) error {
		study.Add(send)
		return s.Ctx.Err()
	})
	if err != nil {
		return err
	}
	for i, r := range study.Reports(chooseEvents(s, study.Events())) {
		if !s.Text {
			err = shell.Print(s, r)
		} else {
			err = s.Line(chart(s.Style, r, i == 0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func newStudy(s *shell.Session) (*outcomes.Study, error) {
	within, err := s.Flags.Span("within")
	if err != nil {
		return nil, err
	}
	study := &outcomes.Study{Now: s.Now(), Within: within}
	if s.Flags.IsSet("policy") { // the config's policy is the one in force, not another
		policy, err := contact.LoadPolicy(s.Flags.String("policy"))
		if err != nil {
			return nil, shell.Usage(err)
		}
		study.Replay = policy.Replay()
	}
	return study, nil
}

// chooseEvents returns the event "" if none is known, so that there is still a
// report of what was sent.
func chooseEvents(s *shell.Session, known []string) []string {
	event := strings.ToLower(strings.TrimSpace(s.Flags.String("event")))
	switch {
	case len(known) == 0:
		return []string{event}
	case event == "":
		return known
	case !slices.Contains(known, event):
		s.Warn("no such event followed these sends; " + suggest.Hint(event, known))
	}
	return []string{event}
}
