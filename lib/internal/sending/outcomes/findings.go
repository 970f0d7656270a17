package outcomes

// falseFindings is the chance, when outcomes are random, of any finding at all in
// one run's reports. The manual promises 1 in 100; the rest is room for approximation.
const falseFindings = 0.005

// fewestPeople must have had the event, and as many not, before anything is
// claimed. With fewer, the normal curve is a poor guide to rare accidents.
const fewestPeople = 10

// A Finding is a difference that chance does not explain.
type Finding struct {
	// About is score, a dimension's id, lift or replay.
	About string `json:"about"`
	// Direction is "more" if the event is more frequent with a higher score or
	// rating, with sending, or among the sends that the replay keeps; or else "less".
	Direction string `json:"direction"`
	Text      string `json:"text"`
}

// A question is a comparison that may become a finding.
type question struct {
	report *Report
	about  string
	// effect returns an interval at z standard errors, in which 0 is no effect.
	effect func(z float64) (low, high float64)
	// text says the finding, given its direction.
	text func(direction string) string
}

// answer shares the allowance for false findings among the questions, as Bonferroni does.
func answer(questions []question) {
	for _, q := range questions {
		low, high := q.effect(zFor(falseFindings / float64(len(questions))))
		if low <= 0 && high >= 0 {
			continue
		}
		direction := "more"
		if high < 0 {
			direction = "less"
		}
		finding := Finding{About: q.about, Direction: direction, Text: q.text(direction)}
		q.report.Findings = append(q.report.Findings, finding)
	}
}

func enoughToAsk(trials []trial) bool {
	with := map[int]bool{}
	without := map[int]bool{}
	for _, t := range trials {
		if t.hit {
			with[t.person] = true
		} else {
			without[t.person] = true
		}
		if min(len(with), len(without)) >= fewestPeople {
			return true
		}
	}
	return false
}
