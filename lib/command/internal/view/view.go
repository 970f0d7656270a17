// Package view writes triage records: as JSON Lines, or as text for a terminal.
package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

// A View writes records to a session's output.
type View struct {
	s     *shell.Session
	voice wording.Voice
}

// New returns a View that speaks the preset's language.
func New(s *shell.Session, preset triage.Preset) View {
	s.Expect("from", "to", "subject", "verdict.event.date", "verdict.event.time", "verdict.event.title",
		"verdict.event.start", "verdict.event.end", "verdict.event.clear", "verdict.fallback")
	return View{s: s, voice: wording.For(preset, s.Zone)}
}

// Judged writes a record that has a verdict.
func (v View) Judged(r *triage.Record) error {
	if !v.s.Text {
		return v.s.Line(record.Append(v.s.Out.AvailableBuffer(), r))
	}
	lead := v.category(r, categoryColumns) + v.s.Style.Paint(shell.Dim, fmt.Sprintf("%3.0f%% ", 100*r.Verdict.PAction))
	return v.entry(r, lead, categoryColumns+chanceColumns)
}

// Routed writes a record that has a route.
func (v View) Routed(r *triage.Record) error {
	if !v.s.Text {
		return v.s.Line(record.Append(v.s.Out.AvailableBuffer(), r))
	}
	lead := v.s.Style.Paint(shell.Dim, fmt.Sprintf("%-5s ", cmp.Or(r.Route.Handle, "-"))) + v.category(r, categoryColumns)
	return v.entry(r, lead, handleColumns+categoryColumns)
}

// The widths of what leads an entry, each with its space.
const (
	handleColumns   = 6
	categoryColumns = 14
	chanceColumns   = 5
)

func (v View) category(r *triage.Record, columns int) string {
	name := r.Verdict.Category
	colour := shell.Dim
	if v.voice.Korean {
		name = v.voice.Category(name)
	}
	switch {
	case r.Verdict.Unsure:
		name = shell.Cut(name, columns-len("? ")) + "?"
		colour = shell.Yellow
	case r.Verdict.Category == triage.Alert:
		colour = shell.Red
	case r.Verdict.Action:
		colour = shell.Cyan
	}
	return v.s.Style.Paint(colour, shell.Fit(name, columns-1)) + " "
}

// entry writes a lead of so many columns, and beside it who wrote, the deciding
// sentence and any notes.
func (v View) entry(r *triage.Record, lead string, columns int) error {
	style := v.s.Style
	room := v.s.Style.Width - columns - 1
	var lines []string
	if head := strings.Trim(r.From+": "+r.Subject, ": "); head != "" {
		lines = append(lines, style.Paint(shell.Bold, shell.Cut(head, room)))
	}
	if gist := wording.Gist(r); gist != r.Subject || len(lines) == 0 {
		lines = append(lines, shell.Wrap(shell.Cut(gist, triage.MaxReason), room)...)
	}
	for _, note := range v.notes(r) {
		lines = append(lines, style.Paint(shell.Green, shell.Cut(note, room)))
	}
	return v.s.Line([]byte(lead + strings.Join(lines, "\n"+strings.Repeat(" ", columns))))
}

func (v View) notes(r *triage.Record) (notes []string) {
	if r.Verdict.Action || !r.Route.SnoozedUntil.IsZero() {
		notes = v.voice.Notes(r)
	}
	switch status := r.Route.Status; {
	case r.Route.Repeat:
		notes = append(notes, "["+string(status)+", seen before]")
	case r.Route.ResolvedBy != "":
		notes = append(notes, "["+string(status)+": "+string(r.Route.ResolvedBy)+"]")
	case status != "" && status != triage.Notified && status != triage.Registered:
		notes = append(notes, "["+string(status)+"]")
	}
	return notes
}

// Whole writes all that is known of a routed record.
func (v View) Whole(r *triage.Record) error {
	if !v.s.Text {
		return v.Routed(r)
	}
	verdict := fmt.Sprintf("%s (%.0f%% action, by %s)", r.Verdict.Category, 100*r.Verdict.PAction, r.Verdict.Backend)
	if r.Verdict.Unsure {
		verdict += ", unsure"
	}
	fields := []Field{
		{Label: "handle", Value: r.Route.Handle},
		{Label: "source", Value: r.Source},
		{Label: "item id", Value: r.ItemID},
		{Label: "received", Value: r.ReceivedAt.In(v.s.Zone).Format("Mon 2 Jan 2006 15:04")},
		{Label: "from", Value: r.From},
		{Label: "to", Value: r.To},
		{Label: "subject", Value: r.Subject},
		{Label: "verdict", Value: verdict},
		{Label: "reason", Value: r.Verdict.Reason},
		{Label: "when", Value: v.voice.When(r.Verdict.Event)},
		{Label: "priority", Value: string(r.Verdict.Priority)},
		{Label: "due", Value: r.Verdict.Due},
		{Label: "evidence", Value: strings.Join(r.Verdict.Evidence.Names(), ", ")},
		{Label: "link", Value: r.Link},
		{Label: "closed by", Value: string(r.Route.ResolvedBy)},
		{Label: "status", Value: fmt.Sprintf("%s (%s)", r.Route.Status, r.Route.Why)},
		{Label: "event id", Value: r.Route.EventID},
	}
	for _, d := range r.Route.Deliveries {
		receipt := fmt.Sprintf("%s: %s %s %s", d.Channel, d.Status, d.ID, d.Error)
		fields = append(fields, Field{Label: "delivery", Value: receipt})
	}
	Fields(v.s, fields...)
	v.body(r)
	return v.s.Out.Flush()
}

// body writes a blank line, and a record's text.
func (v View) body(r *triage.Record) {
	for line := range strings.Lines("\n" + r.Text) {
		_ = v.s.Line([]byte(strings.Join(shell.Wrap(line, v.s.Style.Width-1), "\n"))) // Out keeps its error
	}
}

// Explained writes why a routed record stands where it does.
func (v View) Explained(r *triage.Record) error {
	if !v.s.Text {
		return shell.Print(v.s, v.voice.Explanation(r))
	}
	for _, sentence := range v.voice.Explain(r) {
		_ = v.s.Line([]byte(strings.Join(shell.Wrap(sentence, v.s.Style.Width-3), "\n  "))) // Out keeps its error
	}
	return v.s.Out.Flush()
}

// Awaited writes a question of the user's own, with its age and whom it went to.
func (v View) Awaited(r *triage.Record) error {
	if !v.s.Text {
		return v.Routed(r)
	}
	const ageColumns = 5
	shown := triage.Record{Message: r.Message}
	shown.From = r.To
	age := shell.Fit(clock.Brief(v.s.Now().Sub(r.ReceivedAt)), ageColumns)
	lead := v.s.Style.Paint(shell.Dim, fmt.Sprintf("%-5s ", r.Route.Handle)) + age
	return v.entry(&shown, lead, handleColumns+ageColumns)
}

// A Field is a labelled value.
type Field struct{ Label, Value string }

// Fields writes those that have a value, aligned.
func Fields(s *shell.Session, fields ...Field) {
	const columns = 10
	for _, f := range fields {
		for _, line := range shell.Wrap(f.Value, s.Style.Width-columns-1) {
			fmt.Fprintln(s.Out, s.Style.Paint(shell.Dim, shell.Fit(f.Label, columns))+line)
			f.Label = ""
		}
	}
}
