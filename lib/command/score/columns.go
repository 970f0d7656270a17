package score

import (
	"slices"

	"github.com/judge/judge/lib/internal/plumbing/table"
)

// sendColumns are those of a table of sends, as a mail provider or a CRM exports it.
func sendColumns() []table.Field {
	recipients := []string{"email", "email_address", "phone", "phone_number", "user_id", "user", "customer_id"}
	return []table.Field{
		{Key: "recipient", Names: slices.Concat(table.RecipientNames, recipients), Kind: table.ID, Needed: true},
		{Key: "id", Names: []string{"id", "send_id", "message_id", "msg_id"}, Kind: table.ID},
		{Key: "channel", Names: []string{"channel"}},
		{Key: "topic", Names: []string{"topic"}},
		{Key: "at", Names: slices.Concat([]string{"at", "sent_at", "send_time"}, table.TimeNames), Kind: table.Time},
	}
}
