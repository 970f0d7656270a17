package store

import (
	"cmp"
	"time"
)

const (
	feedsBucket = "feeds"
	doneBucket  = "done" // hashes of a feed's key and of a name → 1
)

// OutageAfter is how long a feed may fail before the user hears of it.
const OutageAfter = time.Hour

// A Feed is an input that is resumed: a file, a Maildir or a mailbox.
type Feed struct {
	// Key is short, has no colon, and stays the same for one input.
	Key string `json:"key"`
	// Name is for people. It holds no secret.
	Name string `json:"name"`
	// Committed is where the next run starts.
	Committed Position `json:"committed"`
	// Passed is the last turn of the latest reader's that has been committed.
	Passed Turn `json:"passed,omitzero"`
	// Reported is how far bad input has been reported.
	Reported Position `json:"reported"`
	// Reader is the owner that reads the feed, so that overlapping runs take turns.
	Reader string `json:"reader,omitempty"`
	// Unfinished says that the last reader began, and has not got to the end.
	Unfinished bool `json:"unfinished,omitempty"`
	// Files are the latest files that a log has been, oldest first, and Modified
	// is when any of them was last written.
	Files    []FeedFile `json:"files,omitempty"`
	Modified time.Time  `json:"modified,omitzero"`
	// HasEmpty says that one of its rotated files was empty, and may yet be written to.
	HasEmpty bool `json:"has_empty,omitempty"`
	// Streak tells a file that cannot be read at all from one with a bad line.
	Streak Streak `json:"streak,omitzero"`

	// Since is the earliest time that the span SinceSpan, as in --since 7d, has meant.
	Since     time.Time     `json:"since,omitzero"`
	SinceSpan time.Duration `json:"since_span,omitempty"`

	// Gaps counts the times that lines of a log may have been lost, and GapsAnnounced
	// those that the user has been told of.
	Gaps          int `json:"gaps,omitempty"`
	GapsAnnounced int `json:"gaps_announced,omitempty"`
	// Heard is when the feed last had something new, and Furthest is how far it has
	// ever been read. Silent says that it fails only by having had nothing for too long.
	Heard    time.Time `json:"heard,omitzero"`
	Furthest Position  `json:"furthest,omitzero"`
	Silent   bool      `json:"silent,omitempty"`

	LastSuccess  time.Time `json:"last_success,omitzero"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
	// Announced is the FailingSince of an outage that the user has been told of.
	Announced time.Time `json:"announced,omitzero"`
	Unrouted  Unrouted  `json:"unrouted,omitzero"`
}

// Unrouted says that judge-classify has passed on messages, and that judge-route has
// committed none of the feed's since.
type Unrouted struct {
	Since time.Time `json:"since"`
	// Session is the child.Session of the latest such run.
	Session int `json:"session"`
}

// A Streak is the bad input that a file has had since its last message.
type Streak struct {
	AfterMessage bool   `json:"after_message,omitempty"` // there was such a message
	Count        int    `json:"count,omitempty"`
	Cause        string `json:"cause,omitempty"` // of the latest
}

// A Position is a place in a feed. Positions are ordered by Epoch, which grows
// when the feed starts again (rotation, a new UIDVALIDITY), and then by Offset.
type Position struct {
	Epoch  int64 `json:"epoch"`
	Offset int64 `json:"offset"`
	// Mark is whatever else the source needs to find its place.
	Mark string `json:"mark,omitempty"`
}

// After reports whether p is further on than q.
func (p Position) After(q Position) bool {
	return cmp.Or(cmp.Compare(p.Epoch, q.Epoch), cmp.Compare(p.Offset, q.Offset)) > 0
}

// Feed returns the feed with this key, which is blank if it is new.
func (tx *Tx) Feed(key string) Feed {
	feed, _ := getJSON[Feed](tx.bucket(feedsBucket), []byte(key))
	feed.Key = key
	return feed
}

// PutFeed saves a feed.
func (tx *Tx) PutFeed(feed Feed) { putJSON(tx.bucket(feedsBucket), []byte(feed.Key), feed) }

// ForgetFailures keeps a feed that was mistyped or retired from failing for
// ever. Any position is kept, and one that is still in use fails again at once.
// It returns those feeds as they were.
func (tx *Tx) ForgetFailures(before time.Time) (forgotten []Feed) {
	for _, feed := range tx.Feeds() {
		since := cmp.Or(feed.FailingSince, feed.Unrouted.Since)
		if since.IsZero() || since.After(before) {
			continue
		}
		forgotten = append(forgotten, feed)
		neverRead := feed.LastSuccess.IsZero() && feed.Committed == Position{}
		if neverRead {
			tx.bucket(feedsBucket).delete([]byte(feed.Key))
			continue
		}
		feed.FailingSince = time.Time{}
		feed.LastError = ""
		feed.Silent = false
		feed.Announced = time.Time{}
		feed.Unrouted = Unrouted{}
		tx.PutFeed(feed)
	}
	return forgotten
}

// Feeds lists every feed.
func (tx *Tx) Feeds() []Feed { return allJSON[Feed](tx.bucket(feedsBucket)) }

// Done reports whether a feed with no order, such as a Maildir, is finished with
// the thing of this name.
func (tx *Tx) Done(feed, name string) bool {
	return tx.bucket(doneBucket).get(doneKey(feed, name)) != nil
}

// MarkDone makes Done true.
func (tx *Tx) MarkDone(feed, name string) { tx.bucket(doneBucket).put(doneKey(feed, name), []byte{1}) }

func doneKey(feed, name string) []byte {
	const feedHashLen, nameHashLen = 6, 10
	return appendHash(appendHash(nil, feed, feedHashLen), name, nameHashLen)
}
