package decider

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// A Rule is a pipeline.Rule, which says what the patterns mean.
type Rule struct {
	Source, From, To, Subject, Text string
	Category                        string
}

type rule struct {
	source, from, to, subject, text *regexp.Regexp // nil matches anything
	category                        string
}

// rules gives a message the category of the first rule that it matches.
type rules struct {
	preset *triage.Preset
	list   []rule
}

func (rules) traits() Traits { return inProcess("rule", true) }

func (d rules) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		first := slices.IndexFunc(d.list, func(r rule) bool { return r.matches(t.message.Message) })
		if first >= 0 {
			t.settle(certain(d.preset, d.list[first].category, t.opinion.Verdict.Reason))
		}
	}
}

func compileRules(list []Rule, preset triage.Preset) (compiled []rule, err error) {
	for i, r := range list {
		compile := func(key, pattern string) *regexp.Regexp {
			if pattern == "" {
				return nil
			}
			re, compileErr := regexp.Compile("(?i)" + pattern)
			if compileErr != nil {
				err = fmt.Errorf("rules[%d].%s: %w; patterns are RE2, where .* is any text", i, key, compileErr)
			}
			return re
		}
		compiled = append(compiled, rule{
			source:   compile("source", r.Source),
			from:     compile("from", r.From),
			to:       compile("to", r.To),
			subject:  compile("subject", r.Subject),
			text:     compile("text", r.Text),
			category: r.Category,
		})
		switch {
		case err != nil:
			return nil, err
		case r == Rule{Category: r.Category}:
			return nil, fmt.Errorf("rules[%d] would match everything; give it source, from, to, subject or text", i)
		case !preset.Has(r.Category):
			hint := suggest.Hint(r.Category, preset.Names())
			return nil, fmt.Errorf("rules[%d].category: %q is not in the preset; %s", i, r.Category, hint)
		}
	}
	return compiled, nil
}

func (r rule) matches(m *triage.Message) bool {
	return matches(r.source, m.Source) && matchesPeople(r.from, m.From) && matchesPeople(r.to, m.To) &&
		matches(r.subject, m.Subject) && matches(r.text, m.Text)
}

func matches(re *regexp.Regexp, s string) bool { return re == nil || re.MatchString(s) }

func matchesPeople(re *regexp.Regexp, people string) bool {
	if matches(re, people) {
		return true
	}
	for person := range strings.SplitSeq(people, ",") {
		if strings.Contains(person, "@") && re.MatchString(me.Sender(person)) {
			return true
		}
	}
	return false
}
