package datasets

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// parquetType reads the values of a type as CSV would show them: dates and truth are text.
type parquetType struct {
	spell func(parquet.Value) string
	// add is nil if a value means what its spelling does.
	add    func(to *column, value parquet.Value)
	isDate bool
}

func parquetNumber(of func(parquet.Value) float64) parquetType {
	return parquetType{
		spell: func(v parquet.Value) string { return fuzzy.FormatNumber(of(v)) },
		add:   func(c *column, v parquet.Value) { c.addNumber(of(v)) },
	}
}

func parquetInteger[T int64 | uint64](of func(parquet.Value) T) parquetType {
	return parquetType{
		spell: func(v parquet.Value) string { return fmt.Sprint(of(v)) },
		add:   func(c *column, v parquet.Value) { addInteger(c, of(v)) },
	}
}

func parquetTime(of func(parquet.Value) time.Time, spell func(time.Time) string) parquetType {
	return parquetType{spell: func(v parquet.Value) string { return spell(of(v)) }, isDate: true}
}

func parquetTypeOf(t parquet.Type) parquetType {
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		const mostPlaces = 400 // beyond which every float64 is 0
		places := min(logical.Scale, mostPlaces)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
		return parquetType{spell: func(v parquet.Value) string {
			return new(big.Rat).SetFrac(wholeNumber(v), unit).FloatString(int(places))
		}}
	case *format.DateType:
		return parquetTime(func(v parquet.Value) time.Time { return sinceEpoch(int64(v.Int32()), day) }, formatDate)
	case *format.TimestampType:
		unit := logical.Unit.Value.Duration()
		return parquetTime(func(v parquet.Value) time.Time { return sinceEpoch(v.Int64(), unit) }, formatTime)
	case *format.TimeType: // a time of day stays a number
		clock, unit := parquetInteger(parquet.Value.Int64), logical.Unit.Value.Duration()
		clock.spell = func(v parquet.Value) string { return formatClock(sinceEpoch(v.Int64(), unit)) }
		return clock
	case *format.Float16Type:
		return parquetNumber(func(v parquet.Value) float64 { return halfFloat(v.ByteArray()) })
	case *format.UUIDType:
		uuid := parquetType{add: func(c *column, v parquet.Value) { c.addWord(hexOf(v)) }}
		uuid.spell = func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
		return uuid
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return parquetInteger(func(v parquet.Value) uint64 { return uint64(v.Uint32()) })
		} else if !logical.IsSigned {
			return parquetInteger(parquet.Value.Uint64)
		}
	}
	return parquetPhysicalType(t.Kind())
}

func parquetPhysicalType(kind parquet.Kind) parquetType {
	switch kind {
	case parquet.Boolean:
		return parquetType{spell: func(v parquet.Value) string {
			if v.Boolean() {
				return "True"
			}
			return "False"
		}}
	case parquet.Int32:
		return parquetInteger(func(v parquet.Value) int64 { return int64(v.Int32()) })
	case parquet.Int64:
		return parquetInteger(parquet.Value.Int64)
	case parquet.Int96:
		stamp := parquetTime(int96Time, formatTime)
		stamp.add = func(c *column, v parquet.Value) { c.addDate(stamp.spell(v), hexOf(v)) }
		return stamp
	case parquet.Float:
		single := parquetNumber(func(v parquet.Value) float64 { return float64(v.Float()) })
		single.spell = func(v parquet.Value) string { return spellFloat32(v.Float()) }
		return single
	case parquet.Double:
		return parquetNumber(parquet.Value.Double)
	case parquet.ByteArray:
		return parquetType{spell: func(v parquet.Value) string { return string(v.ByteArray()) }}
	}
	return parquetType{spell: hexOf} // identifiers
}

func hexOf(v parquet.Value) string { return fmt.Sprintf("0x%x", v.Bytes()) }

// spellFloat32 writes the fewest digits that give the float32.
func spellFloat32(number float32) string {
	shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(number), 'e', -1, 32), 64)
	return fuzzy.FormatNumber(shortest)
}

// int96Time decodes the timestamps of Spark and Impala: the nanoseconds of a day, then its Julian number.
func int96Time(v parquet.Value) time.Time {
	const julianEpoch = 2440588
	words := v.Int96()
	nanoseconds := time.Duration(words[1])<<32 | time.Duration(words[0])
	return sinceEpoch(int64(int32(words[2]))-julianEpoch, day).Add(nanoseconds)
}

// wholeNumber is the digits of a decimal: an integer, or bytes in two's complement.
func wholeNumber(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 {
		return big.NewInt(int64(v.Int32()))
	} else if v.Kind() == parquet.Int64 {
		return big.NewInt(v.Int64())
	}
	digits := v.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n
}

// halfFloat decodes an IEEE binary16 from its little-endian bytes.
func halfFloat(b []byte) float64 {
	sign, exponent, fraction := 1-2*float64(b[1]>>7), int(b[1]>>2&31), float64(int(b[1]&3)<<8|int(b[0]))
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
