package triagetools

import (
	"strconv"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/triage"
)

// Lengths, in characters.
const (
	// leastExcerpt still says what a message is about.
	leastExcerpt = 80
	// echoExcerpt is for a caller that has the message already.
	echoExcerpt = 400
	// usualRest is what a plain record has besides its texts.
	usualRest = 550
	// longestName is more than any real id or source has.
	longestName = 256
)

// An excerpt shows a record at any length.
type excerpt struct {
	whole []byte
	// record has little text in its Raw, so that it is quick to write again.
	record triage.Record
	// rest is the length of all but its texts.
	rest int
}

func newExcerpt(r triage.Record) *excerpt {
	e := &excerpt{whole: record.Append(nil, &r), record: r}
	skeleton, _ := cutTexts(r, 1)
	e.record.Raw = record.Append(nil, &skeleton)
	e.rest = utf8.RuneCount(e.record.Raw)
	return e
}

// render gives each text n characters. All the other fields get n more than a plain
// record needs, and if that is too few, only the main ones are shown.
func (e *excerpt) render(n int) []byte {
	r, isCut := cutTexts(e.record, n)
	restFits := e.rest-usualRest <= n
	if restFits && !isCut {
		return e.whole
	}
	if !restFits {
		r = mainFields(r)
	}
	r.Truncated = true
	return record.Append(nil, &r)
}

func cutTexts(r triage.Record, n int) (_ triage.Record, isCut bool) {
	for _, text := range []*string{&r.From, &r.To, &r.Cc, &r.Subject, &r.Context, &r.Text, &r.Verdict.Reason} {
		start := mcpserver.Start(*text, n)
		isCut = isCut || start != *text
		*text = start
	}
	return r, isCut
}

func mainFields(r triage.Record) triage.Record {
	r.Message = triage.Message{
		Source:      mcpserver.Start(r.Source, longestName),
		ItemID:      mcpserver.Start(r.ItemID, longestName),
		Revision:    mcpserver.Start(r.Revision, longestName),
		From:        r.From,
		Subject:     r.Subject,
		Text:        r.Text,
		ReceivedAt:  r.ReceivedAt,
		TimeAssumed: r.TimeAssumed,
	}
	r.Verdict.Evidence = 0
	if event := r.Verdict.Event; event != nil {
		r.Verdict.Event = &triage.Occasion{Date: event.Date, Time: event.Time, Clear: event.Clear}
	}
	r.Route.Deliveries = statuses(r.Route.Deliveries)
	return r
}

// statuses leaves out the receipts' ids and errors.
func statuses(deliveries []triage.Delivery) (brief []triage.Delivery) {
	for _, d := range deliveries {
		brief = append(brief, triage.Delivery{Channel: d.Channel, Status: d.Status})
	}
	return brief
}

// echo shows the record that a call has acted on: as the commands print it if that
// fits, and as a row in a batch.
func echo(call *mcpserver.Call, r triage.Record) []byte {
	if call.InBatch {
		doc := row(r)
		if !mcpserver.Fits(doc, call.Room) {
			doc = mcpserver.MarkTruncated(jsonl.Without(doc, "item_id")) // its place in the batch says which it is
		}
		return doc
	}
	e := newExcerpt(r)
	if mcpserver.Fits(e.whole, call.Room) {
		return e.whole
	}
	doc, _ := mcpserver.Longest(call.Room, leastExcerpt, func(n int) []byte { return e.render(min(n, echoExcerpt)) })
	return doc
}

// row says what became of a message, in the keys of a record.
func row(r triage.Record) []byte {
	type verdict struct {
		Category string          `json:"category"`
		Priority triage.Priority `json:"priority,omitempty"`
	}
	doc, _ := jsonl.Marshal(struct { // strings, and a time that was stored
		ItemID  string       `json:"item_id"`
		Verdict verdict      `json:"verdict"`
		Route   triage.Route `json:"route"`
	}{
		ItemID:  r.ItemID,
		Verdict: verdict{Category: r.Verdict.Category, Priority: r.Verdict.Priority},
		Route: triage.Route{
			Decision:     r.Route.Decision,
			Why:          r.Route.Why,
			Status:       r.Route.Status,
			Handle:       r.Route.Handle,
			SnoozedUntil: r.Route.SnoozedUntil,
			Repeat:       r.Route.Repeat,
			Deliveries:   statuses(r.Route.Deliveries),
		},
	})
	return doc
}

// showFrom shows a record with as much of its text as fits, from a character on. If
// more text follows, next_offset says where.
func showFrom(r triage.Record, offset, room int) []byte {
	if offset > 0 {
		r.Text = r.Text[len(mcpserver.Start(r.Text, offset)):]
		r.Truncated = true
	}
	e := newExcerpt(r)
	if mcpserver.Fits(e.whole, room) {
		return e.whole
	}
	doc, _ := mcpserver.Longest(room, leastExcerpt, func(n int) []byte {
		doc := e.render(n)
		if mcpserver.Start(r.Text, n) == r.Text {
			return doc
		}
		return jsonl.AppendWith(nil, doc, "next_offset", []byte(strconv.Itoa(offset+n)))
	})
	return doc
}
