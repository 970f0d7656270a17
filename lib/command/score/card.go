package score

import (
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/rubric"
)

// Widths, in columns.
const (
	longestNote      = 300 // of the assessor's words
	dimensionColumns = 21
	checkColumns     = 22
)

// card draws a result for a person. Nothing in it depends on colour.
func card(style shell.Style, r *rubric.Result, zone *time.Location) []byte {
	p := newPage(style)
	p.verdict(r)
	p.line()
	for _, rating := range r.Breakdown {
		p.rating(rating)
	}
	p.line()
	for _, check := range r.Checks {
		p.check(check)
	}
	if len(r.RequiredChanges) > 0 {
		p.path(r, zone)
	}
	if r.WeakestAssumption != "" {
		p.line()
		p.hang("", 0, shell.Dim, "Weakest assumption: "+shell.Cut(r.WeakestAssumption, longestNote))
	}
	return p.bytes()
}

func (p *page) verdict(r *rubric.Result) {
	colour := shell.Red
	switch r.Decision {
	case rubric.Send:
		colour = shell.Green
	case rubric.Revise:
		colour = shell.Yellow
	}
	decision := strings.ToUpper(string(r.Decision))
	score := "no score"
	if r.Score != nil {
		score = number(*r.Score) + " of 100"
	}
	about := "policy " + r.Policy.Name
	if r.ID != nil {
		about = strings.Trim(string(r.ID), `"`) + " · " + about
	}
	const gaps = 5 // the spaces between the four parts of the line
	room := p.Width - len(decision) - len(score) - gaps
	about = shell.Cut(about, room-2)
	rule := strings.Repeat("─", room-shell.Columns(about))
	p.line(p.Paint(shell.Bold+";"+colour, decision), "  ", p.Paint(shell.Bold, score), "  ",
		p.Paint(shell.Dim, rule+" "+about))
	p.item("", shell.Cut(strings.TrimPrefix(strings.TrimPrefix(r.Summary, "Hold. "), "Revise. "), longestNote))
}

// rating draws a bar of four cells, with a mark where the minimum is reached.
func (p *page) rating(r rubric.Rating) {
	colour := shell.Green
	figures := fmt.Sprintf("%d  min %d  %5s of %d", r.Rating, r.Minimum, number(r.Points), r.Weight)
	switch {
	case !r.Rated:
		colour = shell.Yellow
		figures = fmt.Sprintf("?  min %d  not rated", r.Minimum)
	case r.Rating < r.Minimum:
		colour = shell.Red
		figures += "  too low"
	}
	var bar strings.Builder
	const highestRating = 4
	for cell := range highestRating + 1 {
		if cell > r.Rating {
			bar.WriteString(p.Paint(shell.Dim, "░░░"))
		} else if cell > 0 {
			bar.WriteString(p.Paint(colour, "███"))
		}
		if cell == r.Minimum {
			bar.WriteString("│")
		} else {
			bar.WriteString(" ")
		}
	}
	p.line("  ", shell.Fit(r.Dimension, dimensionColumns), bar.String(), " ", figures)
}

func (p *page) check(c rubric.CheckResult) {
	mark := p.Paint(shell.Green, "✓")
	switch c.Status {
	case rubric.Fail:
		mark = p.Paint(shell.Red, "✗")
	case rubric.Unknown:
		mark = p.Paint(shell.Yellow, "?")
	}
	p.hang(mark+" "+shell.Fit(c.ID, checkColumns), checkColumns+2, shell.Dim, shell.Cut(c.Reason, longestNote))
}

func (p *page) path(r *rubric.Result, zone *time.Location) {
	title := "Path to send"
	if score := r.PathToSend.Score; score != nil {
		title += ", at " + number(*score)
	}
	p.heading(title)
	for i, change := range r.RequiredChanges {
		if at := r.NextAllowedAt; !at.IsZero() {
			change = strings.Replace(change, at.UTC().Format(time.RFC3339), at.In(zone).Format(timeLayout), 1)
		}
		p.item(fmt.Sprintf("%3d. ", i+1), change)
	}
}
