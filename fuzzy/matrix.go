package fuzzy

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
)

// largestPlainMatrix is the most numbers that a model file spells out in one matrix.
const largestPlainMatrix = 1 << 14

// matrix is a list of numbers in a model file: rows of numerals if small, and base64 if large.
type matrix struct {
	values []float64
	// rowLengths, repeated as needed, only lays out the numerals. Reading leaves it empty.
	rowLengths []int
}

// packedMatrix holds little-endian numbers, in float32 if that loses nothing.
type packedMatrix struct {
	Float32 []byte `json:"float32,omitempty"`
	Float64 []byte `json:"float64,omitempty"`
}

func (m matrix) MarshalJSON() ([]byte, error) {
	if len(m.values) <= largestPlainMatrix {
		var rows [][]float64
		for rest := m.values; len(rest) > 0; {
			length := m.rowLengths[len(rows)%len(m.rowLengths)]
			rows, rest = append(rows, rest[:length]), rest[length:]
		}
		return json.Marshal(rows)
	}
	if slices.ContainsFunc(m.values, func(v float64) bool { return float64(float32(v)) != v }) {
		packed, err := binary.Append(nil, binary.LittleEndian, m.values)
		if err != nil {
			return nil, err
		}
		return json.Marshal(packedMatrix{Float64: packed})
	}
	packed := make([]byte, 0, 4*len(m.values))
	for _, value := range m.values {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(value)))
	}
	return json.Marshal(packedMatrix{Float32: packed})
}

func (m *matrix) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return m.unpack(data)
	}
	var rows [][]*float64 // a null would be read as 0 without the pointer
	if err := json.Unmarshal(data, &rows); err != nil {
		return err
	}
	for _, value := range slices.Concat(rows...) {
		if value == nil {
			return errors.New("a matrix holds null instead of a number")
		}
		m.values = append(m.values, *value)
	}
	return nil
}

func (m *matrix) unpack(data []byte) error {
	var packed packedMatrix
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	if len(packed.Float32)%4 != 0 || len(packed.Float64)%8 != 0 || (packed.Float32 == nil) == (packed.Float64 == nil) {
		return errors.New(`a base64 matrix must hold whole numbers of either "float32" or "float64"`)
	}
	m.values = make([]float64, 0, len(packed.Float32)/4+len(packed.Float64)/8)
	for word := range slices.Chunk(packed.Float32, 4) {
		m.values = append(m.values, float64(math.Float32frombits(binary.LittleEndian.Uint32(word))))
	}
	for word := range slices.Chunk(packed.Float64, 8) {
		m.values = append(m.values, math.Float64frombits(binary.LittleEndian.Uint64(word)))
	}
	return nil
}
