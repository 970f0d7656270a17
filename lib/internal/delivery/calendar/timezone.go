package calendar

import (
	"time"

	"github.com/emersion/go-ical"
)

// zoneYears is how far past the start of a series, or past today, a zone is spelt out.
// Most readers go by its name instead.
const zoneYears = 15

// timezone describes a zone from a year before start on, with each change of its clocks.
func timezone(zone *time.Location, start time.Time) *ical.Component {
	const offsetLayout = "-0700"
	type change struct{ from, to, name string }
	observances := map[change]*ical.Component{}
	described := ical.NewComponent(ical.CompTimezone)
	setRaw(described, ical.PropTimezoneID, zone.String())
	add := func(before, at time.Time) {
		_, offset := before.Zone()
		onset := at.In(time.FixedZone("", offset)).Format(wallLayout) // by the clocks before it
		c := change{from: before.Format(offsetLayout), to: at.Format(offsetLayout), name: at.Format("MST")}
		observance := observances[c]
		if observance == nil {
			observance = ical.NewComponent(ical.CompTimezoneStandard)
			if at.IsDST() {
				observance.Name = ical.CompTimezoneDaylight
			}
			setRaw(observance, ical.PropDateTimeStart, onset)
			setRaw(observance, ical.PropTimezoneOffsetFrom, c.from)
			setRaw(observance, ical.PropTimezoneOffsetTo, c.to)
			setRaw(observance, ical.PropTimezoneName, c.name)
			observances[c] = observance
			described.Children = append(described.Children, observance)
		}
		observance.Props.Add(&ical.Prop{Name: ical.PropRecurrenceDates, Value: onset})
	}

	t := start.In(zone).AddDate(-1, 0, 0)
	add(t, t)
	for lastYear := max(start.Year(), time.Now().Year()) + zoneYears; t.Year() <= lastYear; {
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) { // as on the last day of a leap year
			end = t.AddDate(0, 0, 1)
		}
		if end.Format(offsetLayout) != t.Format(offsetLayout) {
			add(t, end)
		}
		t = end
	}
	return described
}
