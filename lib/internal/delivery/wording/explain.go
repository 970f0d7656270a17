package wording

import (
	"fmt"

	"github.com/judge/judge/lib/triage"
)

// Explain says in sentences why a routed record stands where it does.
func (v Voice) Explain(r *triage.Record) []string {
	verdict := &r.Verdict
	sure := v.say("sure", "확실")
	if verdict.Unsure {
		sure = v.say("unsure", "불확실")
	}
	format := v.say("%s judged it %s (%s; %.0f%% that it needs you).", "%s의 판단: %s (%s, 확인이 필요할 확률 %.0f%%).")
	sentences := []string{fmt.Sprintf(format, v.judge(verdict), verdict.Category, sure, 100*verdict.PAction)}
	add := func(sentence string) {
		if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	if verdict.Reason != "" {
		add(v.say("The words that counted: ", "근거가 된 문장: ") + line(Gist(r), triage.MaxReason))
	}
	for _, sign := range verdict.Evidence.Signs() {
		add(v.sign(sign))
	}
	if due := v.due(verdict); due != "" {
		add(v.say("It is due ", "기한: ") + due + ".")
	}
	if verdict.Priority == triage.Now {
		add(v.say("Its priority is now, so it passes quiet hours.", "우선순위가 now라서 방해 금지 시간에도 알립니다."))
	}
	add(v.why(r.Route.Why))
	if r.Route.Count > 1 {
		add(fmt.Sprintf(v.say("Its matter has %d messages.", "같은 건의 메시지가 %d개입니다."), r.Route.Count))
	}
	if r.Route.Matter != "" && r.Route.Matter != r.Route.Handle {
		add(fmt.Sprintf(v.say("Its matter began with %s.", "이 건은 %s에서 시작되었습니다."), r.Route.Matter))
	}
	add(v.closer(r.Route.ResolvedBy))
	add(v.snoozed(&r.Route))
	return sentences
}

func (v Voice) judge(verdict *triage.Verdict) string {
	switch verdict.Backend {
	case "correction":
		return v.say("Your correction", "내 정정")
	case "rule":
		return v.say("A rule in your config", "설정한 규칙")
	case "me", "evidence":
		return v.say("The evidence below", "아래 근거")
	case "layout":
		return v.say("The severity or state that its tool gave", "보낸 도구의 심각도와 상태")
	case "local":
		return v.say("The embedded classifier", "내장 분류기")
	case "encoder":
		return v.say("The encoder", "인코더")
	case "":
		return v.say("Another program", "다른 프로그램")
	}
	return v.say("The backend ", "백엔드 ") + line(verdict.Backend, nameLength)
}

// A saying is a sentence in both languages.
type saying struct{ english, korean string }

func (v Voice) sign(sign triage.Evidence) string {
	s := map[triage.Evidence]saying{
		triage.FromMe:           {english: "You wrote it.", korean: "내가 쓴 메시지입니다."},
		triage.FromVIP:          {english: "The sender is on your vip list.", korean: "보낸 사람이 vip 목록에 있습니다."},
		triage.FromContact:      {english: "You have written to the sender before.", korean: "전에 이 사람에게 메일을 보낸 적이 있습니다."},
		triage.FromColleague:    {english: "The sender is at your own domain.", korean: "보낸 사람이 나와 같은 도메인입니다."},
		triage.FromMachine:      {english: "A machine sent it.", korean: "자동으로 발송된 메시지입니다."},
		triage.OftenAnswered:    {english: "You often reply to the sender.", korean: "이 사람에게 자주 답장합니다."},
		triage.SeldomAnswered:   {english: "You seldom reply to the sender.", korean: "이 사람에게는 거의 답장하지 않습니다."},
		triage.ToMe:             {english: "It is addressed to you.", korean: "나에게 보낸 메시지입니다."},
		triage.OnlyMe:           {english: "You are its only recipient.", korean: "받는 사람이 나뿐입니다."},
		triage.CcMe:             {english: "You are only in Cc.", korean: "나는 참조에만 있습니다."},
		triage.ManyRecipients:   {english: "It went to many people.", korean: "여러 사람에게 보낸 메시지입니다."},
		triage.NamesMe:          {english: "It names or mentions you.", korean: "내 이름을 부르거나 나를 멘션합니다."},
		triage.AnswersMe:        {english: "It answers a message of yours.", korean: "내 메시지에 대한 답장입니다."},
		triage.MyThread:         {english: "You have written in its thread.", korean: "내가 참여한 대화입니다."},
		triage.ForSomebodyElse:  {english: "It speaks to somebody else.", korean: "다른 사람에게 하는 말입니다."},
		triage.ListMail:         {english: "It was posted to a mailing list.", korean: "메일링 리스트의 글입니다."},
		triage.BulkMail:         {english: "It is bulk mail.", korean: "대량 발송 메일입니다."},
		triage.Spam:             {english: "It was flagged as spam.", korean: "스팸으로 표시되었습니다."},
		triage.Unauthenticated:  {english: "Its sender's domain does not vouch for it.", korean: "발신 도메인 인증에 실패했습니다."},
		triage.AutoReply:        {english: "It is an automatic reply.", korean: "자동 회신입니다."},
		triage.InvitationAnswer: {english: "It answers an invitation of yours.", korean: "내 초대에 대한 응답입니다."},
		triage.Bounce:           {english: "A mail of yours could not be delivered.", korean: "내가 보낸 메일이 전달되지 않았습니다."},
		triage.Watching:         {english: "It is activity that you only watch.", korean: "구독만 하는 활동입니다."},
		triage.OneTimeCode:      {english: "It holds a one-time code.", korean: "일회용 인증 코드입니다."},
		triage.SignInNotice:     {english: "It only asks whether a sign-in was you.", korean: "본인의 로그인인지 묻는 알림입니다."},
		triage.Pitch:            {english: "It reads as a stranger's pitch.", korean: "모르는 사람의 영업 메일로 보입니다."},
		triage.Promotion:        {english: "It reads as advertising.", korean: "광고로 보입니다."},
		triage.AsksSomething:    {english: "It asks for something.", korean: "무언가를 요청합니다."},
		triage.Task:             {english: "It gives you a review, a task or something to approve or sign.", korean: "검토, 승인, 서명 또는 할 일을 맡깁니다."},
		triage.Obligation:       {english: "It says that you must pay, renew or respond.", korean: "납부, 갱신 또는 응답이 필요하다고 합니다."},
		triage.Booking:          {english: "It is about something that you booked.", korean: "내 예약에 관한 것입니다."},
		triage.Failure:          {english: "It reports a failure.", korean: "장애를 알립니다."},
		triage.Urgent:           {english: "It says that it cannot wait.", korean: "급하다고 합니다."},
		triage.Chasing:          {english: "It asks again.", korean: "다시 재촉합니다."},
		triage.Finished:         {english: "It says that something is over.", korean: "끝났다는 알림입니다."},
		triage.Routine:          {english: "It is a routine notice.", korean: "일상적인 알림입니다."},
		triage.HasContext:       {english: "It is a short answer whose meaning depends on its context.", korean: "문맥에 따라 뜻이 달라지는 짧은 답입니다."},
	}[sign]
	return v.say(s.english, s.korean)
}

func (v Voice) why(why triage.Why) string {
	s := map[triage.Why]saying{
		triage.WhyClearEvent:        {english: "It is a clear event, so it goes on your calendar.", korean: "확정된 일정이라 캘린더에 등록합니다."},
		triage.WhyNeedsAction:       {english: "It needs action.", korean: "확인이 필요합니다."},
		triage.WhyUnsureAction:      {english: "It probably needs action, so it was pushed.", korean: "확인이 필요할 것 같아 알렸습니다."},
		triage.WhyUnsure:            {english: "That is doubtful, so it was listed and not pushed.", korean: "불확실해서 알리지 않고 목록에만 올렸습니다."},
		triage.WhyNoAction:          {english: "It needs no action, so it was dismissed.", korean: "할 일이 없어 걸렀습니다."},
		triage.WhyCalendarUnchanged: {english: "It concerns an event, and your calendar was not changed.", korean: "일정에 관한 것이며 캘린더는 변경하지 않았습니다."},
		triage.WhyCalendarFailed:    {english: "It could not be added to your calendar.", korean: "캘린더에 등록하지 못했습니다."},
		triage.WhyKnownEvent:        {english: "Its event was known already.", korean: "이미 알고 있는 일정입니다."},
		triage.WhyEventMoved:        {english: "It changes an event, and your calendar follows.", korean: "일정이 바뀌어 캘린더에 반영합니다."},
		triage.WhyEventCancelled:    {english: "It calls an event off, and your calendar follows.", korean: "일정이 취소되어 캘린더에서 뺍니다."},
		triage.WhyNewAsk:            {english: "It reminds you of an event, and asks for something new.", korean: "일정 알림에 새 요청이 있습니다."},
		triage.WhyAgreed:            {english: "It settles or changes a plan, and your calendar follows.", korean: "약속을 정하거나 바꾼 메시지라 캘린더에 반영합니다."},
		triage.WhyMarkedSeen:        {english: "It was taken in as backlog.", korean: "지난 메시지로 등록되었습니다."},
		triage.WhyDigest:            {english: "It waits for the digest, and is never pushed.", korean: "요약에만 싣고 따로 알리지 않습니다."},
		triage.WhySameMatter:        {english: "You were already told of its matter, so it was not pushed.", korean: "이미 알린 건이라 다시 알리지 않았습니다."},
		triage.WhyChased:            {english: "The sender chased you after days, so it was pushed again.", korean: "며칠 뒤 다시 재촉해서 또 알렸습니다."},
		triage.WhyClosesMatter:      {english: "It ends an earlier ask, so it was not pushed.", korean: "이전 요청을 끝내는 메시지라 알리지 않았습니다."},
		triage.WhyAlreadyClosed:     {english: "It was settled before it could be pushed.", korean: "알리기 전에 이미 끝났습니다."},
		triage.WhyPromised:          {english: "You had replied with a promise, so it is listed and was not pushed.", korean: "하겠다고 답장했으므로 목록에만 둡니다."},
		triage.WhyMuted:             {english: "You muted its matter.", korean: "알림을 끈 건입니다."},
	}[why]
	return v.say(s.english, s.korean)
}

func (v Voice) closer(by triage.Closer) string {
	s := map[triage.Closer]saying{
		triage.ClosedByUser:       {english: "You resolved it.", korean: "직접 완료했습니다."},
		triage.ClosedByCorrection: {english: "Your correction closed it.", korean: "정정으로 닫혔습니다."},
		triage.ClosedByMute:       {english: "You muted it.", korean: "알림을 껐습니다."},
		triage.ClosedByReply:      {english: "Your reply closed it.", korean: "내 답장으로 닫혔습니다."},
		triage.ClosedByAnswered:   {english: "It closed when its mail was flagged as answered.", korean: "메일에 답장 표시가 되어 닫혔습니다."},
		triage.ClosedByDeleted:    {english: "It closed when its mail was deleted.", korean: "메일이 삭제되어 닫혔습니다."},
		triage.ClosedByArchived:   {english: "It closed when its mail was archived.", korean: "메일이 보관되어 닫혔습니다."},
		triage.ClosedByWithdrawn:  {english: "It closed when the other side withdrew it.", korean: "상대가 요청을 거두어 닫혔습니다."},
		triage.ClosedByFinished:   {english: "It closed when the other side said that it is finished.", korean: "상대가 끝났다고 알려 닫혔습니다."},
	}[by]
	return v.say(s.english, s.korean)
}

func (v Voice) snoozed(route *triage.Route) string {
	if route.SnoozedUntil.IsZero() {
		return ""
	}
	until := route.SnoozedUntil.In(v.Zone)
	return v.say("Snoozed until ", "미룸: ") + v.day(until) + until.Format(" 15:04.")
}

// An Explanation is Explain for programs.
type Explanation struct {
	Source      string         `json:"source"`
	ItemID      string         `json:"item_id"`
	Verdict     triage.Verdict `json:"verdict"`
	Route       triage.Route   `json:"route"`
	Explanation []string       `json:"explanation"`
}

// Explanation returns that of a routed record.
func (v Voice) Explanation(r *triage.Record) Explanation {
	return Explanation{Source: r.Source, ItemID: r.ItemID, Verdict: r.Verdict, Route: r.Route, Explanation: v.Explain(r)}
}
