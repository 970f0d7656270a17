package store

import "time"

const (
	runsBucket = "runs" // its ID → Run
	// conditionBucket holds one value under each of the keys below.
	conditionBucket = "condition"
	stallKey        = "stall"
	clockOffsetKey  = "clock_offset"
)

// A Run is one run of judge-classify, kept until judge-route has seen how it ended.
type Run struct {
	ID    string `json:"id"`
	Owner string `json:"owner"`
	// At is when it began or, once it has, when it ended. It is the machine's own time.
	At time.Time `json:"at"`
	// Endless says that it runs until it is stopped.
	Endless bool `json:"endless,omitempty"`
	Ended   bool `json:"ended,omitempty"`
	Good    bool `json:"good,omitempty"`
}

// Runs lists the runs.
func (tx *Tx) Runs() []Run { return allJSON[Run](tx.bucket(runsBucket)) }

// PutRun saves a run.
func (tx *Tx) PutRun(run Run) { putJSON(tx.bucket(runsBucket), []byte(run.ID), run) }

// DeleteRun forgets a run.
func (tx *Tx) DeleteRun(run Run) { tx.bucket(runsBucket).delete([]byte(run.ID)) }

// A Stall is a time in which judge-route has failed at every run.
type Stall struct {
	Since time.Time `json:"since"`
	Error string    `json:"error"`
}

// Stall returns the stall, if there is one.
func (tx *Tx) Stall() (Stall, bool) {
	return getJSON[Stall](tx.bucket(conditionBucket), []byte(stallKey))
}

// PutStall saves the stall.
func (tx *Tx) PutStall(stall Stall) { putJSON(tx.bucket(conditionBucket), []byte(stallKey), stall) }

// DeleteStall ends the stall.
func (tx *Tx) DeleteStall() { tx.bucket(conditionBucket).delete([]byte(stallKey)) }

// ClockOffset returns what was last added to a clock that was not set.
func (tx *Tx) ClockOffset() time.Duration {
	offset, _ := getJSON[time.Duration](tx.bucket(conditionBucket), []byte(clockOffsetKey))
	return offset
}

// PutClockOffset saves that.
func (tx *Tx) PutClockOffset(offset time.Duration) {
	putJSON(tx.bucket(conditionBucket), []byte(clockOffsetKey), offset)
}
