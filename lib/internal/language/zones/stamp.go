package zones

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A stamp is the date and time that a mail program wrote, in any language. Package
// dates reads what people write.
type stamp struct {
	year, day    int
	month        time.Month
	hour, minute int
	hasClock     bool
	// numericDate says that there is one like 3/4/27, even if its order is unknown.
	numericDate bool
}

// isDate reports whether the stamp names a day.
func (s *stamp) isDate() bool { return s.numericDate || (s.day > 0 && (s.month > 0 || s.year > 0)) }

// isExact reports whether it has more than a person would write of an earlier message.
func (s *stamp) isExact() bool { return s.hasClock || s.numericDate || (s.isDate() && s.year > 0) }

// time returns the zero time unless the day is certain.
func (s *stamp) time() time.Time {
	const noon = 12 // which is the right day in most zones
	hour := noon
	if s.hasClock {
		hour = s.hour
	}
	t := time.Date(s.year, s.month, s.day, hour, s.minute, 0, 0, time.UTC)
	if s.year == 0 || t.Month() != s.month || t.Day() != s.day {
		return time.Time{}
	}
	return t
}

// readStamp reads the first date and the first time in a line.
func readStamp(text string) (s stamp) {
	text = text[:min(len(text), longestAttribution)]
	afternoon := false
	morning := false
	for at := 0; at < len(text); {
		if lex.IsDigit(text[at]) {
			at += s.readNumbers(text[at:])
			continue
		}
		word := text[at : at+wordLength(text[at:])]
		rest := text[at:]
		at += len(word)
		switch {
		case lex.HasAnyPrefix(rest, "오후", "下午", "午後"), s.hasClock && isMeridiem(rest, 'p'):
			afternoon = true
		case lex.HasAnyPrefix(rest, "오전", "上午", "午前"), s.hasClock && isMeridiem(rest, 'a'):
			morning = true
		case s.year == 0 && len(word) >= len("jan"):
			// The last month before the year wins, since "mar." is also a weekday.
			var space [longestWhole]byte
			if month, found := words().months[string(fold(space[:0], word))]; found {
				s.month = month
			}
		}
	}
	if afternoon || morning {
		s.hour %= 12
	}
	if afternoon {
		s.hour += 12
	}
	return s
}

// hasClockColon is a quick test for a time such as 9:30 near the start of text.
func hasClockColon(text string) bool {
	text = text[:min(len(text), longestAttribution)]
	for at := 1; ; at++ {
		colon := strings.IndexByte(text[min(at, len(text)):], ':')
		if colon < 0 {
			return false
		}
		at += colon
		if lex.IsDigit(text[at-1]) && countDigits(text[at+1:]) > 0 {
			return true
		}
	}
}

func isMeridiem(text string, letter byte) bool {
	const lowerCase = 0x20
	if text[0]|lowerCase != letter {
		return false
	}
	rest := strings.TrimLeft(text[1:], ". ")
	return rest != "" && rest[0]|lowerCase == 'm' && (len(rest) == 1 || !lex.IsLetter(rest[1]))
}

// readNumbers reads up to three numbers that one mark joins, and returns their length.
func (s *stamp) readNumbers(text string) (length int) {
	var numbers [3]int
	var widths [3]int
	var mark byte
	count := 0
	for {
		widths[count] = countDigits(text[length:])
		numbers[count], _ = strconv.Atoi(text[length : length+widths[count]]) // too large is as good as any
		length += widths[count]
		count++
		rest := text[length:]
		if count == len(numbers) || rest == "" || strings.IndexByte(":./-", rest[0]) < 0 || (count > 1 && rest[0] != mark) {
			break
		}
		gap := 1
		if rest[0] == '.' && isYear(numbers[0]) && strings.HasPrefix(rest, ". ") {
			gap = 2 // "2027. 1. 4."
		}
		if countDigits(rest[gap:]) == 0 {
			break
		}
		mark = rest[0]
		length += gap
	}

	isClock := count >= 2 && widths[0] <= 2 && widths[1] == 2 && numbers[0] < 24 && numbers[1] < 60
	switch {
	case isClock && (mark == ':' || (mark == '.' && count == 2 && s.year > 0)):
		if !s.hasClock {
			s.hasClock = true
			s.hour = numbers[0]
			s.minute = numbers[1]
		}
	case count == 3 && mark != ':':
		s.readNumericDate(numbers, widths, mark)
	case count == 1:
		s.readLoneNumber(numbers[0], text[length:])
	}
	return length
}

func (s *stamp) readNumericDate(n, widths [3]int, mark byte) {
	const (
		months  = 12
		days    = 31
		century = 2000
	)
	inRange := func(a, b int) bool { return min(a, b) >= 1 && min(a, b) <= months && max(a, b) <= days }
	switch {
	case s.numericDate:
	case isYear(n[0]) && inRange(n[1], n[2]):
		s.numericDate = true
		s.setDay(n[0], n[1], n[2])
	case inRange(n[0], n[1]) && (isYear(n[2]) || widths[2] == 2):
		s.numericDate = true
		year := n[2]
		if widths[2] == 2 {
			year += century
		}
		// Only with slashes do some countries put the month first.
		if mark != '/' || n[0] > months || n[0] == n[1] {
			s.setDay(year, n[1], n[0])
		} else if n[1] > months {
			s.setDay(year, n[0], n[1])
		}
	}
}

func (s *stamp) setDay(year, month, day int) {
	s.year = year
	s.month = time.Month(month)
	s.day = day
}

func (s *stamp) readLoneNumber(n int, rest string) {
	const days = 31
	unit, _ := utf8.DecodeRuneInString(rest)
	switch {
	case s.numericDate:
	case isYear(n) && s.year == 0:
		s.year = n
	case unit == '月' || unit == '월':
		s.month = time.Month(n)
	case n <= days && s.day == 0:
		s.day = n
	}
}

func isYear(n int) bool { return 1970 <= n && n < 2100 }

func countDigits(text string) (n int) {
	for n < len(text) && lex.IsDigit(text[n]) {
		n++
	}
	return n
}
