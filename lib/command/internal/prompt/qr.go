package prompt

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"

	"github.com/judge/judge/lib/command/internal/shell"
)

// QR shows text as a code for a phone's camera, if it fits the screen.
func (sc *Screen) QR(text string) {
	const (
		margin = 4 // as the standard asks
		// The light parts are what is drawn, so without colours the code is right on a dark terminal.
		whiteOnBlack shell.Colour = "97;40"
	)
	code, err := qr.Encode(text, qr.L, qr.Auto) // a screen has no stains to correct
	if err != nil || !sc.watched {
		return
	}
	area := code.Bounds().Inset(-margin)
	if area.Dx() > sc.style.Width {
		return
	}
	isLight := func(x, y int) bool {
		isInside := image.Pt(x, y).In(code.Bounds())
		return !isInside || code.At(x, y) != color.Black
	}
	// A character is about twice as high as it is wide, so it holds two rows.
	for y := area.Min.Y; y < area.Max.Y; y += 2 {
		var line strings.Builder
		for x := area.Min.X; x < area.Max.X; x++ {
			line.WriteString(halves(isLight(x, y), isLight(x, y+1)))
		}
		fmt.Fprintln(sc.out, sc.style.Paint(whiteOnBlack, line.String()))
	}
}

func halves(upper, lower bool) string {
	switch {
	case upper && lower:
		return "█"
	case upper:
		return "▀"
	case lower:
		return "▄"
	}
	return " "
}
