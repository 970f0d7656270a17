package store

// budgetBucket holds the latest day's count of model calls for each purpose.
// It is on disk so that neither a restart nor a second process doubles a cap.
const budgetBucket = "budget"

type spending struct {
	Day   string `json:"day"`
	Calls int    `json:"calls"`
}

// SpendCall counts one model call on day (2006-01-02), and reports whether that
// is within limit. A call that is not is not counted.
func (tx *Tx) SpendCall(purpose, day string, limit int) bool {
	budget := tx.bucket(budgetBucket)
	spent, _ := getJSON[spending](budget, []byte(purpose))
	// Only a later day starts afresh: two processes in different zones would
	// otherwise keep resetting each other's count.
	if day > spent.Day {
		spent = spending{Day: day}
	}
	if spent.Calls >= limit {
		return false
	}
	spent.Calls++
	putJSON(budget, []byte(purpose), spent)
	return true
}
