package store

// Mail has no position that says all that has been seen, so a feed remembers each
// message by name. Its reader numbers the messages that it sends. When the route stage
// commits one, all that were sent before it have been committed too, or dropped by a
// filter between the stages. Either way, no later run needs to read them.

const sentBucket = "sent" // a feed's key → Sent

// A Turn is a message's place among those that one run of a feed's reader has sent.
type Turn struct {
	Run    string `json:"run"`
	Number int    `json:"number"` // from 1
}

// Sent names the messages that a run has sent, and that are not yet known to have passed.
type Sent struct {
	// After is the turn before that of the first name.
	After Turn     `json:"after"`
	Names []string `json:"names"`
}

// Add appends a name, and returns its turn.
func (s *Sent) Add(name string) Turn {
	s.Names = append(s.Names, name)
	return Turn{Run: s.After.Run, Number: s.After.Number + len(s.Names)}
}

// Sent returns what KeepSent last kept.
func (tx *Tx) Sent(feed string) Sent {
	sent, _ := getJSON[Sent](tx.bucket(sentBucket), []byte(feed))
	return sent
}

// KeepSent saves the names for the feed's next reader.
func (tx *Tx) KeepSent(feed string, sent Sent) {
	if len(sent.Names) == 0 {
		tx.bucket(sentBucket).delete([]byte(feed))
		return
	}
	putJSON(tx.bucket(sentBucket), []byte(feed), sent)
}

// Pass makes Done the names that the feed has passed, and returns the rest.
func (tx *Tx) Pass(feed *Feed, sent Sent) Sent {
	if feed.Passed.Run != sent.After.Run {
		return sent
	}
	passed := min(max(feed.Passed.Number-sent.After.Number, 0), len(sent.Names))
	for _, name := range sent.Names[:passed] {
		tx.MarkDone(feed.Key, name)
	}
	sent.After.Number += passed
	sent.Names = sent.Names[passed:]
	return sent
}
