package store

import "time"

// budgetBucket holds the latest day's count of model calls for each purpose.
// It is on disk so that neither a restart nor a second process doubles a cap.
const budgetBucket = "budget"

// Spending is one day's model calls for a purpose.
type Spending struct {
	Day   string `json:"day"`
	Calls int    `json:"calls"`
	// Limit is the cap under which the latest was made, which a flag may have set.
	Limit int `json:"limit,omitempty"`
}

// Spending returns what counts against the cap on day (2006-01-02).
func (tx *Tx) Spending(purpose, day string) Spending {
	spent, _ := getJSON[Spending](tx.bucket(budgetBucket), []byte(purpose))
	// Tomorrow's count holds too, or two processes in different zones would keep resetting
	// each other's. One further ahead was made under a wrong clock.
	date, _ := time.Parse(time.DateOnly, day)
	tomorrow := date.AddDate(0, 0, 1).Format(time.DateOnly)
	if spent.Day != day && spent.Day != tomorrow {
		return Spending{Day: day}
	}
	return spent
}

// SpendCall counts one model call on day, and reports whether that is within limit. A
// call that is not is not counted.
func (tx *Tx) SpendCall(purpose, day string, limit int) bool {
	spent := tx.Spending(purpose, day)
	if spent.Calls >= limit {
		return false
	}
	spent.Calls++
	spent.Limit = limit
	putJSON(tx.bucket(budgetBucket), []byte(purpose), spent)
	return true
}
