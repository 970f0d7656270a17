package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// A Reader is a Layout that is ready for use.
type Reader struct {
	Layout
	records, within places
	// clauses are the cases, and last the layout's own fields.
	clauses []clause
}

// A clause is a Case that is ready for use.
type clause struct {
	condition           condition
	skip, mine, machine bool
	category            string
	values              [fieldCount][]expression
}

// A field is one of the lists of Fields.
type field int

const (
	textField field = iota
	subjectField
	idField
	timeField
	fromField
	toField
	threadField
	inReplyToField
	linkField
	severityField
	stateField
	episodeField

	fieldCount
)

// fieldForms has each field's key, and what its values are joined by.
var fieldForms = [fieldCount]struct{ key, separator string }{
	textField:      {key: "text", separator: "\n"},
	subjectField:   {key: "subject", separator: " "},
	idField:        {key: "id", separator: "/"},
	timeField:      {key: "time", separator: " "},
	fromField:      {key: "from", separator: " on "},
	toField:        {key: "to", separator: ", "},
	threadField:    {key: "thread", separator: "/"},
	inReplyToField: {key: "in_reply_to", separator: "/"},
	linkField:      {key: "link"},
	severityField:  {key: "severity"},
	stateField:     {key: "state"},
	episodeField:   {key: "episode", separator: "/"},
}

func (f *Fields) lists() [fieldCount]List[string] {
	return [fieldCount]List[string]{
		textField: f.Text, subjectField: f.Subject, idField: f.ID, timeField: f.Time, fromField: f.From, toField: f.To,
		threadField: f.Thread, inReplyToField: f.InReplyTo, linkField: f.Link,
		severityField: f.Severity, stateField: f.State, episodeField: f.Episode,
	}
}

// newReader's errors start with the key at fault.
func newReader(l Layout) (r *Reader, err error) {
	switch {
	case l.Name == "" || l.Name == Plain:
		return nil, errors.New("name: give the layout one of its own, such as that of its tool")
	case len(l.Text) == 0 && len(l.Subject) == 0:
		return nil, errors.New(`text: say where the words are, as in "text": "event.summary"`)
	case l.Markup != "" && l.Markup != slackMarkup:
		return nil, fmt.Errorf("markup: only %q is known", slackMarkup)
	}
	r = &Reader{Layout: l}
	r.records, err = parsePlaces(l.Records)
	if err != nil {
		return nil, fmt.Errorf("records: %w", err)
	}
	r.within, err = parsePlaces(l.Within)
	if err != nil {
		return nil, fmt.Errorf("within: %w", err)
	}
	for i, c := range l.When {
		parsed, err := parseCase(c)
		if err != nil {
			return nil, fmt.Errorf("when[%d].%w", i, err)
		}
		r.clauses = append(r.clauses, parsed)
	}
	own, err := parseFields(l.Fields)
	r.clauses = append(r.clauses, own)
	return r, err
}

func parseFields(fields Fields) (c clause, err error) {
	c.category = fields.Category
	for f, list := range fields.lists() {
		c.values[f], err = parseEach(list, parseExpression)
		if err != nil {
			return c, fmt.Errorf("%s: %w", fieldForms[f].key, err)
		}
	}
	return c, nil
}

func parseCase(from Case) (clause, error) {
	c, err := parseFields(from.Fields)
	if err != nil {
		return c, err
	}
	c.condition, err = parseCondition(from.If)
	if err != nil {
		return c, fmt.Errorf("if: %w", err)
	}
	for _, word := range from.Is {
		constant := []expression{{{words: []string{word}}}}
		switch {
		case word == "skip":
			c.skip = true
		case word == "mine":
			c.mine = true
		case word == "machine":
			c.machine = true
		case severityOf(word) != "":
			c.values[severityField] = constant
		case stateOf(word) != "":
			c.values[stateField] = constant
		default:
			known := strings.Fields("skip mine machine critical error warning routine open closed unreadable")
			return c, fmt.Errorf("is: %.40q says nothing; %s", word, suggest.Hint(word, known))
		}
	}
	return c, nil
}

// An Entry is one record of a tool.
type Entry struct {
	// Message has no Raw, Source or Revision.
	Message triage.Message
	// Record is the JSON object that it was read from.
	Record string
	// Skip says that the record is no message, as a receipt is not.
	Skip bool
}

// Read returns the entries of a JSON object: one, or those of the list that it holds.
func (r *Reader) Read(object string, zone *time.Location) []Entry {
	return r.appendEntries(nil, scope{message: object, outer: object}, zone)
}

func (r *Reader) appendEntries(entries []Entry, s scope, zone *time.Location) []Entry {
	listed := r.records.find(s)
	if !listed.Exists() {
		return append(entries, r.entry(s, zone))
	}
	outer := withoutLists(s.message)
	for _, element := range listed.Array() {
		if element.IsObject() {
			entries = r.appendEntries(entries, scope{message: element.Raw, outer: outer}, zone)
		}
	}
	return entries
}

// withoutLists returns a document without its lists. Each record may look in it,
// and must not search through all the other records to do so.
func withoutLists(document string) string {
	var members []string
	for key, value := range gjson.Parse(document).ForEach {
		if !value.IsArray() {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (r *Reader) entry(s scope, zone *time.Location) Entry {
	e := Entry{Record: s.message}
	if inner := r.within.find(s); inner.IsObject() {
		s = scope{message: inner.Raw, outer: s.message}
	}
	m := &e.Message
	var values [fieldCount]string
	for i := range r.clauses {
		c := &r.clauses[i]
		if !c.condition.holds(s) {
			continue
		}
		if c.skip {
			return Entry{Record: e.Record, Skip: true}
		}
		if c.mine {
			m.Flags = []string{triage.FlagSent}
		}
		m.Reading.Machine = m.Reading.Machine || c.machine
		m.Reading.Category = cmp.Or(m.Reading.Category, c.category)
		for f := range fieldCount {
			if values[f] == "" && len(c.values[f]) > 0 {
				values[f] = f.join(c.values[f], s)
			}
		}
	}
	r.fill(m, &values, zone)
	return e
}

// join leaves out of a text what it has said already, as a summary that the description repeats.
func (f field) join(parts []expression, s scope) string {
	if len(parts) == 1 {
		return parts[0].text(s)
	}
	var values []string
	for _, part := range parts {
		value := part.text(s)
		saysIt := func(earlier string) bool { return strings.Contains(earlier, value) }
		isRepeat := f == textField && slices.ContainsFunc(values, saysIt)
		if value != "" && !isRepeat {
			values = append(values, value)
		}
	}
	return strings.Join(values, fieldForms[f].separator)
}

func (r *Reader) fill(m *triage.Message, values *[fieldCount]string, zone *time.Location) {
	m.Text = withoutColours(values[textField])
	if r.Markup == slackMarkup {
		m.Text = fromSlack(m.Text)
	}
	m.Subject = values[subjectField]
	m.ItemID = values[idField]
	m.From = values[fromField]
	m.To = values[toField]
	m.Thread = values[threadField]
	m.InReplyTo = values[inReplyToField]
	if link := values[linkField]; link != "" && triage.IsLink(link) {
		m.Link = link
	}
	// A logger's time may have any form. One that cannot be read must not cost the
	// message, which then counts as having none.
	m.ReceivedAt, _ = clock.ParseInstant(values[timeField], zone)

	reading := &m.Reading
	reading.Layout = r.Name
	reading.Severity = severityOf(values[severityField])
	reading.State = stateOf(values[stateField])
	reading.Episode = values[episodeField]
	if reading.Priority() == "" {
		reading.Category = ""
	} else {
		reading.Category = cmp.Or(reading.Category, triage.Alert)
	}
}
