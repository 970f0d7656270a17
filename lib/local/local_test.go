package local_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

var received = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func classifier(t testing.TB, o local.Options) *local.Classifier {
	t.Helper()
	o.Zone = time.UTC
	c, err := local.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func judgeMessage(c *local.Classifier, m triage.Message) triage.Verdict {
	m.ReceivedAt = received
	v, _ := c.Classify(context.Background(), m)
	return v
}

func judge(c *local.Classifier, text string) triage.Verdict {
	return judgeMessage(c, triage.Message{Text: text})
}

func TestPlainMessages(t *testing.T) {
	c := classifier(t, local.Options{})
	for _, want := range [][2]string{
		{"request", "Can you send me the slides?"},
		{"event", "Your check-up is confirmed for 14 Jan at 3:30pm."},
		{"event_change", "Tomorrow's standup has been moved to 11am."},
		{"deadline", "Your water bill of $62 is due on 20 January."},
		{"alert", "The nightly backup failed: disk full on db-2."},
		{"info", "Your parcel was delivered."},
		{"noise", "Flash sale! 40% off everything, today only. Shop now."},
		{"request", "발표 자료 좀 보내주실 수 있나요?"},
		{"event", "1월 14일 오후 3시 진료 예약이 확정되었습니다."},
		{"event_change", "내일 회의가 취소되었습니다."},
		{"deadline", "수도요금 납부 기한은 1월 20일입니다."},
		{"alert", "서버 백업에 실패했습니다. 디스크 용량이 부족합니다."},
		{"info", "택배가 배송 완료되었습니다."},
		{"noise", "(광고) 오늘만 전 상품 40% 할인!"},
	} {
		v := judge(c, want[1])
		if v.Category != want[0] || v.Unsure || v.Action != triage.ScheduleEN().IsAction(v.Category) || v.Backend != "local" {
			t.Errorf("%q: got %+v, want a sure %s", want[1], v, want[0])
		}
	}
}

func TestWhatCounts(t *testing.T) {
	c := classifier(t, local.Options{})
	const ask = "Could you please sign the lease?"
	filler := strings.Repeat("The quarter went as planned and the numbers are in the usual folder. ", 40)
	for _, want := range []struct {
		name    string
		message triage.Message
		action  bool
	}{
		{"buried", triage.Message{Text: "The trip went well. We saw two flats. " + ask + " The weather was awful."}, true},
		{"deeply buried", triage.Message{Text: filler + ask + " " + filler}, true},
		{"courtesy", triage.Message{Text: "FYI the report is attached. Let me know if you have any questions."}, false},
		{"greeting", triage.Message{Text: "Hi"}, false},
		{"subject only", triage.Message{Subject: ask}, true},
		{"forwarded", triage.Message{Text: "---- Forwarded message ----\nFrom: Ann\n\n" + ask}, true},
		{"hidden characters", triage.Message{Text: "Cou\u200bld you ple\u200dase sign the lease?"}, true},
		{"quoted", triage.Message{Text: "Signed, thanks.\n\nOn 3 Jan, Ann wrote:\n> " + ask}, false},
		{"subject of a reply", triage.Message{Subject: "Re: " + ask, Text: "Signed, thanks."}, false},
	} {
		v := judgeMessage(c, want.message)
		if v.Action != want.action || v.Action != (v.Reason == ask) {
			t.Errorf("%s: got %+v", want.name, v)
		}
	}
}

func TestBlankIsNoiseButUnsure(t *testing.T) {
	if v := judge(classifier(t, local.Options{}), " \u200b\n"); v.Category != triage.Noise || !v.Unsure || v.PAction != 0 {
		t.Errorf("got %+v", v)
	}
}

func TestOtherLanguagesAreUnsure(t *testing.T) {
	c := classifier(t, local.Options{})
	for _, text := range []string{
		"¿Puedes enviarme el informe antes del viernes?", "Kannst du mir bitte die Rechnung schicken?",
		"Merci de signer le contrat avant demain", "Voisitko lähettää raportin huomenna", "Tafadhali nitumie ripoti kesho asubuhi",
		"Пришли, пожалуйста, отчёт", "明日までに資料を送ってください", "请把报告发给我", "أرسل لي التقرير", "ช่วยส่งรายงานให้หน่อย",
	} {
		if v := judge(c, text); !v.Unsure {
			t.Errorf("%q: got %+v", text, v)
		}
	}
}

func TestOnlyAnActionHasAClearEvent(t *testing.T) {
	c := classifier(t, local.Options{})
	for text, want := range map[string]bool{
		"Your appointment is confirmed for 14 Jan at 3:30pm.":                           true,
		"Your appointment has been rescheduled to 14 Jan at 3:30pm.":                    false,
		"Huge sale starts 14 Jan at 3:30pm! Shop now and save 50%. Unsubscribe anytime": false,
	} {
		if v := judge(c, text); v.Event == nil || v.Event.Date != "2027-01-14" || v.Event.Clear != want {
			t.Errorf("%q: got %+v with %+v", text, v, v.Event)
		}
	}
}

func TestInvitations(t *testing.T) {
	c := classifier(t, local.Options{})
	start := received.Add(48 * time.Hour)
	for in, want := range map[*triage.Invitation]string{
		{Start: start}:                  triage.Appointment,
		{Start: start, Updated: true}:   triage.EventChange,
		{Start: start, Cancelled: true}: triage.EventChange,
	} {
		v := judgeMessage(c, triage.Message{Text: "lol", Invitation: in})
		if v.Category != want || v.Unsure || !v.Action || v.Event.Clear == in.Cancelled {
			t.Errorf("%+v: got %+v", in, v)
		}
	}
}

func TestThresholdTradesMissesForAlerts(t *testing.T) {
	alerts := func(threshold float64) (n int) {
		c := classifier(t, local.Options{Threshold: threshold})
		for _, row := range heldOut(t, "en") {
			v := judgeMessage(c, row.Message())
			if v.Action != (v.PAction >= threshold) {
				t.Fatalf("threshold %v gave %+v", threshold, v)
			}
			if v.Action {
				n++
			}
		}
		return n
	}
	if low, high := alerts(0.1), alerts(0.9); low <= high {
		t.Errorf("%d alerts at 0.1 and %d at 0.9", low, high)
	}
}

func TestPresetMayChangeWhatNeedsAction(t *testing.T) {
	preset := triage.ScheduleEN()
	slices.Reverse(preset.Categories)
	preset.Action = []string{triage.Info}
	c := classifier(t, local.Options{Preset: preset})
	if v := judge(c, "Your parcel was delivered."); v.Category != triage.Info || !v.Action || v.PAction < 0.5 {
		t.Errorf("got %+v", v)
	}
	if v := judge(c, "Can you send me the slides?"); v.Category != triage.Request || v.Action || v.PAction > 0.5 {
		t.Errorf("got %+v", v)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]local.Options{
		"judge-classify train": {Preset: desk},
		"1.5 is not between":   {Threshold: 1.5},
		"NaN is not between":   {Threshold: math.NaN()},
		"weights are empty":    {Weights: new(local.Weights)},
	} {
		if _, err := local.New(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	rows := slices.Concat(heldOut(t, "en")[:50], heldOut(t, "ko")[:50])
	c := classifier(t, local.Options{Corrections: []local.Example{{Message: rows[0].Message(), Category: triage.Noise}}})
	chances := func() (all []float64) {
		for _, row := range rows {
			all = append(all, judgeMessage(c, row.Message()).PAction)
		}
		return all
	}
	want := chances()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if !slices.Equal(chances(), want) {
				t.Error("the chances changed")
			}
		})
	}
	group.Wait()
}

func FuzzClassify(f *testing.F) {
	f.Add("Ann <a@example.com>", "Re: x", "Can't @bob meet at 3 p.m. on 1/2? https://example.com $5 it’s 10%")
	f.Add("", "제목", "내일 3시 ㅋㅋ 어때요? 日本 \xff"+strings.Repeat("가", 400))
	c := classifier(f, local.Options{Corrections: []local.Example{{Message: triage.Message{Text: "meet at 3"}, Category: triage.Noise}}})
	f.Fuzz(func(t *testing.T, from, subject, text string) {
		checkVerdict(t, judgeMessage(c, triage.Message{From: from, Subject: subject, Text: text}))
	})
}

func checkVerdict(t *testing.T, v triage.Verdict) {
	t.Helper()
	if !(v.PAction >= 0 && v.PAction <= 1) || v.Reason == "" || !utf8.ValidString(v.Reason) || utf8.RuneCountInString(v.Reason) > triage.MaxReason {
		t.Fatalf("got %+v", v)
	}
}
