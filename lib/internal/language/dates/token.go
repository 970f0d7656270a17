package dates

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A token is a word, a number or a mark.
type token struct {
	entry
	text       string // in lower case
	start, end int    // in the sentence
	glued      bool   // no space comes before it
}

// is reports whether the token is one of the space-separated words.
func (t *token) is(words string) bool { return lex.Among(t.text, words) }

// within reports whether the token has this kind and a value from lo to hi.
func (t *token) within(k kind, lo, hi int) bool { return t.kind == k && lo <= t.n && t.n <= hi }

// small reports whether the token is one or two digits, from lo to hi.
func (t *token) small(lo, hi int) bool { return len(t.text) <= 2 && t.within(numeral, lo, hi) }

func (t *token) isYear() bool { return len(t.text) == 4 && t.within(numeral, earliestYear, latestYear) }

func (t *token) isNumber() bool { return t.kind == numeral || t.kind == spelled }

// isKorean goes by the first byte, which is from 0xEA to 0xED in a Hangul syllable.
func (t *token) isKorean() bool {
	return t.text != "" && 0xEA <= t.text[0] && t.text[0] <= 0xED && t.kind != mark
}

// plain replaces the typographic and full-width forms that the grammar reads,
// drops invisible characters, and makes each run of spaces one.
func plain(s string) string {
	if isTidy(s) {
		return s
	}
	spaced := false
	return strings.Map(func(r rune) rune {
		repeated := spaced
		spaced = r == ' ' || r == '\t' || (r >= utf8.RuneSelf && unicode.IsSpace(r))
		switch {
		case spaced && repeated:
			return -1
		case spaced:
			return ' '
		case r < utf8.RuneSelf:
			return r
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case '‐' <= r && r <= '―', r == '−':
			return '-'
		case r == '∼', r == '〜':
			return '~'
		case r == '’', r == '‘':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, s)
}

// tokenize appends the tokens of a plain sentence, in lower case, to list.
func tokenize(list []token, s string) []token {
	words := lexicon()
	glued := false
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i++
			glued = false
			continue
		}
		e, size := scan(words, s[i:])
		list = append(list, token{})
		t := &list[len(list)-1]
		t.entry = e
		t.text = s[i : i+size]
		t.start = i
		t.end = i + size
		t.glued = glued
		switch {
		case e.kind == spelled, e.kind == ordinal:
			list = joinTens(list)
		case e.kind == numeral && !lex.IsDigit(s[i]):
			t.text = "#" // 십오 passes for a number of two digits
		}
		i += size
		glued = i == len(s) || s[i] != ' '
		i += score(!glued, 1)
	}
	return list
}

// scan reads the token that s starts with.
func scan(words *vocabulary, s string) (e entry, size int) {
	size = letters(s)
	switch {
	case size == 0 && lex.IsDigit(s[0]):
		return scanNumber(s)
	case size == 0:
		r, width := utf8.DecodeRuneInString(s)
		if lex.IsHangul(r) {
			return scanKorean(words, s)
		}
		if !unicode.IsLetter(r) {
			return entry{kind: mark}, width
		}
	case size < len(s) && s[size] != ' ' && lex.HasAnyPrefix(s, "http://", "https://", "www."):
		return entry{kind: word}, runLength(s, func(r rune) bool { return r > ' ' })
	}
	if size < len(s) && s[size] >= utf8.RuneSelf {
		size += runLength(s[size:], func(r rune) bool { return unicode.IsLetter(r) && !lex.IsHangul(r) })
	}
	e = words.lookUp(s[:size])
	e.kind = max(e.kind, word)
	return e, size
}

func runLength(s string, belongs func(rune) bool) int {
	for i, r := range s {
		if !belongs(r) {
			return i
		}
	}
	return len(s)
}

func scanNumber(s string) (e entry, size int) {
	e.kind = numeral
	for ; size < len(s) && lex.IsDigit(s[size]); size++ {
		e.n = min(e.n*10+int(s[size]-'0'), 1e8)
	}
	if rest := s[size:]; letters(rest) == 2 && isOrdinalSuffix(rest[:2]) {
		e.kind = ordinal
		size += 2
	}
	return e, size
}

// scanKorean takes the longest known word, since Korean joins particles and
// counters to it, or else all that is left of the run.
func scanKorean(words *vocabulary, s string) (e entry, size int) {
	const syllable = len("가")
	if n, size := sinoNumber(s); size > 0 {
		return entry{kind: numeral, n: n}, size
	}
	for size := runLength(s[:min(len(s), longestKorean)], lex.IsHangul); size > 0; size -= syllable {
		if e := words.lookUp(s[:size]); e.kind != none {
			return e, size
		}
	}
	return entry{kind: word}, runLength(s, lex.IsHangul)
}

// sinoNumber reads a number from 십 to 오십구 that is followed by 일, 월 or 분.
// Smaller ones are too often other words.
func sinoNumber(s string) (n, size int) {
	const digits, syllable = "일이삼사오육칠팔구", len("십")
	digit := func(s string) int {
		if i := strings.Index(digits, s[:min(len(s), syllable)]); len(s) >= syllable && i >= 0 && i%syllable == 0 {
			return i/syllable + 1
		}
		return 0
	}
	n = digit(s)
	if n > 0 {
		size = syllable
	}
	if !strings.HasPrefix(s[size:], "십") {
		return 0, 0
	}
	n = max(n, 1) * 10
	size += syllable
	if ones := digit(s[size:]); ones > 0 && lex.HasAnyPrefix(s[size+syllable:], "일", "월", "분") {
		return n + ones, size + syllable
	}
	if lex.HasAnyPrefix(s[size:], "일", "월", "분") {
		return n, size
	}
	return 0, 0
}

// joinTens makes one token of a "twenty-first" at the end of list.
func joinTens(list []token) []token {
	t := list[len(list)-1]
	tens := len(list) - 2
	if tens > 0 && list[tens].text == "-" {
		tens--
	}
	isOnes := t.n <= 9 && lex.IsLetter(t.text[0])
	followsTens := tens >= 0 && list[tens].within(spelled, 20, 50) && list[tens].n%10 == 0
	if !isOnes || !followsTens {
		return list
	}
	t.n += list[tens].n
	t.start = list[tens].start
	t.glued = list[tens].glued
	return append(list[:tens], t)
}

// A kind is the part that a token can play.
type kind uint8

const (
	none        kind = iota // past either end of the sentence
	word                    // any other word
	mark                    // punctuation or a symbol
	numeral                 // digits
	spelled                 // "seven", "일곱"
	ordinal                 // "3rd", "third", "셋째"
	monthName               // n is 1 to 12
	weekdayName             // n is 1 for Monday to 7
	dayName                 // "tomorrow"; n is days from today
	dayPart                 // "evening"; n is a period
	unit                    // "weeks"; n is a span
	pointer                 // "next", "지난"; n is from -1 to 3
	opener                  // another word that can start a day or a time
	suffix                  // a Korean particle or counter
)

// A span is a unit of time.
const (
	minutes = iota
	hours
	days
	weeks
	fortnights
	months
	years
)

type entry struct {
	n    int
	kind kind
	// common marks a name that is an everyday word too.
	common bool
}

// The years that four digits may name; any other such number is no year.
const (
	earliestYear = 1900
	latestYear   = 2199
)

// longestKorean is the most bytes that a Korean entry has.
const longestKorean = len("내일모레")

// A vocabulary is a map that turns most unknown words away before hashing them.
type vocabulary struct {
	entries map[string]entry
	// lengths has a bit for each length of word, by its first and last bytes.
	lengths [32][32]uint16
}

func (v *vocabulary) add(word string, e entry) {
	v.entries[word] = e
	v.lengths[word[0]%32][word[len(word)-1]%32] |= 1 << (len(word) % 16)
}

func (v *vocabulary) lookUp(word string) entry {
	if word == "" || v.lengths[word[0]%32][word[len(word)-1]%32]>>(len(word)%16)&1 == 0 {
		return entry{}
	}
	return v.entries[word]
}

var lexicon = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{entries: make(map[string]entry, 400)}
	// Commas part the values, which count up from first; spaces part synonyms.
	add := func(k kind, first int, list string) {
		for i, synonyms := range strings.Split(list, ",") {
			for name := range strings.FieldsSeq(synonyms) {
				name, common := strings.CutSuffix(name, "*")
				v.add(name, entry{kind: k, n: first + i, common: common})
			}
		}
	}
	add(monthName, 1, "january jan*, february feb, march* mar*, april apr, may*, june jun*, july jul, august aug,"+
		"september sep sept, october oct, november nov, december dec")
	add(weekdayName, 1, "monday mondays mon*, tuesday tuesdays tue tues, wednesday wednesdays wed* weds,"+
		"thursday thursdays thu thur thurs, friday fridays fri, saturday saturdays sat*, sunday sundays sun*")
	add(weekdayName, 1, "월요일 월욜, 화요일 화욜, 수요일 수욜, 목요일 목욜, 금요일 금욜, 토요일 토욜, 일요일 일욜")
	add(dayName, -2, "그제 그저께, yesterday 어제 어젯, today tonight tonite eod 오늘 금일 이따 이따가,"+
		"tomorrow tmrw tmr tmw tomoz tomorow 내일 낼* 명일, 모레 내일모레 낼모레 내일모래 낼모래, 글피")
	add(dayPart, int(morning), "morning 오전 아침 새벽, lunchtime 점심 낮, afternoon 오후, evening 저녁, night 밤")
	add(unit, minutes, "minute minutes min mins 분, hour hours hr hrs 시간, day days 일, week weeks 주 주일,"+
		"fortnight fortnights, month months 달 개월, year years 년")
	add(pointer, -1, "last 지난 저번, this coming upcoming 이번 오는 다가오는 돌아오는, next following 다음 담, 다다음 다담, 다다다음 다다담")
	add(spelled, 1, "one 한, two 두, three 세, four 네, five 다섯, six 여섯, seven 일곱, eight 여덟, nine 아홉, ten 열,"+
		"eleven 열한, twelve 열두, thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty")
	add(ordinal, 1, "first 첫 첫째, second 둘째, third 셋째, fourth 넷째, fifth 다섯째, sixth, seventh, eighth, ninth, tenth,"+
		"eleventh, twelfth, thirteenth, fourteenth, fifteenth, sixteenth,"+
		"seventeenth, eighteenth, nineteenth, twentieth")
	add(spelled, 30, "thirty")
	add(spelled, 40, "forty")
	add(spelled, 50, "fifty")
	add(ordinal, 30, "thirtieth")
	add(opener, 0, "new christmas xmas a an half quarter noon midday midnight 정오 자정 차주 차차주 금주 내주 "+
		"내달 익월 이달 내년 올해 작년 하루 이틀 사흘 나흘 열흘 일주일 보름")
	add(suffix, 0, "시 월 반 전 후 뒤 에 의 은 는 이 가 도 로 으로 날 부터 에서 까지 쯤 경 께 나 이나 간 동안 이내 내 째 차 치 마다 번째 정각 요 입 "+
		"정도 이상 이후 이전 기준 한국 서울 현지 미국 동부 서부 일본 영국 중국 뉴욕 런던 도쿄 시각")
	// These start like a date and are none.
	add(word, 0, "오늘의 오늘날 내일배움 시작 시즌 시험 시리즈 시스템 반드시 반갑 반가 반영 전화 전체 전원 전달 일정 일반 일대일 분기 분들 주차 주년 주문")
	return v
})
