package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/routing/item"
)

// A Rebuild makes an item again from the JSON of its record. mayWait is false if the item
// is known not to have been pending.
type Rebuild func(record []byte, mayWait bool) (item.Item, bool)

// mend makes a sound file of the entries that were copied.
func (sv *salvage) mend(rebuild Rebuild) {
	counted := sv.resetCounters()
	sv.indexItems()
	sv.rebuildItems(rebuild)
	sv.dropDangling()
	sv.tx.indexSends()
	for _, c := range sv.tx.Corrections() {
		sv.tx.raise(correctionsCounter, c.Order)
	}
	sv.reportMissing(counted)

	// It is the same state as before, and later than any backup of that.
	note := sv.tx.store.note
	id := cmp.Or(sv.from.id, note.FileID, randomName())
	sv.tx.bucket(metaBucket).put([]byte(idKey), []byte(id))
	sv.tx.raise(commitsCounter, int64(max(sv.lastCommit, note.Commits)))
	sv.tx.setFormat(Format)
	if !sv.from.sealed {
		toFormat2(sv.tx)
	}
}

// resetCounters zeroes those that indexing counts again, and returns how many items the file had.
func (sv *salvage) resetCounters() (items int) {
	for _, status := range item.Statuses() {
		items += sv.tx.Count(status)
		sv.tx.add(string(status), -sv.tx.count(string(status)))
	}
	sv.tx.add(recentCounter, -sv.tx.count(recentCounter))
	sv.flush()
	return items
}

func (sv *salvage) indexItems() {
	textless := 0
	var after uint64
	for sv.err == nil {
		page := sv.tx.Page(sv.tx.Items(after))
		if len(page) == 0 {
			break
		}
		for i := range page {
			it := &page[i]
			hasText := sv.tx.recordSize(it.Seq) > 0
			if it.Pruned && hasText {
				sv.tx.bucket(recordsBucket).delete(seqKey(it.Seq))
			}
			if !it.Pruned && !hasText {
				textless++
			}
			if sv.doubted[it.Seq] {
				it.DoubtDeliveries()
			}
			sv.index(it)
			after = it.Seq
		}
		sv.flush()
	}
	if textless > 0 {
		sv.losef("%d items have lost their text, and keep their id and status", textless)
	}
	if len(sv.doubted) > 0 {
		sv.losef("%d items come from copies that may be out of date; what they still owe is sent as a possible repeat",
			len(sv.doubted))
	}
}

func (sv *salvage) index(it *item.Item) {
	sv.Items++
	sv.tx.raise(lastSeqCounter, int64(it.Seq))
	sv.tx.indexIdentity(it)
	sv.tx.write(&item.Item{}, it, encodeItem(it))
}

// rebuildItems makes an item for each record that has lost its own.
func (sv *salvage) rebuildItems(rebuild Rebuild) {
	var orphans []uint64
	for key := range sv.tx.bucket(recordsBucket).scan(nil, nil) {
		if !sv.tx.hasItem(seqOf(key)) {
			orphans = append(orphans, seqOf(key))
		}
	}
	matterOf := map[uint64]uint64{}
	for _, m := range sv.tx.matters() {
		for _, seq := range m.Asks {
			matterOf[seq] = m.ID
		}
	}
	listIsWhole := len(sv.gaps[pendingBucket]) == 0 && len(sv.gaps[pendingBucketOfFormat1]) == 0
	made := 0
	for page := range slices.Chunk(orphans, PageItems) {
		for _, seq := range page {
			it, ok := rebuild(sv.tx.RecordJSON(seq), sv.listed[seq] || !listIsWhole)
			if !ok {
				sv.tx.bucket(recordsBucket).delete(seqKey(seq))
				continue
			}
			it.Seq = seq
			it.Matter = matterOf[seq]
			sv.index(&it)
			made++
		}
		sv.flush()
	}
	if made > 0 {
		sv.losef("%d items have lost their status and receipts; those that may wait for you are listed for review, "+
			"and none is sent again", made)
	}
}

func (tx *Tx) hasItem(seq uint64) bool { return tx.bucket(itemsBucket).get(seqKey(seq)) != nil }

// dropDangling removes what names an item that is lost.
func (sv *salvage) dropDangling() {
	tx := sv.tx
	isLost := func(seq uint64) bool { return !tx.hasItem(seq) }
	for _, index := range [...]string{questionsBucket, unfiledBucket, departedBucket} {
		tx.bucket(index).deleteWhere(func(key, _ []byte) bool { return isLost(seqOf(key)) })
	}
	tx.bucket(turnsBucket).dropNumbers(isLost)
	for _, m := range tx.matters() {
		m.Asks = slices.DeleteFunc(m.Asks, isLost)
		tx.PutMatter(&m)
	}

	feeds := map[string]bool{}
	tx.bucket(locationsBucket).deleteWhere(func(key, _ []byte) bool {
		feed, _, _ := bytes.Cut(key, feedPrefix(""))
		feeds[string(feed)] = true
		it, _ := tx.Item(seqOf(key))
		return !it.Open()
	})
	for feed := range feeds {
		for _, c := range tx.CopiesIn(feed) {
			tx.AddCopy(c) // which indexes it by item too
		}
	}
}

// reportMissing tells of the items of which nothing is left. One with no record had been
// pruned, so it was finished. But if records are lost too, it may never have been notified,
// and its input is read again.
func (sv *salvage) reportMissing(counted int) {
	missing := counted - sv.Items
	countIsSure := len(sv.gaps[countsBucket]) == 0
	lacksItems := len(sv.gaps[itemsBucket]) > 0
	switch {
	case missing > 0 && countIsSure:
		sv.losef("%d items are missing", missing)
	case lacksItems && !countIsSure:
		sv.losef("items: some may be missing")
	default:
		return
	}
	if lacksItems && len(sv.gaps[recordsBucket]) == 0 {
		return
	}
	for _, feed := range sv.tx.Feeds() {
		feed.Committed.Offset = 0
		if len(feed.Files) > 0 {
			feed.Committed.Mark = "" // a log's describes the offset, and a mailbox's only the numbering
		}
		sv.tx.PutFeed(feed)
	}
	sv.tx.bucket(doneBucket).drop()
	sv.tx.bucket(sentBucket).drop()
	sv.losef("resumed inputs will be read again, and any missing message that they still have is routed as new")
}
