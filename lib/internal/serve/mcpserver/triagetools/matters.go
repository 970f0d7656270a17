package triagetools

import (
	"context"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/triage"
)

// matterTools are those that find items, put them off and teach.
func (s Stages) matterTools() []mcpserver.Tool {
	reads := mcpserver.Hints{ReadOnly: true, Idempotent: true}
	list := mcpserver.SchemaText(listSchema())
	return []mcpserver.Tool{{
		Name:        "judge_list",
		Title:       "List or search items",
		Description: "Lists or searches items of any status, the latest first. Use it to find one that was wrongly dismissed. " + untrusted,
		Input: mcpserver.SchemaText(listingSchema(
			text("words", "Search for all of these in sender, subject and text."),
			text("status", "Such as dismissed, review or resolved."),
			text("category", ""),
			text("sender", "Part of a name or address."),
			text("since", "A date, or a span such as 2d."),
		)),
		Output: list,
		Hints:  reads,
		Call:   s.list,
	}, {
		Name:        "judge_waiting",
		Title:       "List the user's unanswered questions",
		Description: "Lists the user's own questions that have had no answer. " + untrusted,
		Input:       mcpserver.SchemaText(listingSchema(text("older_than", "A span. Default: 3d."))),
		Output:      list,
		Hints:       reads,
		Call:        s.waiting,
	}, {
		Name:        "judge_explain",
		Title:       "Explain an item",
		Description: "Says in words why an item was pushed, listed, dismissed or closed. " + untrusted,
		Input:       mcpserver.SchemaText(itemSchema()),
		Output:      `{"type":"object","required":["explanation"],"properties":{"explanation":{"type":"array","items":{"type":"string"}}}}`,
		Hints:       reads,
		Call:        s.explain,
	}, {
		Name:        "judge_snooze",
		Title:       "Put an item off",
		Description: "Takes an item's matter off the pending list until a time. " + untrusted,
		Input:       mcpserver.SchemaText(itemSchema(required(text("until", "A date, a time, or a span such as 3d.")))),
		Output:      recordSchema,
		Call:        s.snooze,
	}, {
		Name:        "judge_mute",
		Title:       "Mute a matter",
		Description: "Closes an item, and dismisses all later messages of its matter. Only on the user's word. " + untrusted,
		Input:       mcpserver.SchemaText(itemSchema()),
		Output:      recordSchema,
		Hints:       mcpserver.Hints{Idempotent: true, Destructive: true},
		Call:        onItem(s.Inbox.Mute),
	}, {
		Name:        "judge_reopen",
		Title:       "Reopen an item",
		Description: "Puts a closed, muted, snoozed or dismissed item back on the pending list. " + untrusted,
		Input:       mcpserver.SchemaText(itemSchema()),
		Output:      recordSchema,
		Hints:       mcpserver.Hints{Idempotent: true},
		Call:        onItem(s.Inbox.Reopen),
	}, {
		Name:        "judge_unregister",
		Title:       "Remove a calendar entry",
		Description: "Takes an item's event off the calendar, unless its entry was edited. " + untrusted,
		Input:       mcpserver.SchemaText(itemSchema()),
		Output:      recordSchema,
		Hints:       mcpserver.Hints{Destructive: true, OpenWorld: true},
		Call:        s.unregister,
	}, {
		Name:        "judge_corrections",
		Title:       "List or undo corrections",
		Description: "Lists the user's latest corrections, or undoes one and returns it. " + untrusted,
		Input:       mcpserver.SchemaText(mcpserver.ClosedObject(text("undo", "A correction's number, or its item."))),
		Output:      mcpserver.SchemaOf[lessons](),
		Hints:       mcpserver.Hints{Destructive: true},
		Call:        s.corrections,
	}}
}

func (s Stages) unregister(ctx context.Context, args []byte) ([]byte, error) {
	return onItem(func(ref inbox.Ref) (triage.Record, error) { return s.Unregister(ctx, ref) })(ctx, args)
}

func (s Stages) explain(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[itemArgs](args)
	if err != nil {
		return nil, err
	}
	r, err := a.call(s.Inbox.Get)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(wording.For(s.Inbox.Preset, s.Zone).Explanation(&r))
}

func (s Stages) snooze(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemID string `json:"item_id"`
		Source string `json:"source"`
		Until  string `json:"until"`
	}](args)
	if err != nil {
		return nil, err
	}
	until, err := clock.ParseFuture(a.Until, s.Inbox.Now().In(s.Zone))
	if err != nil {
		return nil, invalidArguments("until: " + err.Error())
	}
	named := itemArgs{ItemID: a.ItemID, Source: a.Source}
	return named.apply(func(ref inbox.Ref) (triage.Record, error) { return s.Inbox.Snooze(ref, until) })
}

type lessons struct {
	Corrections []inbox.Lesson `json:"corrections"`
	Total       int            `json:"total"`
}

func (s Stages) corrections(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Undo string `json:"undo"`
	}](args)
	if err != nil {
		return nil, err
	}
	if a.Undo != "" {
		undone, err := s.Inbox.Undo(inbox.Ref{Item: a.Undo})
		if err != nil {
			return nil, coded(err)
		}
		return jsonl.Marshal(lessons{Corrections: []inbox.Lesson{undone}, Total: 1})
	}
	all, err := s.Inbox.Corrections("")
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(lessons{Corrections: all[max(len(all)-defaultLimit, 0):], Total: len(all)})
}
