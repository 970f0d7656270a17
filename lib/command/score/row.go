package score

import (
	"strings"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A row is an entry of the ledger, as it is listed and exported.
type row struct {
	ID        string         `json:"id,omitempty"`
	Recipient string         `json:"recipient"`
	Channel   string         `json:"channel,omitempty"`
	Topic     string         `json:"topic,omitempty"`
	At        time.Time      `json:"at"`
	Status    contact.Status `json:"status"`
	ExpiresAt time.Time      `json:"expires_at,omitzero"`
	*store.Scoring
	Outcomes []store.Outcome `json:"outcomes,omitempty"`
}

func rowOf(s *store.Send, now time.Time) row {
	return row{
		ID:        s.ID,
		Recipient: s.Recipient,
		Channel:   s.Channel,
		Topic:     s.Topic,
		At:        s.At,
		Status:    contact.StatusOf(s, now),
		ExpiresAt: s.ExpiresAt,
		Scoring:   s.Scoring,
		Outcomes:  s.Outcomes,
	}
}

// rowColumns are those that a CSV export has, whatever its first row holds.
func rowColumns() []string {
	columns := []string{"id", "channel", "topic", "expires_at", "score"}
	for id := range (rubric.PerDimension{}).All() {
		columns = append(columns, "ratings."+id)
	}
	return append(columns, "policy.name", "policy.hash", "assessment_source", "outcomes")
}

func (r row) text(style shell.Style, zone *time.Location) []byte {
	const (
		statusColumns    = len(contact.Reserved)
		scoreColumns     = len("93.75")
		recipientColumns = 26 // a longer one is not cut, since it may be wanted for another command
	)
	score := "-"
	if r.Scoring != nil {
		score = number(r.Score)
	}
	recipient := shell.Safe(r.Recipient)
	recipient = shell.Fit(recipient, max(recipientColumns, shell.Columns(recipient)))
	about := strings.Join([]string{r.ID, r.Channel, r.Topic}, " ")
	for _, outcome := range r.Outcomes {
		about += " → " + outcome.Event
	}
	parts := []string{
		style.Paint(shell.Dim, r.At.In(zone).Format("2006-01-02 15:04")),
		shell.Fit(string(r.Status), statusColumns),
		shell.Fit(score, scoreColumns),
		recipient,
		shell.Safe(about),
	}
	return []byte(strings.TrimSpace(strings.Join(parts, "  ")))
}
