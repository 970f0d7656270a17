package store

import (
	"iter"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/verdict/people"
)

const (
	mattersBucket    = "matters"     // number → Matter
	matterKeysBucket = "matter_keys" // MatterKey → numbers of matters
	questionsBucket  = "questions"   // time, seq → nothing, for the user's own questions
	unfiledBucket    = "unfiled"     // seq → nothing
)

// A Matter is the messages about one thing. It holds no text: what its asks say is
// read from their records.
type Matter struct {
	// ID is the number of its first item.
	ID    uint64
	Count int
	// Asks are the numbers of its latest items that were listed, oldest first.
	Asks []uint64
	// Replies are the user's latest messages in it.
	Replies []Reply
	// LastAt is the time of its latest message from somebody else, and EndedAt
	// that of the latest one that closed something.
	LastAt, EndedAt time.Time
	Muted           bool
}

// A Reply is a message of the user's own.
type Reply struct {
	At         time.Time
	Parent     people.Key // the message that it answers
	Recipients []people.Key
	// Promise says that it only promises, and Forward that it passes the matter on.
	Promise, Forward bool
}

func (c *codec) matter(m *Matter) {
	m.ID = c.number(m.ID)
	m.Count = int(c.number(uint64(m.Count)))
	c.numbers(&m.Asks)
	codeList(c, &m.Replies, (*codec).reply)
	c.optionalTimes(&m.LastAt, &m.EndedAt)
	c.flags(&m.Muted)
}

func (c *codec) reply(r *Reply) {
	key := func(c *codec, key *people.Key) { *key = people.Key(c.number(uint64(*key))) }
	c.time(&r.At)
	key(c, &r.Parent)
	codeList(c, &r.Recipients, key)
	c.flags(&r.Promise, &r.Forward)
}

// Matter returns the matter with this number. One that is forgotten has only its number.
func (tx *Tx) Matter(id uint64) Matter {
	m := getCoded(tx.bucket(mattersBucket), seqKey(id), (*codec).matter)
	m.ID = id
	return m
}

func (tx *Tx) matters() (all []Matter) {
	b := tx.bucket(mattersBucket)
	for _, value := range b.scan(nil, nil) {
		all = append(all, decodeCoded(b, value, (*codec).matter))
	}
	return all
}

// PutMatter saves a matter.
func (tx *Tx) PutMatter(m *Matter) {
	putCoded(tx.bucket(mattersBucket), seqKey(m.ID), *m, (*codec).matter)
}

// A MatterKey is something that the messages of a matter share, such as a thread's id.
// Only its hash is stored.
type MatterKey string

func (k MatterKey) hash() []byte {
	const hashLen = 10
	return appendHash(nil, string(k), hashLen)
}

// MattersOf returns the numbers of the matters under a key, the latest last.
func (tx *Tx) MattersOf(key MatterKey) []uint64 {
	return getCoded(tx.bucket(matterKeysBucket), key.hash(), (*codec).numbers)
}

// PutMattersOf puts matters under a key.
func (tx *Tx) PutMattersOf(key MatterKey, ids ...uint64) {
	putCoded(tx.bucket(matterKeysBucket), key.hash(), ids, (*codec).numbers)
}

// AddQuestion notes that an item is the user's own, and asks something.
func (tx *Tx) AddQuestion(it *item.Item) {
	tx.bucket(questionsBucket).put(appendSeq(appendTime(nil, it.ReceivedAt), it.Seq), nil)
}

// Questions yields those written since a time, oldest first.
func (tx *Tx) Questions(since time.Time) iter.Seq[item.Item] {
	return tx.indexed(questionsBucket, nil, appendTime(nil, since))
}

// MarkUnfiled notes that an item was stored without being routed, as by an import or
// by the first release, so that no matter or contact knows of it yet.
func (tx *Tx) MarkUnfiled(seq uint64) { tx.appendOnlyBucket(unfiledBucket).put(seqKey(seq), nil) }

// Unfiled yields those items, oldest first.
func (tx *Tx) Unfiled() iter.Seq[item.Item] { return tx.indexed(unfiledBucket, nil, nil) }

// HasUnfiled reports whether there are any.
func (tx *Tx) HasUnfiled() bool {
	for range tx.Unfiled() {
		return true
	}
	return false
}

// MarkFiled undoes MarkUnfiled.
func (tx *Tx) MarkFiled(seq uint64) { tx.bucket(unfiledBucket).delete(seqKey(seq)) }
