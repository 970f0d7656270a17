package store

import (
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/item"
)

const (
	correctionsBucket  = "corrections" // identity → Correction
	correctionsCounter = "corrections"
)

// A Correction is the user's label for a message. It holds the text, so that it
// goes on teaching after the item is pruned.
type Correction struct {
	Source   string `json:"source"`
	ItemID   string `json:"item_id"`
	Revision string `json:"revision"`
	From     string `json:"from,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Text     string `json:"text"`
	Category string `json:"category"`
	// Order counts corrections as they are made.
	Order int64 `json:"order,omitempty"`
}

func correctionKey(source, id, revision string) []byte {
	const shortHashLen = 8 // enough among the corrections of one id
	key := hashKey(id)
	key = appendHash(key, source, shortHashLen)
	return appendHash(key, revision, shortHashLen)
}

// Correct saves a correction, in place of any earlier one of that revision.
func (tx *Tx) Correct(c Correction) {
	tx.add(correctionsCounter, 1)
	c.Order = tx.CorrectionsVersion()
	putJSON(tx.bucket(correctionsBucket), correctionKey(c.Source, c.ItemID, c.Revision), c)
}

// Correction returns the user's label for an item, if there is one.
func (tx *Tx) Correction(it *item.Item) (Correction, bool) {
	return getJSON[Correction](tx.bucket(correctionsBucket), correctionKey(it.Source, it.ItemID, it.Revision))
}

// CorrectionsVersion changes whenever Corrections does.
func (tx *Tx) CorrectionsVersion() int64 { return tx.count(correctionsCounter) }

// Corrections lists them all, oldest first.
func (tx *Tx) Corrections() []Correction {
	all := allJSON[Correction](tx.bucket(correctionsBucket))
	slices.SortFunc(all, func(a, b Correction) int { return cmp.Compare(a.Order, b.Order) })
	return all
}
