package fuzzy

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

func (r *Relation) check(schema Schema) error {
	switch {
	case r.Rows != len(schema.Inputs) || r.Cols != len(schema.Outputs):
		return fmt.Errorf("the relation is %d by %d, but there are %d inputs and %d outputs", r.Rows, r.Cols, len(schema.Inputs), len(schema.Outputs))
	case len(r.Matrix) != r.Rows*r.Cols:
		return fmt.Errorf("a relation of %d by %d needs %d numbers, not %d", r.Rows, r.Cols, r.Rows*r.Cols, len(r.Matrix))
	case r.Norms != MinMax && r.Norms != MaxProduct:
		return fmt.Errorf("a relation's norms are min-max or max-product, not %s", r.Norms)
	}
	for _, column := range slices.Concat(schema.Inputs, schema.Outputs) {
		if !column.Grade {
			return fmt.Errorf("column %q: every column of a relation must be a grade", column.Name)
		}
	}
	for at, entry := range r.Matrix {
		if notGrade(float64(entry)) {
			return fmt.Errorf("row %d, column %d of the relation: %w", at/r.Cols+1, at%r.Cols+1, CheckGrade(float64(entry)))
		}
	}
	return nil
}

// relationFile is the "system" of a model file of the kind "relation". M is its matrix.
type relationFile[M any] struct {
	Norms    Norms `json:"norms"`
	Rows     int   `json:"rows"`
	Cols     int   `json:"cols"`
	Relation M     `json:"relation"`
}

func (r *Relation) stored() any {
	if len(r.Matrix) > largestPlainMatrix {
		return relationFile[any]{r.Norms, r.Rows, r.Cols, map[string]string{"float32": ""}} // streamed
	}
	return r.spelt()
}

func (r *Relation) spelt() relationFile[matrix] {
	values := make([]float64, len(r.Matrix))
	for i, entry := range r.Matrix {
		values[i] = asTyped(float64(entry))
	}
	return relationFile[matrix]{r.Norms, r.Rows, r.Cols, matrix{values, []int{r.Cols}}}
}

func (r *Relation) restore(data []byte) error {
	var file relationFile[matrix]
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	*r = Relation{Rows: file.Rows, Cols: file.Cols, Norms: file.Norms, Matrix: make([]float32, len(file.Relation.values))}
	for i, value := range file.Relation.values {
		r.Matrix[i] = float32(value)
	}
	return nil
}

func (r *Relation) bulk() *[]float32 { return &r.Matrix }

// bulky is a system with a matrix so large that its base64 bypasses encoding/json, which would
// hold several copies. The JSON has an empty string after bulkMark in its place.
type bulky interface{ bulk() *[]float32 }

// bulkMark cannot occur within a JSON string, where its quotes would be escaped.
const bulkMark = `"relation": {"float32": "`

// bulkRun is how many numbers are converted at a time: a multiple of 3, so base64 needs no padding.
const bulkRun = 3 << 14

// writeWithBulk writes a model's JSON, with the numbers after bulkMark if it has one.
func writeWithBulk(w io.Writer, text []byte, numbers []float32) error {
	if at := bytes.Index(text, []byte(bulkMark)); at >= 0 {
		if _, err := w.Write(text[:at+len(bulkMark)]); err != nil {
			return err
		}
		text = text[at+len(bulkMark):]
		var packed, encoded []byte
		for run := range slices.Chunk(numbers, bulkRun) {
			packed, _ = binary.Append(packed[:0], binary.LittleEndian, run) // cannot fail for float32
			encoded = base64.StdEncoding.AppendEncode(encoded[:0], packed)
			if _, err := w.Write(encoded); err != nil {
				return err
			}
		}
	}
	_, err := w.Write(text)
	return err
}

// readWithBulk is the reverse of writeWithBulk, for a source of about the size in bytes.
// The numbers are nil if there is no bulkMark.
func readWithBulk(source io.Reader, size int64) (text []byte, numbers []float32, err error) {
	const charactersPerRun = bulkRun * 16 / 3
	reader := bufio.NewReaderSize(source, charactersPerRun)
	for !bytes.HasSuffix(text, []byte(bulkMark)) {
		piece, err := reader.ReadSlice('"')
		if text = append(text, piece...); errors.Is(err, io.EOF) {
			return text, nil, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, nil, err
		}
	}
	numbers = make([]float32, 0, max(size-int64(len(text)), 0)*3/16)
	var packed []byte
	for ended := false; !ended; {
		encoded, err := reader.Peek(charactersPerRun)
		if encoded, _, ended = bytes.Cut(encoded, []byte{'"'}); !ended && errors.Is(err, io.EOF) {
			return nil, nil, damaged(errors.New("it ends in the middle of the relation"))
		} else if !ended && err != nil {
			return nil, nil, err
		}
		if packed, err = base64.StdEncoding.AppendDecode(packed[:0], encoded); err != nil || len(packed)%4 != 0 {
			return nil, nil, damaged(errors.New("the relation is not the base64 of whole float32 numbers"))
		}
		for i := 0; i < len(packed); i += 4 {
			numbers = append(numbers, math.Float32frombits(binary.LittleEndian.Uint32(packed[i:])))
		}
		_, _ = reader.Discard(len(encoded)) // they are in the buffer
	}
	rest, err := io.ReadAll(reader)
	return append(text, rest...), numbers, err
}
