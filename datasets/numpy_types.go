package datasets

import (
	"encoding/binary"
	"math"
	"reflect"
	"regexp"
	"strings"
	"time"
)

// numPyType is the type of an array's elements, or of one field of them.
type numPyType struct {
	size int
	// decode returns a function that adds every so many values to a column, from one of them on.
	decode    func(data []byte, order binary.ByteOrder) (func(to *column, first, step int), error)
	order     binary.ByteOrder
	isFloat32 bool
}

var numPyTypes = map[string]numPyType{
	"f4": numPyNumbers[float32](), "f8": numPyNumbers[float64](), "b1": numPyNumbers[uint8](),
	"i1": numPyNumbers[int8](), "i2": numPyNumbers[int16](), "i4": numPyNumbers[int32](),
	"u1": numPyNumbers[uint8](), "u2": numPyNumbers[uint16](), "u4": numPyNumbers[uint32](),
	"i8": numPyCells(addInteger[int64]), "u8": numPyCells(addInteger[uint64]),

	"M8[Y]":  numPyTimes(func(n int64) string { return formatDate(sinceEpoch(0, day).AddDate(int(n), 0, 0)) }),
	"M8[M]":  numPyTimes(func(n int64) string { return formatDate(sinceEpoch(0, day).AddDate(0, int(n), 0)) }),
	"M8[W]":  numPyTimes(func(n int64) string { return formatDate(sinceEpoch(n, 7*day)) }),
	"M8[D]":  numPyTimes(func(n int64) string { return formatDate(sinceEpoch(n, day)) }),
	"M8[h]":  numPyTicks(time.Hour),
	"M8[m]":  numPyTicks(time.Minute),
	"M8[s]":  numPyTicks(time.Second),
	"M8[ms]": numPyTicks(time.Millisecond),
	"M8[us]": numPyTicks(time.Microsecond),
	"M8[ns]": numPyTicks(time.Nanosecond),
}

func numPyDecoded[T any](add func(to *column, values []T, first, step int)) numPyType {
	size := int(reflect.TypeFor[T]().Size())
	return numPyType{size: size, decode: func(data []byte, order binary.ByteOrder) (func(*column, int, int), error) {
		values := make([]T, len(data)/size)
		_, err := binary.Decode(data, order, values)
		return func(to *column, first, step int) { add(to, values, first, step) }, err
	}}
}

func numPyNumbers[T int8 | int16 | int32 | uint8 | uint16 | uint32 | float32 | float64]() numPyType {
	return numPyDecoded(func(to *column, values []T, first, step int) {
		for at := first; at < len(values); at += step {
			to.numbers = append(to.numbers, float64(values[at]))
		}
	})
}

func numPyCells[T any](add func(*column, T)) numPyType {
	return numPyDecoded(func(to *column, values []T, first, step int) {
		for at := first; at < len(values); at += step {
			add(to, values[at])
		}
	})
}

func numPyTimes(spell func(int64) string) numPyType {
	const notATime = math.MinInt64
	return numPyCells(func(to *column, count int64) {
		if count == notATime {
			to.addNumber(math.NaN())
		} else {
			to.addWord(spell(count))
		}
	})
}

func numPyTicks(unit time.Duration) numPyType {
	return numPyTimes(func(n int64) string { return formatTime(sinceEpoch(n, unit)) })
}

func numPyTypeOf(description string) (_ numPyType, known bool) {
	t, known := numPyTypes[strings.TrimLeft(description, "<>|=")]
	t.order, t.isFloat32 = binary.LittleEndian, strings.HasSuffix(description, "f4")
	if strings.HasPrefix(description, ">") {
		t.order = binary.BigEndian
	}
	return t, known
}

var numPyField = regexp.MustCompile(`\('([^'\\]+)', '([^']+)'\)(, )?`)

// numPyFields reads an array's description: one type with no name, or the fields of a record.
func numPyFields(description string) (names []string, types []numPyType, known bool) {
	if numPyField.ReplaceAllString(description, "") != "[]" {
		t, known := numPyTypeOf(strings.Trim(description, `'"`))
		return nil, []numPyType{t}, known
	}
	for _, field := range numPyField.FindAllStringSubmatch(description, -1) {
		t, known := numPyTypeOf(field[2])
		if !known {
			return nil, nil, false
		}
		names, types = append(names, field[1]), append(types, t)
	}
	return names, types, names != nil && !strings.ContainsFunc(description, func(r rune) bool { return r > '~' })
}
