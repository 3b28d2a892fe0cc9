package formats

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// largestPlainSystem is the most bytes of numbers that are spelt out. The compiler takes minutes
// over millions of numerals, and no time over an embedded file.
const largestPlainSystem = 128 << 10

// literal writes values of package fuzzy as Go source for the copy of it in a generated package.
type literal struct {
	strings.Builder
	packed []byte // if not nil, the contents of packedFile, where lists of numbers go
}

// packedFile holds the numbers of a large system. Its NUL keeps git from changing line endings.
const packedFile, packedHeader = "model_numbers.bin", generatedMark + "\n\x00"

// goLiteral spells out a value, however large.
func goLiteral(value any) string {
	var l literal
	l.write(reflect.ValueOf(value), true)
	return l.String()
}

// packedLiteral is goLiteral that moves the numbers of a large value to the contents of packedFile.
func packedLiteral(value any) (text string, packed []byte) {
	var l literal
	if size := numberBytes(reflect.ValueOf(value)); size > largestPlainSystem {
		l.packed = append(make([]byte, 0, len(packedHeader)+size), packedHeader...)
	}
	l.write(reflect.ValueOf(value), true)
	return l.String(), l.packed
}

// numberBytes measures the lists of numbers within a value.
func numberBytes(v reflect.Value) (size int) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Struct:
		for _, field := range setFields(v) {
			size += numberBytes(v.FieldByName(field))
		}
	case reflect.Slice:
		if size := binary.Size(v.Interface()); size >= 0 {
			return size
		}
		for i := range v.Len() {
			size += numberBytes(v.Index(i))
		}
	}
	return size
}

// setFields names the exported fields of a struct that are not zero.
func setFields(v reflect.Value) []string {
	var names []string
	for i := range v.NumField() {
		if field := v.Type().Field(i); field.IsExported() && !v.Field(i).IsZero() {
			names = append(names, field.Name)
		}
	}
	return names
}

func typeName(t reflect.Type) string {
	switch {
	case t.PkgPath() != "":
		return private(t.Name())
	case t.Kind() == reflect.Slice:
		return "[]" + typeName(t.Elem())
	}
	return t.Name()
}

// write spells a value. An element of a list is on one line, and leaves its type out.
func (l *literal) write(v reflect.Value, outer bool) {
	switch v.Kind() {
	case reflect.Pointer:
		l.WriteString("&")
		l.write(v.Elem(), outer)
	case reflect.Struct:
		l.writeStruct(v, outer)
	case reflect.Slice:
		l.writeList(v, outer)
	case reflect.String:
		l.WriteString(strconv.Quote(v.String()))
	case reflect.Float32, reflect.Float64:
		if text := strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()); math.IsInf(v.Float(), 0) {
			l.WriteString(text[:1] + "engineInfinity")
		} else {
			l.WriteString(text)
		}
	default:
		fmt.Fprintf(l, "%#v", v.Interface())
	}
}

func (l *literal) writeStruct(v reflect.Value, outer bool) {
	gap := " "
	if outer {
		gap = "\n"
		l.WriteString(typeName(v.Type()))
	}
	l.WriteString("{" + gap)
	for _, field := range setFields(v) {
		if declared, _ := v.Type().FieldByName(field); declared.Anonymous {
			l.WriteString(typeName(declared.Type) + ": ")
		} else {
			l.WriteString(field + ": ")
		}
		l.write(v.FieldByName(field), true)
		l.WriteString("," + gap)
	}
	l.WriteString("}")
}

func (l *literal) writeList(v reflect.Value, outer bool) {
	element := v.Type().Elem()
	if l.packed != nil {
		if data, err := binary.Append(l.packed, binary.LittleEndian, v.Interface()); err == nil {
			fmt.Fprintf(l, `engineUnpack[%s](%d, %d)`, typeName(element), len(l.packed), v.Len())
			l.packed = data
			return
		}
	}
	if outer {
		l.WriteString(typeName(v.Type()))
	}
	perLine := 4
	if element.Kind() == reflect.Struct || element.Kind() == reflect.Slice {
		perLine = 1
	}
	l.WriteString("{")
	for i := range v.Len() {
		if i%perLine == 0 && v.Len() > perLine {
			l.WriteString("\n")
		}
		l.write(v.Index(i), false)
		l.WriteString(",")
	}
	if v.Len() > perLine {
		l.WriteString("\n")
	}
	l.WriteString("}")
}
