package dates

import "strings"

// minutes returns the minute of the day, and whether it is certain. The period
// must be stated. Midnight is 24:00, and never certain: people differ over
// which day it belongs to.
func (t timeOfDay) minutes() (minute int, sure bool) {
	hour, sure := t.hour, true
	switch {
	case t.period == fullDay, hour > 12, hour == 0:
		sure = (t.period != morning || hour < 12) && (hour != 0 || t.minute != 0)
	case t.period == morning:
		hour, sure = hour%12, hour != 12 || t.minute > 0
	case t.period == midday && hour >= 10:
	case t.period >= evening && (hour == 12 || hour < 4):
		hour, sure = hour%12+24, false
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
	morningWords = phrases{list: "breakfast|brunch|sunrise|in the morning|morning run|standup|stand-up|school run|dawn|" +
		"early start|bright and early|before work|before school|before open*|before the open|" +
		"새벽|조식|조찬|아침|출근|등교|조회"}
	eveningWords = phrases{list: "dinner|supper|drinks|drink|pint|pub|bar|beer|beers|party|concert|gig|movie|film|cinema|show|" +
		"night|tonight|in the evening|after work|table|restaurant|bowling|karaoke|quiz|housewarming|wine|cocktails|poker|pizza|" +
		"curry|" +
		"저녁|회식|술|한잔|한 잔|퇴근|집들이|송별회|횟집|레스토랑|소개팅|뒤풀이|송년회|신년회|치맥|공연|콘서트|영화|생파|호프|" +
		"고깃집|포차"}
	mealWords   = phrases{list: "lunch|dinner|supper"}
	officeWords = phrases{list: "meeting|appointment|appt|interview|review|dentist|dental|doctor|dr|clinic|check-up|checkup|" +
		"office|exam|lecture|class|hearing|court|inspection|workshop|training|sync|1:1|kickoff|coffee*|drop-off|drop off|" +
		"engineer|technician|visit|surgery|assessor|assessment|surveyor|plumber|electrician|delivery|scan|bloods|blood test|" +
		"physio|vet|seminar|conference|" +
		"회의|미팅|면접|진료|검진|병원|치과|상담|수업|시험|교육|방문|면담|출석|내원|외래|채혈|수술|세미나"}
	anyHourWords = phrases{list: "flight|flights|train|bus|ferry|taxi|cab|airport|depart*|lands|landing|shift|boarding|" +
		"maintenance|fishing|tee|golf|hike|call time|ktx|" +
		"비행기|항공|공항|기차|열차|버스|출발|근무|낚시|티오프|라운딩|등산|산행"}
)

// A setting is what the words around a time say about its hour.
type setting struct{ morning, evening, office, anyHour bool }

func settingOf(text string) setting {
	text = strings.ToLower(text)
	return setting{morningWords.in(text), eveningWords.in(text), officeWords.in(text), anyHourWords.in(text)}
}

// guess chooses a period for a time that states none. near is the setting of
// its sentence, and wide that of the message.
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
		return afternoon, (!s.anyHour || s.evening) && (!s.morning || h < 3)
	case s.evening && h <= 9:
		return evening, !s.anyHour && (h <= 7 || near.evening && !s.office)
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
	from, guessed := c.from, true
	switch {
	case from.period != unstated:
	case c.ranged && c.to.period != unstated:
		// "11-1pm": the latest start that is before the end.
		last, _ := c.to.minutes()
		from.period = afternoon
		if first, _ := from.minutes(); first >= last && from.hour != 12 {
			from.period = morning
		}
	case c.ranged && from.hour >= 7 && from.hour < 12 && c.to.hour < from.hour && c.to.hour > 2:
		from.period = morning // "9 to 5"
	default:
		from.period, guessed = guess(from)
	}
	start, sure = from.minutes()
	if c.length > 0 {
		end = start + c.length
	}
	if c.ranged {
		step := minutesPerDay
		if end, _ = c.to.minutes(); c.to.period == unstated {
			end, step = c.to.hour%12*60+c.to.minute, minutesPerDay/2
		}
		for end <= start {
			end += step
		}
		sure = sure && (c.to.period != unstated || c.from.digital || end-start < 10*60) // 3-1 is a score
	}
	return start, end, sure && guessed && !c.vague
}
