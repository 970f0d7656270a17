package pipeline

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// A Rule gives a category to the messages that match all of its patterns, which
// are RE2 and ignore case. From and To also match a bare address, so
// `@shop\.example$` matches "Shop <news@shop.example>".
type Rule struct {
	Source, From, To, Subject, Text string
	Category                        string
}

type rule struct {
	source, from, to, subject, text *regexp.Regexp // nil matches anything
	category                        string
}

func compileRules(rules []Rule, preset triage.Preset) (compiled []rule, err error) {
	for i, r := range rules {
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
			compile("source", r.Source), compile("from", r.From), compile("to", r.To),
			compile("subject", r.Subject), compile("text", r.Text), r.Category,
		})
		switch {
		case err != nil:
			return nil, err
		case r == Rule{Category: r.Category}:
			return nil, fmt.Errorf("rules[%d] would match everything; give it source, from, to, subject or text", i)
		case !preset.Has(r.Category):
			return nil, fmt.Errorf("rules[%d].category: %q is not in the preset; %s", i, r.Category, suggest.Hint(r.Category, preset.Names()))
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
