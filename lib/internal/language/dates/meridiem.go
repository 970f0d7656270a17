package dates

import "strings"

// minutes returns the minute of the day, and whether it is certain. The period
// must be stated. Midnight is 24:00, and never certain: people differ over
// which day it belongs to.
func (t timeOfDay) minutes() (minute int, sure bool) {
	hour := t.hour
	sure = true
	switch {
	case t.period == fullDay, hour > 12, hour == 0:
		contradictory := t.period == morning && hour >= 12
		midnight := hour == 0 && t.minute == 0
		sure = !contradictory && !midnight
	case t.period == morning:
		sure = hour != 12 || t.minute > 0
		hour %= 12
	case t.period == midday && hour >= 10:
		sure = true // "lunchtime at 11" needs no twelve hours added
	case t.period >= evening && (hour == 12 || hour < 4):
		hour = hour%12 + 24
		sure = false
	default:
		hour = hour%12 + 12
	}
	minute = max(hour*60+t.minute, 0)
	return minute, sure && minute < minutesPerDay
}

// covers reports whether an hour of the 12-hour clock can fall in the period.
func (p period) covers(hour int) bool {
	switch p {
	case morning, evening, night:
		return 5 <= hour && hour < 12
	case afternoon:
		return hour%12 <= 6
	}
	return false
}

// Words that tell the half of the day.
var (
	morningWords = phrases{list: "breakfast|brunch|sunrise|in the morning|morning run|standup|stand-up|" +
		"school run|dawn|early start|bright and early|before work|before school|before open*|before the open|" +
		"새벽|조식|조찬|아침|출근|등교|조회"}
	eveningWords = phrases{list: "dinner|supper|drinks|drink|pint|pub|bar|beer|beers|party|concert|gig|movie|" +
		"film|cinema|show|night|tonight|in the evening|after work|table|restaurant|bowling|karaoke|quiz|" +
		"housewarming|wine|cocktails|poker|pizza|curry|" +
		"저녁|회식|술|한잔|한 잔|퇴근|집들이|송별회|횟집|레스토랑|소개팅|뒤풀이|송년회|신년회|치맥|공연|콘서트|" +
		"영화|생파|호프|고깃집|포차"}
	mealWords   = phrases{list: "lunch|dinner|supper"}
	officeWords = phrases{list: "meeting|appointment|appt|interview|review|dentist|dental|doctor|dr|clinic|" +
		"check-up|checkup|office|exam|lecture|class|hearing|court|inspection|workshop|training|sync|1:1|kickoff|" +
		"coffee*|drop-off|drop off|engineer|technician|visit|surgery|assessor|assessment|surveyor|plumber|" +
		"electrician|delivery|scan|bloods|blood test|physio|vet|seminar|conference|" +
		"회의|미팅|면접|진료|검진|병원|치과|상담|수업|시험|교육|방문|면담|출석|내원|외래|채혈|수술|세미나"}
	anyHourWords = phrases{list: "flight|flights|train|bus|ferry|taxi|cab|airport|depart*|lands|landing|shift|" +
		"boarding|maintenance|fishing|tee|golf|hike|call time|ktx|" +
		"비행기|항공|공항|기차|열차|버스|출발|근무|낚시|티오프|라운딩|등산|산행"}
)

// A setting is what the words around a time say about its hour.
type setting struct{ morning, evening, office, anyHour bool }

func settingOf(text string) setting {
	text = strings.ToLower(text)
	return setting{
		morning: morningWords.in(text),
		evening: eveningWords.in(text),
		office:  officeWords.in(text),
		anyHour: anyHourWords.in(text),
	}
}

// guess chooses a period for a time that states none. near is the setting of
// its sentence, and wide that of the message.
//
// People meet in waking hours, so 12 to 5 are taken for the afternoon and 10 and
// 11 for the morning. From 6 to 9 both halves are in use, and the guess is sure
// only with a hint: a setting, or minutes as exact as a working day's. Travel
// and shifts happen at any hour, and take the certainty away.
func (t timeOfDay) guess(near, wide setting) (p period, sure bool) {
	s := near
	if s == (setting{}) {
		s = wide
	}
	switch h := t.hour; {
	case h == 12:
		return afternoon, true
	case s.morning && h >= 5:
		return morning, !s.evening && h > 5
	case h <= 5:
		mayBeNight := s.anyHour && !s.evening
		mayBeDawn := s.morning && h >= 3
		return afternoon, !mayBeNight && !mayBeDawn
	case s.evening && h <= 9:
		clearlySocial := near.evening && !s.office
		return evening, !s.anyHour && (h <= 7 || clearlySocial)
	case h == 6:
		return evening, !s.anyHour && s.office
	case h == 7:
		return evening, false
	case h == 8:
		return morning, (s.office || t.minute%30 != 0) && !s.anyHour
	case h == 9:
		return morning, (s.office || t.digital || t.minute != 0) && !s.anyHour
	}
	return morning, !near.evening && (t.digital || !s.evening)
}

// span returns the minutes of the day at which c starts and ends; end is zero
// when the text gives none. guess supplies a period where the text does not.
func (c clock) span(guess func(timeOfDay) (period, bool)) (start, end int, sure bool) {
	from := c.from
	periodSure := true
	if from.period == unstated {
		from.period, periodSure = c.startPeriod(guess)
	}
	start, sure = from.minutes()
	if c.length > 0 {
		end = start + c.length
	}
	if c.ranged {
		step := minutesPerDay
		end, _ = c.to.minutes()
		if c.to.period == unstated {
			end = c.to.hour%12*60 + c.to.minute
			step = minutesPerDay / 2
		}
		for end <= start {
			end += step
		}
		const longestBareRange = 10 * 60 // minutes; 3-1 is a score
		sure = sure && (c.to.period != unstated || c.from.digital || end-start < longestBareRange)
	}
	return start, end, sure && periodSure && !c.vague
}

// startPeriod chooses a period for a start that states none.
func (c clock) startPeriod(guess func(timeOfDay) (period, bool)) (p period, sure bool) {
	from := c.from
	if c.ranged && c.to.period != unstated {
		// "11-1pm": the latest start that is before the end.
		from.period = afternoon
		first, _ := from.minutes()
		last, _ := c.to.minutes()
		if first >= last && from.hour != 12 {
			return morning, true
		}
		return afternoon, true
	}
	crossesNoon := c.ranged && from.hour >= 7 && from.hour < 12 && c.to.hour < from.hour && c.to.hour > 2
	if crossesNoon {
		return morning, true // "9 to 5"
	}
	return guess(from)
}
