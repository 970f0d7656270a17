// Package press gives notifications their buttons, and acts on the presses that come back.
//
// A button belongs to one delivery of one revision of an item. Its token names that item
// and the choice, and is signed with the state file's key. A press is marked on the
// delivery in the very transaction that acts on it, so it counts once, however often the
// service hands it over and wherever a process is killed.
package press

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// choiceWords begin the tokens.
var choiceWords = [item.Choices]string{item.Done: "done", item.Tomorrow: "tomorrow", item.NotForMe: "mute"}

// Slot names one of an item's deliveries. The item's number alone would not do: once a
// backup is put back, the same number is given to another message.
func Slot(it *item.Item, row int) string {
	return triage.Hash(it.Source, it.ItemID, it.Revision, item.Handle(it.Seq), strconv.Itoa(row))
}

// Deal gives the item's latest delivery to a destination its buttons, and returns them with
// their slot. Each try of one delivery gets the same. An item that asks nothing gets none.
func Deal(tx *store.Tx, it *item.Item, to item.Destination, voice wording.Voice) (slot string, buttons []triage.Button) {
	if !it.TakesButtons() {
		return "", nil
	}
	row := len(it.Deliveries) - 1
	for it.Deliveries[row].Destination() != to {
		row--
	}
	it.Deliveries[row].Card.Dealt = true
	tx.Put(it)
	for choice := range item.Choices {
		buttons = append(buttons, triage.Button{Label: voice.Label(choice), Token: token(tx, it, row, choice)})
	}
	return Slot(it, row), buttons
}

// token looks like "done.k3f9a.SIGNATURE".
func token(tx *store.Tx, it *item.Item, row int, choice item.Choice) string {
	const signatureBytes = 16
	to := it.Deliveries[row].Destination()
	mac := hmac.New(sha256.New, tx.ButtonKey())
	fmt.Fprintf(mac, "%q %q %q %d %d %q %q %d", it.Source, it.ItemID, it.Revision, it.Seq, row, to.Channel, to.Target, choice)
	signature := base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:signatureBytes])
	return choiceWords[choice] + "." + item.Handle(it.Seq) + "." + signature
}

// A button is what a genuine token stands for.
type button struct {
	item   item.Item
	row    int
	choice item.Choice
}

// verify returns the button that has this token, if the destination was sent one.
func verify(tx *store.Tx, from item.Destination, claimed string) (button, bool) {
	word, rest, _ := strings.Cut(claimed, ".")
	handle, _, _ := strings.Cut(rest, ".")
	choice := item.Choice(slices.Index(choiceWords[:], word))
	if choice < 0 {
		return button{}, false
	}
	it, _ := tx.Item(item.ParseHandle(handle))
	for row, d := range it.Deliveries {
		wasSent := d.Card.Dealt && d.Destination() == from
		if wasSent && hmac.Equal([]byte(claimed), []byte(token(tx, &it, row, choice))) {
			return button{item: it, row: row, choice: choice}, true
		}
	}
	return button{}, false
}
