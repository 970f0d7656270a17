// Package inbox looks after what has been routed: it lists, finds, closes,
// corrects, exports and prunes items. The commands and the MCP tools both call it.
package inbox

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An Inbox is the items of one state file.
type Inbox struct {
	State  *store.Store
	Preset triage.Preset
	Now    func() time.Time
	// ReviewLapse and NotifiedLapse are how long such items stay pending.
	ReviewLapse, NotifiedLapse time.Duration
	// Me and ResolveOn are those of matter.Options.
	Me        me.Names
	ResolveOn []triage.Closer
}

// An Error has a code that programs can rely on.
type Error struct{ Code, Cause string }

// The codes.
const (
	NotFound        = "not_found"
	Ambiguous       = "ambiguous_item_id"
	UnknownCategory = "unknown_category"
	NoScope         = "no_such_scope"
	NotListable     = "not_listable"
	NotRegistered   = "not_registered"
	EntryLeft       = "entry_left"
)

func errorf(code, format string, args ...any) error {
	return &Error{Code: code, Cause: fmt.Sprintf(format, args...)}
}

// Is makes errors with one code the same to errors.Is.
func (e *Error) Is(target error) bool { return isCode(target, e.Code) }

func isCode(err error, code string) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

func (e *Error) Error() string { return e.Code + ": " + e.Cause }

// A Ref names an item by its id or its handle. Source may be empty.
type Ref struct{ Item, Source string }

// revisions returns every revision of the one message that ref names, oldest first.
func revisions(tx *store.Tx, ref Ref) ([]item.Item, error) {
	items := tx.WithID(ref.Item)
	// A word can be one item's id and another's handle. With a source it is the id.
	named, isHandle := tx.Item(item.ParseHandle(ref.Item))
	idWins := ref.Source != "" && len(items) > 0
	if isHandle && named.ItemID != ref.Item && !idWins {
		items = append(items, inSource(tx.WithID(named.ItemID), named.Source)...)
	}
	items = inSource(items, ref.Source)
	if len(items) == 0 {
		return nil, ref.notFound()
	}
	isOther := func(it item.Item) bool { return it.Source != items[0].Source || it.ItemID != items[0].ItemID }
	if slices.ContainsFunc(items, isOther) {
		return nil, ref.ambiguous(items)
	}
	return items, nil
}

func inSource(items []item.Item, source string) []item.Item {
	return slices.DeleteFunc(items, func(it item.Item) bool { return source != "" && it.Source != source })
}

func (ref Ref) notFound() error {
	where := ""
	if ref.Source != "" {
		where = fmt.Sprintf(" in source %q", ref.Source)
	}
	return errorf(NotFound, "no item %.80q%s; give an item id or a handle, as pending lists them", ref.Item, where)
}

func (ref Ref) ambiguous(items []item.Item) error {
	var sources []string
	for _, it := range items {
		sources = append(sources, it.Source)
	}
	slices.Sort(sources)
	return errorf(Ambiguous, "%.80q is in the sources %s; name the source, or use the item's handle",
		ref.Item, strings.Join(slices.Compact(sources), ", "))
}

// withItem runs use on an item's revisions in one lease, and returns the newest.
func withItem(lease store.Lease, ref Ref, use func(*store.Tx, []item.Item) error) (newest triage.Record, err error) {
	err = lease(func(tx *store.Tx) error {
		items, err := revisions(tx, ref)
		if err != nil {
			return err
		}
		if err := use(tx, items); err != nil {
			return err
		}
		newest = record.Of(tx, &items[len(items)-1])
		return nil
	})
	return newest, err
}

// Get returns an item's newest revision.
func (in Inbox) Get(ref Ref) (triage.Record, error) {
	return withItem(in.State.View, ref, func(*store.Tx, []item.Item) error { return nil })
}
