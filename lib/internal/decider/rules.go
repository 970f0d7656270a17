package decider

import (
	"context"
	"fmt"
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
	source, from, to, subject, text *pattern
	category                        string
}

// rules gives a message the category of the first rule that it matches.
type rules struct {
	preset *triage.Preset
	list   []rule
}

func (rules) traits() Traits { return byUser("rule") }

func (d rules) decide(_ context.Context, batch []*trial) {
	if len(d.list) == 0 {
		return
	}
	for _, t := range batch {
		m := fieldsOf(t.message.Message)
		first := slices.IndexFunc(d.list, func(r rule) bool { return r.matches(&m) })
		if first >= 0 {
			t.settleAs(d.preset, d.list[first].category)
		}
	}
}

// fields are the parts of a message that rules see.
type fields struct{ source, from, to, subject, text field }

func fieldsOf(m *triage.Message) fields {
	return fields{
		source:  newField(m.Source),
		from:    newField(m.From),
		to:      newField(m.To),
		subject: newField(m.Subject),
		text:    newField(m.Text),
	}
}

func compileRules(list []Rule, preset triage.Preset) (compiled []rule, err error) {
	for i, r := range list {
		compile := func(key, source string) *pattern {
			p, compileErr := compilePattern(source)
			if compileErr != nil {
				err = fmt.Errorf("rules[%d].%s: %w; patterns are RE2, where .* is any text", i, key, compileErr)
			}
			return p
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

func (r rule) matches(m *fields) bool {
	return r.source.matches(&m.source) && matchesPeople(r.from, &m.from) && matchesPeople(r.to, &m.to) &&
		r.subject.matches(&m.subject) && r.text.matches(&m.text)
}

func matchesPeople(p *pattern, people *field) bool {
	if p.matches(people) {
		return true
	}
	for person := range strings.SplitSeq(people.visible, ",") {
		if strings.Contains(person, "@") && p.re.MatchString(me.Sender(person)) {
			return true
		}
	}
	return false
}
