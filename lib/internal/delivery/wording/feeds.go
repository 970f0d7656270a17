package wording

import (
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// OutageID is the item id of the news that a feed has been failing since then.
func OutageID(feed store.Feed, since time.Time) string {
	return fmt.Sprintf("failing-%s-%d", feed.Key, since.Unix())
}

// Outage is the news that a feed is failing.
func (v Voice) Outage(feed store.Feed, now time.Time) triage.Record {
	since := feed.FailingSince.In(v.Zone)
	format := v.say(
		"%s has been failing since %s, so its messages are not being read: %s",
		"%s: %s부터 메시지를 읽지 못하고 있습니다: %s")
	if feed.Silent {
		since = feed.Heard.In(v.Zone)
		format = v.say("%s has been silent since %s: %s", "%s: %s부터 새 메시지가 없습니다: %s")
	}
	text := fmt.Sprintf(format, feed.Name, v.day(since)+since.Format(" 15:04"), feed.LastError)
	return own(OutageID(feed, feed.FailingSince), triage.Alert, text, now)
}

// StallID is the item id of the news of a stall.
func StallID(stall store.Stall) string { return fmt.Sprintf("stalled-%d", stall.Since.Unix()) }

// Stall is the news that judge-route fails at every run.
func (v Voice) Stall(stall store.Stall, now time.Time) triage.Record {
	since := stall.Since.In(v.Zone)
	format := v.say("Messages have been read but not routed since %s: %s", "%s부터 읽은 메시지를 처리하지 못하고 있습니다: %s")
	return own(StallID(stall), triage.Alert, fmt.Sprintf(format, v.day(since)+since.Format(" 15:04"), stall.Error), now)
}

// Gap is the news that lines of a log may have been lost.
func (v Voice) Gap(feed store.Feed, now time.Time) triage.Record {
	format := v.say(
		"%s may have lost lines: it was rotated or replaced, and the end of the earlier file cannot be found. "+
			"Keep rotated files beside it, plain or gzipped; one that is put back there is still read.",
		"%s: 파일이 교체되었는데 이전 파일의 끝을 찾을 수 없어 일부 줄을 놓쳤을 수 있습니다. "+
			"이전 파일을 같은 디렉터리에 그대로 또는 gzip으로 두면 이어서 읽습니다.")
	return own(fmt.Sprintf("gap-%s-%d", feed.Key, feed.Gaps), triage.Alert, fmt.Sprintf(format, feed.Name), now)
}

// Recovery is the news that a feed works again.
func (v Voice) Recovery(feed store.Feed, now time.Time) triage.Record {
	text := fmt.Sprintf(v.say("%s is being read again.", "%s: 다시 메시지를 읽고 있습니다."), feed.Name)
	return own(fmt.Sprintf("recovered-%s-%d", feed.Key, feed.Announced.Unix()), item.Recovered, text, now)
}

// own makes an item whose revision does not depend on its text, since the text
// of an error may change from one run to the next.
func own(id, category, text string, now time.Time) triage.Record {
	return triage.Record{
		Message: triage.Message{
			Source:     item.OwnSource,
			ItemID:     id,
			Revision:   triage.Hash(id),
			From:       item.OwnSource,
			Text:       text,
			ReceivedAt: now.Truncate(time.Second),
		},
		Verdict: triage.Verdict{
			Category: category,
			Action:   true,
			PAction:  1,
			Reason:   line(text, triage.MaxReason),
			Backend:  item.OwnSource,
		},
	}
}
