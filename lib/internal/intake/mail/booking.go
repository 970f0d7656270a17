package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A bookingKind says which properties of one type of reservation give its times and
// places. Each may be the reservation's own, or that of what it is for.
type bookingKind struct {
	name string
	// label starts the title.
	label               string
	start, end          []string
	origin, destination []string
}

func journey(name, label string, origin, destination []string) bookingKind {
	return bookingKind{
		name: name, label: label, origin: origin, destination: destination,
		start: []string{"departureTime"}, end: []string{"arrivalTime"},
	}
}

func kindOfBooking(schemaType string) (kind bookingKind, known bool) {
	switch schemaType {
	case "FlightReservation":
		return journey("flight", "Flight", []string{"departureAirport"}, []string{"arrivalAirport"}), true
	case "TrainReservation":
		return journey("train", "Train", []string{"departureStation"}, []string{"arrivalStation"}), true
	case "BusReservation":
		return journey("bus", "Bus", []string{"departureBusStop", "departureStation"}, []string{"arrivalBusStop", "arrivalStation"}), true
	case "BoatReservation":
		return journey("boat", "Boat", []string{"departureBoatTerminal"}, []string{"arrivalBoatTerminal"}), true
	case "LodgingReservation":
		return bookingKind{name: "hotel", start: []string{"checkinTime", "checkinDate"}, end: []string{"checkoutTime", "checkoutDate"}}, true
	case "RentalCarReservation":
		return bookingKind{name: "car", label: "Car hire:", start: []string{"pickupTime"}, end: []string{"dropoffTime"}}, true
	case "FoodEstablishmentReservation":
		return bookingKind{name: "table", start: []string{"startTime"}, end: []string{"endTime"}}, true
	case "EventReservation":
		return bookingKind{name: "ticket", start: []string{"startDate"}, end: []string{"endDate"}}, true
	}
	return bookingKind{}, false
}

// readBooking returns nil unless the items book something that was still to come when
// the mail was written, or cancel a booking. A receipt has the same markup.
func readBooking(things []*thing, written time.Time, zone *time.Location) *triage.Invitation {
	in := new(triage.Invitation)
	for _, t := range things {
		kind, known := kindOfBooking(t.kind)
		if !known {
			continue
		}
		for _, what := range reserved(t) {
			n := reservation{thing: t, what: what, kind: kind, zone: zone}.notice()
			isAhead := n.Start.After(written) || (n.AllDay && n.Start.AddDate(0, 0, 1).After(written))
			if (isAhead || n.Cancelled) && len(in.Notices) < maxEvents {
				in.Booking = cmp.Or(in.Booking, kind.name)
				in.Notices = addBooked(in.Notices, n)
			}
		}
	}
	if len(in.Notices) == 0 {
		return nil
	}
	// What is booked is the news, even beside the booking that it replaces.
	stands := slices.IndexFunc(in.Notices, func(n triage.Notice) bool { return !n.Cancelled })
	if stands > 0 {
		in.Notices = slices.Concat(in.Notices[stands:], in.Notices[:stands])
	}
	sumUp(in)
	return in
}

// reserved returns what a reservation is for. A cancellation may not say.
func reserved(reservation *thing) []*thing {
	if all := reservation.properties["reservationFor"]; len(all) > 0 {
		return all[:min(len(all), maxEvents)]
	}
	return []*thing{{}}
}

// addBooked makes one notice of the reservations that each traveller has for one journey.
func addBooked(notices []triage.Notice, n triage.Notice) []triage.Notice {
	i := slices.IndexFunc(notices, func(old triage.Notice) bool {
		return old.Start.Equal(n.Start) && old.Title == n.Title && old.Cancelled == n.Cancelled
	})
	if i < 0 {
		return append(notices, n)
	}
	notices[i].Guests = append(notices[i].Guests, n.Guests...)
	return notices
}

type reservation struct {
	*thing
	what *thing
	kind bookingKind
	zone *time.Location
}

func (r reservation) notice() triage.Notice {
	status := strings.TrimPrefix(term(r.get("reservationStatus").text()), "Reservation")
	eventStatus := term(r.what.get("eventStatus").text())
	n := triage.Notice{
		Reservation: r.get("reservationNumber", "reservationId").text(),
		Origin:      placeName(r.what.get(r.kind.origin...)),
		Destination: placeName(r.what.get(r.kind.destination...)),
		Cancelled:   strings.HasPrefix(status, "Cancel") || eventStatus == "EventCancelled" || eventStatus == "EventPostponed",
	}
	for _, guest := range r.properties["underName"] {
		name := cmp.Or(guest.text(), shown(guest.get("givenName").value+" "+guest.get("familyName").value))
		if name != "" && guest.kind != "Organization" {
			n.Guests = append(n.Guests, name)
		}
	}
	n.Tentative = status == "Pending" || status == "Hold"
	n.Title = r.title(&n)
	n.Location = r.location()
	if link := cmp.Or(r.get("url").value, r.get("modifyReservationUrl").value); triage.IsLink(link) {
		n.Link = link
	}
	n.Stamp = readSchemaTime(r.get("modifiedTime").text(), r.zone).Time

	start := r.time(r.kind.start)
	end := r.time(r.kind.end)
	n.Start = start.Time
	n.AllDay = start.dateOnly
	if n.AllDay && !end.IsZero() {
		end.Time = time.Date(end.Year(), end.Month(), end.Day()+1, 0, 0, 0, 0, r.zone) // past the last day
	}
	if end.After(n.Start) && !n.Start.IsZero() {
		n.End = end.Time
	}
	// A table with no offset is taken to be near, as it is in prose. A flight is not.
	n.Doubtful = r.kind.name == "flight" && !start.hasOffset
	return n
}

func (r reservation) time(names []string) schemaTime {
	for _, name := range names {
		if t := readSchemaTime(cmp.Or(r.get(name).text(), r.what.get(name).text()), r.zone); !t.IsZero() {
			return t
		}
	}
	return schemaTime{}
}

func (r reservation) title(n *triage.Notice) string {
	if r.kind.origin == nil {
		return shown(r.kind.label + " " + r.what.text())
	}
	number := r.what.get("flightNumber", "trainNumber", "busNumber").text()
	carrier := r.what.get("airline", "provider").get("iataCode").text()
	if number != "" && !strings.HasPrefix(number, carrier) {
		number = carrier + " " + number
	}
	title := r.kind.label + " " + number
	if n.Origin != "" && n.Destination != "" {
		title += " " + n.Origin + " → " + n.Destination
	}
	return shown(title)
}

func placeName(place *thing) string { return cmp.Or(place.get("iataCode").text(), place.text()) }

// location is where the user has to be.
func (r reservation) location() string {
	place := r.what
	for _, named := range []*thing{r.what.get(r.kind.origin...), r.what.get("location"), r.get("pickupLocation")} {
		if placeName(named) != "" {
			place = named
		}
	}
	address := place.get("address")
	parts := []string{address.text(), address.get("streetAddress").text(), address.get("addressLocality").text()}
	if place != r.what { // or its name is the title
		parts = slices.Insert(parts, 0, cmp.Or(place.text(), placeName(place)))
	}
	return shown(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "))
}

// A schemaTime is a date or a time of ISO 8601. It is zero if it could not be read.
type schemaTime struct {
	time.Time
	dateOnly, hasOffset bool
}

func readSchemaTime(text string, zone *time.Location) schemaTime {
	text = strings.Replace(text, " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			t, err := time.ParseInLocation(time.DateOnly+clock+offset, text, zone)
			if err == nil && t.Year() >= earliestYear && t.Year() < latestYear {
				return schemaTime{Time: t, dateOnly: clock == "", hasOffset: offset != ""}
			}
		}
	}
	return schemaTime{}
}

// invoiceDue returns the day by which the first invoice that waits for the user is due, or "".
func invoiceDue(things []*thing, zone *time.Location) string {
	for _, t := range things {
		status := term(t.get("paymentStatus").text())
		isSettled := strings.HasSuffix(status, "Complete") || strings.HasSuffix(status, "AutomaticallyApplied")
		due := readSchemaTime(t.get("paymentDueDate", "paymentDue").text(), zone)
		if t.kind == "Invoice" && !isSettled && !due.IsZero() {
			return due.Format(time.DateOnly)
		}
	}
	return ""
}
