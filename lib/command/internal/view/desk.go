package view

import (
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// This file has the two forms that a picker such as fzf needs: a row, and a preview.

// The widths of a row's columns, each with its space.
const (
	standingColumns = 10
	kindColumns     = 11
	agoColumns      = 5
	senderColumns   = 14
	// pipedRowColumns is the width of a row that goes to a program, which may search all of
	// it and shows what it has room for.
	pipedRowColumns = 240
)

// Row writes a routed record as one line, whose first word is its handle.
func (v View) Row(r *triage.Record) error {
	style := v.s.Style
	cell := func(colour shell.Colour, text string, columns int) string {
		return style.Paint(colour, shell.Fit(text, columns-1)) + " "
	}
	standing, colour := v.standing(r)
	row := style.Paint(shell.Dim, r.Route.Handle) + " " +
		cell(colour, standing, standingColumns) +
		v.category(r, kindColumns) +
		cell(shell.Dim, clock.Brief(v.s.Now().Sub(r.ReceivedAt)), agoColumns) +
		cell(shell.Plain, wording.NameOf(r.From), senderColumns)

	width := pipedRowColumns
	if shell.IsTerminal(v.s.Stdio.Out) {
		width = style.Width - 1
	}
	text := wording.Gist(r)
	if r.Subject != "" && text != r.Subject {
		text = r.Subject + " · " + text
	}
	return v.s.Line([]byte(row + shell.Cut(text, width-shell.Columns(row))))
}

// standing says in one word where a record stands.
func (v View) standing(r *triage.Record) (string, shell.Colour) {
	route := &r.Route
	switch {
	case !item.IsPending(route.Status):
		return string(route.Status), shell.Dim
	case route.SnoozedUntil.After(v.s.Now()):
		return "snoozed", shell.Dim
	case route.Status == triage.InReview && route.Why == triage.WhyUnsure && r.Verdict.Unsure:
		return "doubtful", shell.Yellow
	}
	return "pending", shell.Bold
}

// Preview writes who wrote a routed record, why it stands where it does, and its text.
func (v View) Preview(r *triage.Record) error {
	received := r.ReceivedAt.In(v.s.Zone)
	v.paragraph(shell.Bold, r.Subject)
	v.paragraph(shell.Plain, strings.TrimPrefix(r.From+" · ", " · ")+v.voice.When(&triage.Occasion{Start: received}))
	v.paragraph(shell.Cyan, strings.Join(v.voice.Explain(r), " "))
	v.body(r)
	v.paragraph(shell.Dim, r.Link)
	return v.s.Out.Flush()
}

func (v View) paragraph(colour shell.Colour, text string) {
	for _, line := range shell.Wrap(text, v.s.Style.Width-1) {
		_ = v.s.Line([]byte(v.s.Style.Paint(colour, line))) // Out keeps its error
	}
}
