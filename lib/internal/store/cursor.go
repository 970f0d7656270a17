package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Cursor is the position that a record carries from its source to the stage
// that commits it.
type Cursor struct {
	FileID string
	// Timeline is that of the file when the feed took its position from it.
	Timeline Timeline
	Feed     string // its Key, or what OutOfTurn gives
	Position
	// Identity and Turn are set for a record that its feed remembers by name.
	Identity string
	Turn     Turn
	// Location is that of the record's mail, if the feed can find it again.
	Location Location
}

const (
	cursorPrefix = "j1:"
	locationBase = 36
	timelineMark = "." // no file's id has one
	nameMark     = "/" // no feed's key has one

	// These open the optional parts, in this order. No position's mark has one.
	identityMark = "~"
	turnMark     = "#"
	locationMark = "@"
)

// OutOfTurn returns the Feed of the cursor of a record that lies behind its feed's
// position. To save that cursor makes the name Done.
func OutOfTurn(feed, name string) string { return feed + nameMark + name }

func (c Cursor) String() string {
	file := c.FileID + timelineMark + string(c.Timeline)
	s := cursorPrefix + file + ":" + c.Feed + ":" + strconv.FormatInt(c.Epoch, 10) + ":" +
		strconv.FormatInt(c.Offset, 10) + ":" + c.Mark
	if c.Identity != "" {
		s += identityMark + c.Identity
	}
	if c.Turn.Number != 0 {
		s += turnMark + c.Turn.Run + "." + strconv.Itoa(c.Turn.Number)
	}
	if c.Location != 0 {
		s += locationMark + strconv.FormatUint(uint64(c.Location), locationBase)
	}
	return s
}

// Then returns the cursor that saves as much as c and next, which came after it in one feed.
func (c Cursor) Then(next Cursor) Cursor {
	if c.Timeline != next.Timeline {
		return next
	}
	if c.After(next.Position) {
		next.Position = c.Position
	}
	next.Turn = cmp.Or(next.Turn, c.Turn)
	return next
}

// ParseCursor reads what Cursor.String wrote. It reports false for anything
// else, since another producer may have a "cursor" field of its own.
func ParseCursor(s string) (Cursor, bool) {
	const fields = 5 // the mark comes last, as it may hold colons
	s, ours := strings.CutPrefix(s, cursorPrefix)
	if !ours {
		return Cursor{}, false
	}
	parts := strings.SplitN(s, ":", fields)
	if len(parts) < fields || parts[1] == "" {
		return Cursor{}, false
	}
	epoch, epochErr := strconv.ParseInt(parts[2], 10, 64)
	offset, offsetErr := strconv.ParseInt(parts[3], 10, 64)
	if epochErr != nil || offsetErr != nil {
		return Cursor{}, false
	}
	rest, location, _ := strings.Cut(parts[4], locationMark)
	rest, turn, _ := strings.Cut(rest, turnMark)
	mark, identity, _ := strings.Cut(rest, identityMark)
	id, timeline, _ := strings.Cut(parts[0], timelineMark)
	c := Cursor{FileID: id, Timeline: Timeline(timeline), Feed: parts[1], Identity: identity}
	c.Position = Position{Epoch: epoch, Offset: offset, Mark: mark}
	// A part that is unreadable is zero, which saves nothing.
	if run, number, found := strings.Cut(turn, "."); found {
		c.Turn.Run = run
		c.Turn.Number, _ = strconv.Atoi(number)
	}
	if location != "" {
		number, _ := strconv.ParseUint(location, locationBase, 64)
		c.Location = Location(number)
	}
	return c, true
}

// ErrForeignCursor means that two stages of a pipeline use different state files.
var ErrForeignCursor = errors.New("its cursor is from another state file")

// CheckCursor says whether c is from this file, or from one that it has replaced. A draft
// saves nothing, so it takes any.
func (tx *Tx) CheckCursor(c Cursor) error {
	if tx.draft != nil || slices.Contains(tx.store.known, c.FileID) {
		return nil
	}
	return fmt.Errorf("%w than %s; give judge-classify and judge-route the same --db, "+
		"or pass saved records through judge-classify again", ErrForeignCursor, tx.store.path)
}

// Advance saves a cursor, unless its feed is already further on. One from another
// timeline moves nothing, since this file may lack the messages before it.
func (tx *Tx) Advance(c Cursor) {
	if c.Timeline != tx.Timeline() {
		return
	}
	key, name, isOutOfTurn := strings.Cut(c.Feed, nameMark)
	if isOutOfTurn {
		tx.MarkDone(key, name)
		return
	}
	feed := tx.Feed(c.Feed)
	isFurther := c.After(feed.Committed)
	isLaterTurn := c.Turn.Run == feed.Passed.Run && c.Turn.Number > feed.Passed.Number
	if isFurther {
		feed.Committed = c.Position
	}
	if isLaterTurn {
		feed.Passed = c.Turn
	}
	if isFurther || isLaterTurn {
		feed.Unrouted = Unrouted{}
		tx.PutFeed(feed)
	}
}
