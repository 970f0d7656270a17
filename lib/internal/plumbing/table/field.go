package table

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Field is a value that the caller wants from each row.
type Field struct {
	// Key is the record's key for the value.
	Key string
	// Names are those that its column may have, the likeliest first. Only their
	// letters and digits count, and in any case.
	Names []string
	// Endings are tried next, as the last word of a name: "body" finds "Ticket Body".
	Endings []string
	Kind    Kind
	// Needed says that a table must have a column for one of the Needed fields.
	Needed bool
	// Flag, if set, is the option with which a user names the column, and Chosen
	// the name that they gave. The table must then have that column.
	Flag, Chosen string
}

// A Kind says how a field's cells are read.
type Kind int

// The kinds. Each gives a string.
const (
	Text Kind = iota
	// ID undoes what a spreadsheet does to a number: 7031.0 is "7031".
	ID
	// Time gives RFC 3339.
	Time
)

// The usual names of columns, and the usual last words of a text's.
var (
	TextNames = strings.Fields(`text body message content message_text msg comment comments description
		feedback review note notes post tweet sms 내용 본문 메시지 本文 内容 nachricht inhalt mensaje texto texte`)
	TextEndings  = strings.Fields(`text body message content description comment`)
	SubjectNames = strings.Fields(`subject title summary ticket_subject 제목 件名 主题 betreff asunto objet`)
	SenderNames  = strings.Fields(`from sender from_address from_email sender_email from_name sender_name author
		author_name requester reporter user username user_name customer email name
		보낸사람 발신자 작성자 差出人 发件人 absender von remitente expéditeur`)
	RecipientNames = strings.Fields(`recipient to recipient_email to_address to_email recipient_id
		받는사람 수신자 宛先 收件人 empfänger destinatario destinataire`)
	TimeNames = strings.Fields(`received_at received date_received sent_at sent date_sent timestamp datetime
		created_at created created_on created_date date_created submitted_at date time ts
		날짜 일시 시간 日時 日付 时间 日期 datum fecha`)
	IDNames = strings.Fields(`item_id id message_id msg_id comment_id review_id ticket_id uuid`)
)

// otherNames are of no field of judge's, but show a row to be a header.
var otherNames = strings.Fields(`label category status type channel topic user_id customer_id phone url`)

// Key returns a record's key for a column's name: its words, in lower case and
// joined by "_". So the way that a header is typed changes no record.
func Key(name string) string {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), isGap), "_")
}

// squash makes "Created At", "created_at" and "createdAt" the same.
func squash(name string) string { return strings.ReplaceAll(Key(name), "_", "") }

// usualNames returns the set of the squashed names that a header is known by.
func (o Options) usualNames() map[string]bool {
	names := slices.Concat(TextNames, SubjectNames, SenderNames, RecipientNames, TimeNames, IDNames, otherNames)
	for _, f := range o.Fields {
		names = append(names, f.Names...)
		names = append(names, f.Chosen)
	}
	usual := make(map[string]bool, len(names))
	for _, name := range names {
		usual[squash(name)] = true
	}
	delete(usual, "")
	return usual
}

// find returns the index of the field's column among these names, or -1.
func (f Field) find(names []string) int {
	if f.Chosen != "" {
		return indexOfName(names, f.Chosen)
	}
	for _, wanted := range f.Names {
		if i := indexOfName(names, wanted); i >= 0 {
			return i
		}
	}
	for _, ending := range f.Endings {
		hasEnding := func(name string) bool { return strings.HasSuffix(Key(name), "_"+ending) }
		if i := slices.IndexFunc(names, hasEnding); i >= 0 {
			return i
		}
	}
	return -1
}

func indexOfName(names []string, wanted string) int {
	wanted = squash(wanted)
	return slices.IndexFunc(names, func(name string) bool { return squash(name) == wanted })
}
