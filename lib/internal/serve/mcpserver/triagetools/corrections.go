package triagetools

import (
	"context"
	"slices"
	"strconv"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/triage"
)

func (s Stages) correct(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemArgs
		Category string `json:"category"`
		Scope    string `json:"scope"`
	}](call.Args)
	if err != nil {
		return nil, err
	}
	scope := lesson.Scope(a.Scope)
	if !slices.Contains([]lesson.Scope{lesson.Alike, lesson.Sender, lesson.Domain, lesson.List}, scope) {
		return nil, invalidArguments("scope: give sender, domain or list, or leave it out")
	}
	return a.apply(call, func(ref inbox.Ref) (triage.Record, error) { return s.Correct(ctx, ref, a.Category, scope) })
}

type lessons struct {
	Corrections []inbox.Lesson `json:"corrections"`
	Total       int            `json:"total"`
	NextCursor  string         `json:"next_cursor,omitempty"`
}

func (s Stages) corrections(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Undo   string `json:"undo"`
		Cursor string `json:"cursor"`
	}](call.Args)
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
	total := len(all)
	if a.Cursor != "" {
		last, err := strconv.ParseInt(a.Cursor, 10, 64)
		if err != nil {
			return nil, invalidArguments("cursor: give the next_cursor of the page before")
		}
		all = slices.DeleteFunc(all, func(l inbox.Lesson) bool { return l.Number >= last })
	}
	slices.Reverse(all)
	return pageOfLessons(all, total, call.Room)
}

// pageOfLessons lists as many of the first as fit.
func pageOfLessons(all []inbox.Lesson, total, room int) ([]byte, error) {
	for n := min(len(all), defaultLimit); ; n-- {
		page := lessons{Corrections: all[:n], Total: total}
		if n < len(all) {
			page.NextCursor = strconv.FormatInt(all[n-1].Number, 10)
		}
		doc, err := jsonl.Marshal(page)
		if err != nil || n <= 1 || mcpserver.Fits(doc, room) {
			return doc, err
		}
	}
}
