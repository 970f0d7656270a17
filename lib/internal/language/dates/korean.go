package dates

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

// koreanDate reads "2027년 1월 14일", "다음 달 5일" or "14일".
func (p *parser) koreanDate(s *spec) bool {
	if s.dom != 0 || !p.korean {
		return false
	}
	before := p.peek(-1)
	month := p.try(func() bool { return p.koreanMonth(s) })
	p.eat("의 -")
	t := p.next()
	if !t.small(1, 31) {
		return false
	}
	markedAsDay := p.eat("일") || (month && p.peek(0).is("일정 ("))
	if !markedAsDay {
		return false
	}
	s.dom = t.n
	if month {
		return s.exists()
	}
	// Alone, 3일 is as often "three days".
	s.year = 0
	after := p.peek(0)
	spanFollows := after.is("간 동안 이내 내 째 차 치 후 뒤 전 정도 이상 만에 만 분 마다 연속 무료") || strings.HasPrefix(after.text, "남")
	startsWord := after.glued && after.kind == word && !strings.HasPrefix(after.text, "이")
	counts := spanFollows || startsWord || before.is("박 최대 최소 약 총 영업일")
	s.needsTime = !after.is("에 까지 부터 ( 로 은 날 입 이 이나") && after.kind != weekdayName && s.weekday == 0
	return !counts
}

// koreanMonth reads "3월", "내년 3월" or "다음 달".
func (p *parser) koreanMonth(s *spec) bool {
	if p.try(func() bool { return p.peek(0).isKorean() && p.pointedMonth(s) }) {
		return true
	}
	year, _, _ := p.today.parts()
	switch t := p.peek(0); {
	case t.isYear() && p.peek(1).is("년"):
		year = t.n
		p.pos += 2
	case t.small(20, 99) && p.peek(1).is("년"):
		year = 2000 + t.n
		p.pos += 2
	case p.eat("내년"):
		year++
	case p.eat("작년"):
		year--
	case !p.eat("올해"):
		year = 0
	}
	t := p.next()
	if !t.small(1, 12) || !p.eat("월") {
		return false
	}
	s.year = year
	s.month = t.n
	return true
}

// shortKoreanWeekday returns the weekday that the syllable t, just consumed,
// stands for in "14일(목)" or "다음 주 화", or zero.
func (p *parser) shortKoreanWeekday(t *token, s *spec) int {
	const syllables = "월화수목금토일"
	i := strings.Index(syllables, t.text)
	if !t.isKorean() || len(t.text) != len("월") || i < 0 {
		return 0
	}
	bracketed := p.peek(-2).is("(") && p.peek(0).is(") ,")
	dayKnown := s.dom != 0 || s.byWeek
	ordinaryWord := p.peek(0).glued || (t.is("일") && p.peek(0).kind == word)
	if !bracketed && (ordinaryWord || !dayKnown) {
		return 0
	}
	return i/len("월") + 1
}

// koreanTime reads "오후 3시", "저녁 7시 반", "3시 10분 전" or "오전 10:30".
func (p *parser) koreanTime(t *timeOfDay) bool {
	part := unstated
	for start := p.pos; p.peek(0).kind == dayPart && p.peek(0).isKorean() && p.pos < start+3; { // "오후 저녁"
		part = period(p.next().n)
		p.eat("에 은 는")
	}
	switch hour := p.peek(0); {
	case p.eat("정오"):
		*t = timeOfDay{hour: 12, period: afternoon}
		return true
	case p.eat("자정"):
		*t = timeOfDay{hour: 24, period: fullDay}
		return true
	case part != unstated && p.try(func() bool { return p.digitalTime(t, true) }):
		t.period = part
		return true
	case (hour.small(0, 24) || hour.within(spelled, 1, 12)) && p.peek(1).is("시"):
		p.pos += 2
		if after := p.peek(0); hour.kind == spelled && after.glued && after.kind == word &&
			!lex.HasAnyPrefix(after.text, "예", "야", "라", "니") {
			return false // 한시적, 네 시선
		}
		*t = hourOf(hour)
		p.koreanMinutes(t)
	case part != unstated && hour.small(1, 12) && p.peek(1).is("~ -"):
		*t = hourOf(p.next())
	default:
		return false
	}
	if part != unstated {
		t.period = part
	}
	return true
}

func (p *parser) koreanMinutes(t *timeOfDay) {
	switch minute := p.peek(0); {
	case p.eat("반"):
		t.minute = 30
	case minute.small(0, 59) && p.peek(1).is("분"):
		p.pos += 2
		t.minute = minute.n
		if p.eat("전") {
			t.minute = -minute.n
		}
	case minute.small(10, 59) && (p.peek(1).kind == none || !p.peek(1).glued || p.peek(1).is("에 까지 쯤")):
		t.minute = p.next().n
	}
	p.eat("정각")
}
