package store

import (
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/verdict/lesson"
)

const (
	correctionsBucket  = "corrections" // identity → lesson.Correction
	correctionsCounter = "corrections"
)

func correctionKey(source, id, revision string) []byte {
	const shortHashLen = 8 // enough among the corrections of one id
	key := hashKey(id)
	key = appendHash(key, source, shortHashLen)
	return appendHash(key, revision, shortHashLen)
}

// Correct saves a correction, in place of any earlier one of that revision.
func (tx *Tx) Correct(c lesson.Correction) {
	tx.add(correctionsCounter, 1)
	c.Order = tx.CorrectionsVersion()
	putJSON(tx.bucket(correctionsBucket), correctionKey(c.Source, c.ItemID, c.Revision), c)
}

// Uncorrect forgets a correction.
func (tx *Tx) Uncorrect(c lesson.Correction) {
	tx.add(correctionsCounter, 1)
	tx.bucket(correctionsBucket).delete(correctionKey(c.Source, c.ItemID, c.Revision))
}

// Correction returns the user's label for an item, if there is one.
func (tx *Tx) Correction(it *item.Item) (lesson.Correction, bool) {
	return getJSON[lesson.Correction](tx.bucket(correctionsBucket), correctionKey(it.Source, it.ItemID, it.Revision))
}

// CorrectionsVersion changes whenever Corrections does.
func (tx *Tx) CorrectionsVersion() int64 { return tx.count(correctionsCounter) }

// Corrections lists them all, oldest first.
func (tx *Tx) Corrections() []lesson.Correction {
	all := allJSON[lesson.Correction](tx.bucket(correctionsBucket))
	slices.SortFunc(all, func(a, b lesson.Correction) int { return cmp.Compare(a.Order, b.Order) })
	return all
}
