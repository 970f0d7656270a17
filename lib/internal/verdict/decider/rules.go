package decider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A Rule is a pipeline.Rule, which says what the patterns mean.
type Rule struct {
	Source, From, To, Cc, Subject, Text, InReplyTo, Link string
	Headers, Fields                                      map[string]string
	Category                                             string
	Priority                                             triage.Priority
}

type rule struct {
	conditions []condition
	category   string
	priority   triage.Priority
}

// A condition is one pattern of a rule, with the part of a message that it is tried on.
type condition struct {
	key     string // as in the config: "from", "headers.list-id", "fields.labels.team"
	source  string
	value   func(*view) (string, bool)
	people  bool // the pattern is also tried on each bare address
	pattern *pattern
}

func (r Rule) conditions() []condition {
	var all []condition
	add := func(key, source string, value func(*triage.Message) string) {
		if source != "" {
			always := func(v *view) (string, bool) { return value(v.Message), true }
			all = append(all, condition{key: key, source: source, value: always, people: lex.Among(key, "from to cc")})
		}
	}
	add("source", r.Source, func(m *triage.Message) string { return m.Source })
	add("from", r.From, func(m *triage.Message) string { return m.From })
	add("to", r.To, func(m *triage.Message) string { return m.To })
	add("cc", r.Cc, func(m *triage.Message) string { return m.Cc })
	add("in_reply_to", r.InReplyTo, func(m *triage.Message) string { return m.InReplyTo })
	add("link", r.Link, func(m *triage.Message) string { return m.Link })
	add("subject", r.Subject, func(m *triage.Message) string { return m.Subject })
	add("text", r.Text, func(m *triage.Message) string { return m.Text })
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		header := func(v *view) (string, bool) {
			value, found := v.Headers[strings.ToLower(name)]
			return value, found
		}
		all = append(all, condition{key: "headers." + name, source: r.Headers[name], value: header})
	}
	for _, path := range slices.Sorted(maps.Keys(r.Fields)) {
		field := func(v *view) (string, bool) { return v.at(path) }
		all = append(all, condition{key: "fields." + path, source: r.Fields[path], value: field})
	}
	return all
}

func compileRules(list []Rule, preset triage.Preset) ([]rule, error) {
	compiled := make([]rule, len(list))
	for i, r := range list {
		if err := r.check(preset); err != nil {
			return nil, fmt.Errorf("rules[%d]%w", i, err)
		}
		compiled[i] = rule{conditions: r.conditions(), category: r.Category, priority: r.Priority}
		for j := range compiled[i].conditions {
			c := &compiled[i].conditions[j]
			var err error
			if c.pattern, err = compilePattern(c.source); err != nil {
				return nil, fmt.Errorf("rules[%d].%s: %w; patterns are RE2, where .* is any text", i, c.key, err)
			}
		}
	}
	return compiled, nil
}

// check returns an error that reads on from the rule's name.
func (r Rule) check(preset triage.Preset) error {
	isPushed := r.Priority == triage.Now || r.Priority == triage.Today
	switch {
	case len(r.conditions()) == 0:
		return errors.New(" would match everything; give it source, from, to, subject, text, headers or fields")
	case r.Priority != "" && !slices.Contains(triage.Priorities(), r.Priority):
		return fmt.Errorf(".priority: %q is not now, today or digest", r.Priority)
	case r.Category == "" && r.Priority != "":
		return nil
	case !preset.Has(r.Category):
		return fmt.Errorf(".category: %q is not in the preset; %s", r.Category, suggest.Hint(r.Category, preset.Names()))
	case isPushed && !preset.IsAction(r.Category):
		return fmt.Errorf(": %s needs no action, so it cannot have the priority %s; change either", r.Category, r.Priority)
	}
	return nil
}

// rules gives a message the category of the first rule that it matches, and the priority
// of the first that has one.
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
		v := view{Message: t.message.Message, fields: map[string]*field{}}
		// A reply has the subject and the words of what it answers, which a rule is meant for.
		isOwnReply := v.HasFlag(triage.FlagSent) && v.InReplyTo != ""
		for _, r := range d.list {
			if (isOwnReply && d.preset.IsAction(r.category)) || slices.ContainsFunc(r.conditions, v.fails) {
				continue
			}
			t.priority = cmp.Or(t.priority, r.priority)
			if r.category != "" {
				t.isListedByRule = r.priority == triage.Digest && t.priority == triage.Digest
				t.settleAs(d.preset, r.category)
				break
			}
		}
	}
}

// A view is a message as rules see it. Each part is prepared once, for all of them.
type view struct {
	*triage.Message
	fields map[string]*field // by a condition's key; nil for a part that it lacks
	record []byte
}

// at returns the value at a gjson path of the record as judge-classify prints it.
func (v *view) at(path string) (string, bool) {
	if v.record == nil {
		v.record = record.AppendUnrouted(nil, &triage.Record{Message: *v.Message})
	}
	value := gjson.GetBytes(v.record, path)
	if !value.Exists() {
		value = gjson.GetBytes(v.record, gjson.Escape(path)) // a key with a dot, such as log.level
	}
	return value.String(), value.Exists()
}

func (v *view) fails(c condition) bool {
	f, known := v.fields[c.key]
	if !known {
		if text, found := c.value(v); found {
			f = new(newField(text))
		}
		v.fields[c.key] = f
	}
	if f == nil {
		return true
	}
	matchesAddress := func(p people.Person) bool { return p.Address != "" && c.pattern.re.MatchString(p.Address) }
	matches := c.pattern.matches(f) || (c.people && slices.ContainsFunc(people.List(f.visible), matchesAddress))
	return !matches
}
