package datasets

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// powersOfFive are all that fit in 63 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// scanNumeral reads the usual kind of numeral at the start of a text, in one pass and to the same
// float64 as strconv. The length is 0 if there is none, or if it has too many digits or decades.
func scanNumeral(text string, point byte) (number float64, _ numberFormat, length int) {
	if text == "" {
		return 0, 0, 0
	}
	start := oneIf(text[0] == '-')
	i, digits, sign := start, uint64(0), uint64(start)<<63
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = 10*digits + uint64(text[i]-'0')
	}
	whole, places := i-start, 0
	if i < len(text) && text[i] == point {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			digits, places = 10*digits+uint64(text[i]-'0'), places+1
		}
	}
	if n := whole + places; n == 0 || n > 19 && len(strings.TrimLeft(text[start:i], "0.,")) > 19 {
		return 0, 0, 0
	}
	// A fraction of more digits than a float64 holds is a measurement, and is known by its value.
	padded, bareMark := fixedFormat+numberFormat(min(places, mostPlaces+1)), text[i-1] == point
	format := padded * numberFormat(oneIf(text[i-1] == '0')) // or else shortestFormat
	if i+3 < len(text) && text[i]|' ' == 'e' && text[i+2]-'0' <= 9 && text[i+3]-'0' <= 9 && (text[i+1] == '-' || text[i+1] == '+') {
		places += (int(text[i+1]) - ',') * int(10*(text[i+2]-'0')+text[i+3]-'0') // the comma lies between + and -
		format = exponentFormat + padded
		if text[i] == 'E' {
			format = capitalEFormat + padded
		}
		if whole != 1 || text[start] == '0' && (digits > 0 || text[i+1:i+4] != "+00") || text[i+1:i+4] == "-00" {
			format = irregularFormat
		}
		i += 4
	} else if places > 5 && text[start] == '0' && strings.HasPrefix(text[start+2:], "00000") {
		format = padded // or it would get an exponent
	}
	if whole == 0 || whole > exactDigits || whole > 1 && text[start] == '0' || padded > mostPlaces ||
		bareMark || digits == 0 && sign != 0 {
		format = irregularFormat
	}
	switch {
	case places < 0 || places >= len(powersOfFive):
		return 0, 0, 0
	case digits < 1<<53 && places < len(powersOfTen): // both are exact, so the division rounds correctly
		number = float64(int64(digits)) / powersOfTen[places]
	case digits > 0:
		// The quotient by 5^places has 62 bits or more, and its last stands for any remainder.
		up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(powersOfFive[places])
		quotient, remainder := bits.Div64(digits<<up>>2, digits<<up<<62, powersOfFive[places]<<down)
		number = float64(int64(quotient|min(remainder, 1))) * math.Float64frombits(uint64(1023-62+down-up-places)<<52)
		// Floats are denser below a power of two, so rounding one to its places can give the float before it.
		if places >= len(powersOfTen) && math.Float64bits(number)<<12 == 0 {
			format = irregularFormat
		}
	}
	return math.Float64frombits(math.Float64bits(number) | sign), format, i
}

// oneIf compiles to no branch, which would be mispredicted on signs and digits.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// noPoint is the decimal mark of a column in which neither can be trusted: a byte that UTF-8 lacks.
const noPoint = 0xff

// blankWords are missing values among numbers, but among words they are categories like any other.
// They are what databases, spreadsheets in several languages, pandas and C write for no value.
var blankWords = strings.Fields(`N/A n/a NULL null None \N <NA> -nan -NaN -nan(ind) -1.#IND
	#N/A #NA #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR!
	#NV #WERT! #BEZUG! #ZAHL! #N/D #VALEUR! #NOM? #NOMBRE! #¡DIV/0! #¡VALOR! #¡REF! #¡NUM! #VALOR! #VALORE! #RIF! #N/B #WAARDE! #DEEL/0!`)

func isRealWord(word string) bool { return !slices.Contains(blankWords, word) }

// parseNumber is fuzzy.ParseNumber with a choice of decimal mark. Beside decimal
// commas a point could separate thousands, so a cell that has one is no number.
func parseNumber(cell string, point byte) (float64, bool) {
	if number, _, length := scanNumeral(cell, point); length == len(cell) && length > 0 {
		return number, true
	}
	if point != '.' && strings.Contains(cell, ".") {
		return 0, false
	}
	if point == ',' {
		cell = withPoint(cell)
	}
	return fuzzy.ParseNumber(cell)
}

func withPoint(numeral string) string { return strings.Replace(numeral, ",", ".", 1) }
