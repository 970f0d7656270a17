package triage

// The categories of the built-in presets.
const (
	Request     = "request"
	Appointment = "event"
	EventChange = "event_change"
	Deadline    = "deadline"
	Alert       = "alert"
	Info        = "info"
	Noise       = "noise"
)

// ScheduleEN returns the default preset, schedule-en.
func ScheduleEN() Preset {
	return schedule("en", []Category{
		{
			Name:        Request,
			Description: "A person asks me to do, decide or answer something, often with no date and no question mark.",
		},
		{Name: Appointment, Description: "A meeting or appointment of mine, confirmed or proposed."},
		{Name: EventChange, Description: "A meeting or appointment of mine was moved or cancelled."},
		{Name: Deadline, Description: "Something of mine is due."},
		{Name: Alert, Description: "An automated notice of something broken or risky that I must handle."},
		{Name: Info, Description: "For my information only: receipts, thanks, answers, things done or past."},
		{Name: Noise, Description: "Promotions, newsletters, social notices and chatter."},
	}, "Decide whether this message needs me to act, not whether it is interesting. "+
		"Judge the sender's new words and any text that they forward; "+
		"quoted history, signatures and footers do not count. "+
		"An advertisement is noise however urgent it sounds. A polite offer to answer questions is not a request. "+
		"A no-reply sender can still report a real problem.")
}

// ScheduleKO returns the preset schedule-ko: the same categories, with
// instructions and notifications in Korean.
func ScheduleKO() Preset {
	return schedule("ko", []Category{
		{Name: Request, Description: "누군가 나에게 일, 결정 또는 답변을 부탁한다. 날짜나 물음표가 없을 때도 많다."},
		{Name: Appointment, Description: "확정되었거나 제안된 나의 회의, 약속 또는 예약."},
		{Name: EventChange, Description: "나의 회의나 약속이 변경되거나 취소되었다."},
		{Name: Deadline, Description: "내가 해야 할 일이나 낼 돈의 기한이 있다."},
		{Name: Alert, Description: "내가 처리해야 할 고장이나 위험을 알리는 자동 알림."},
		{Name: Info, Description: "참고용: 영수증, 감사 인사, 답변, 이미 끝났거나 지난 일."},
		{Name: Noise, Description: "광고, 뉴스레터, 소셜 알림, 잡담."},
	}, "이 메시지가 흥미로운지가 아니라 내가 행동해야 하는지를 판단하라. "+
		"보낸 사람이 새로 쓴 글과 전달한 글만 보고, 인용된 이전 대화와 서명, 꼬리말은 무시하라. "+
		"광고는 아무리 급해 보여도 noise이다. 궁금하면 연락하라는 인사말은 요청이 아니다. "+
		"발신 전용 주소도 실제 문제를 알릴 수 있다. 이유는 한국어로 써라.")
}

func schedule(language string, categories []Category, instructions string) Preset {
	return Preset{
		Name:             "schedule-" + language,
		Language:         language,
		Categories:       categories,
		Action:           []string{Request, Appointment, EventChange, Deadline, Alert},
		NotifyWhenUnsure: []string{Request, Appointment, EventChange, Deadline, Alert},
		AutoRegister:     []string{Appointment},
		Instructions:     instructions,
	}
}
