package record

import (
	"slices"

	tables "github.com/judge/judge/lib/internal/plumbing/table"
)

// Columns says where a message's fields are in a table. The Layout's paths are
// names of columns there. Each row's record has the fields under their own keys, so
// it is read with no paths.
func (l Layout) Columns() []tables.Field {
	columns := []tables.Field{
		{
			Key: keyText, Names: tables.TextNames, Endings: tables.TextEndings, Needed: true,
			Flag: "--text-path", Chosen: l.Text,
		},
		{Key: "subject", Names: tables.SubjectNames, Needed: true},
		{Key: keyItemID, Names: tables.IDNames, Kind: tables.ID, Flag: "--id-path", Chosen: l.ID},
		{Key: keyFrom, Names: tables.SenderNames, Flag: "--from-path", Chosen: l.From},
		{Key: "to", Names: slices.Concat([]string{"to"}, tables.RecipientNames)},
		{Key: "thread", Names: []string{"thread", "thread_id", "conversation_id"}, Kind: tables.ID},
		{Key: keyReceivedAt, Names: tables.TimeNames, Kind: tables.Time, Flag: "--time-path", Chosen: l.Time},
	}
	// The other texts stay text even if they look like numbers, as a hash may.
	for f := range Fields() {
		_, isText := f.codec.(textCodec)
		isListed := slices.ContainsFunc(columns, func(c tables.Field) bool { return c.Key == f.Key })
		if (isText && !isListed) || f.Key == keyRevisionCheck {
			columns = append(columns, tables.Field{Key: f.Key, Names: []string{f.Key}})
		}
	}
	return columns
}
