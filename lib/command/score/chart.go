package score

import (
	"fmt"
	"math"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/sending/outcomes"
)

// Widths, in columns.
const (
	labelColumns  = 9
	figureColumns = 44 // the label, the counts, the rate and the interval
	shortestBar   = 8
)

// A chartPage draws rates as bars on one scale.
type chartPage struct {
	*page
	fullScale float64 // the rate of a bar as wide as the page
}

// chart draws a report for a person. Nothing in it depends on colour.
func chart(style shell.Style, r *outcomes.Report, first bool) []byte {
	p := chartPage{page: newPage(style), fullScale: highestBound(r)}
	if !first {
		p.line()
	}
	if r.Event == "" {
		const advice = "Record what followed them with judge-score outcome."
		p.item("", fmt.Sprintf("%d sends, and no outcome yet. %s", r.Sends, advice))
		p.notes(r)
		return p.bytes()
	}
	p.line(p.Paint(shell.Bold, shell.Cut(r.Event, p.Width)))
	p.hang("", 0, shell.Dim, "█ is the rate, and ░ reaches to the top of its 95% interval.")
	p.notes(r)
	p.bar("all sends", r.Rate)
	if len(r.Bands) > 0 {
		p.byScore(r)
	}
	if r.Holdout != nil {
		p.holdout(r.Holdout)
	}
	if r.Replay != nil {
		p.section("Replayed under "+shell.Cut(r.Replay.Policy.Name, dimensionColumns), aucText(r.Replay.AUC))
		p.bar("kept", r.Replay.Kept)
		p.bar("dropped", r.Replay.Dropped)
	}
	p.heading("Findings")
	for _, finding := range r.Findings {
		p.item("  ", finding.Text)
	}
	if len(r.Findings) == 0 {
		p.item("  ", "None: no difference here is beyond chance.")
	}
	return p.bytes()
}

// highestBound is the largest rate that any bar may need.
func highestBound(r *outcomes.Report) float64 {
	highest := r.High
	for _, band := range r.Bands {
		highest = max(highest, band.High)
	}
	for _, d := range r.Dimensions {
		for _, rating := range d.Ratings {
			highest = max(highest, rating.High)
		}
	}
	if r.Holdout != nil {
		highest = max(highest, r.Holdout.Sent.High, r.Holdout.HeldOut.High)
	}
	if r.Replay != nil {
		highest = max(highest, r.Replay.Kept.Rate, r.Replay.Dropped.Rate)
	}
	return highest
}

func (p chartPage) notes(r *outcomes.Report) {
	note := func(count int, text string) {
		if count > 0 {
			p.hang("", 0, shell.Dim, fmt.Sprintf(text, count))
		}
	}
	note(r.Unscored, "Sends with no score: %d. Use --reserve, or give sent the annotated packets.")
	note(r.LeftOut.Expired, "Left out, as reservations that expired: %d.")
	note(r.LeftOut.TooRecent, "Left out, as too recent: %d.")
	if len(r.Policies) > 1 {
		note(len(r.Policies), "These scores come from %d policies. With --policy, the AUC is of one.")
	}
}

func (p chartPage) byScore(r *outcomes.Report) {
	p.section("By score", aucText(r.AUC))
	for _, band := range r.Bands {
		p.bar(fmt.Sprintf("%d–%d", band.From, band.To), band.Rate)
	}
	for _, d := range r.Dimensions {
		p.section("By "+d.ID, aucText(d.AUC))
		for _, rating := range d.Ratings {
			p.bar(fmt.Sprintf("rated %d", rating.Rating), rating.Rate)
		}
	}
}

func (p chartPage) holdout(c *outcomes.Comparison) {
	lift := fmt.Sprintf("lift %+.1f points (%+.1f to %+.1f)", 100*c.Lift.Value, 100*c.Lift.Low, 100*c.Lift.High)
	p.section("Holdout", lift)
	p.bar("sent", c.Sent)
	p.bar("held out", c.HeldOut)
}

func (p chartPage) section(title, figure string) {
	p.line()
	p.line(p.Paint(shell.Bold, title), "  ", figure)
}

func aucText(auc *outcomes.Estimate) string {
	if auc == nil {
		return "no AUC: nothing to compare"
	}
	return fmt.Sprintf("AUC %.2f (%.2f–%.2f)", auc.Value, auc.Low, auc.High)
}

func (p chartPage) bar(label string, r outcomes.Rate) {
	label = "  " + shell.Fit(label, labelColumns)
	if r.Sends == 0 {
		p.line(label, "  no sends")
		return
	}
	figures := fmt.Sprintf("%s %11s %5.1f%% (%.1f–%.1f)",
		label, fmt.Sprintf("%d/%d", r.Events, r.Sends), 100*r.Rate, 100*r.Low, 100*r.High)
	figures += strings.Repeat(" ", max(figureColumns-shell.Columns(figures), 1))
	width := float64(max(p.Width-shell.Columns(figures), shortestBar))
	cells := func(rate float64) int { return int(math.Round(min(rate/p.fullScale, 1) * width)) }
	solid := cells(r.Rate)
	p.line(figures, p.Paint(shell.Cyan, strings.Repeat("█", solid)),
		p.Paint(shell.Dim, strings.Repeat("░", max(cells(r.High)-solid, 0))))
}
