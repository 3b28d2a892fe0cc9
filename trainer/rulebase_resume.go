package trainer

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
)

// values holds the bits of each knot in four pieces, since a float32 would round it.
func (t *tuning) values() ([][]float32, error) {
	now, err := t.snapshot()
	if err != nil {
		return nil, err
	}
	pieces := make([][]float32, 4)
	for _, value := range now.(tuned).values {
		for i := range pieces {
			pieces[i] = append(pieces[i], float32(uint16(math.Float64bits(value)>>(16*i))))
		}
	}
	return pieces, nil
}

func (t *tuning) restored(pieces [][]float32) snapshot {
	values := make([]float64, len(pieces[0]))
	for k := range values {
		var bits uint64
		for i := range pieces {
			bits |= uint64(pieces[i][k]) << (16 * i)
		}
		values[k] = math.Float64frombits(bits)
	}
	return tuned{t.freedom, values}
}

func (t *tuning) writeState(w io.Writer) error {
	return cmp.Or(binary.Write(w, binary.LittleEndian, int64(t.begun)), binary.Write(w, binary.LittleEndian, t.anchors), t.descent.writeState(w))
}

func (t *tuning) readState(r io.Reader) error {
	begun, anchors := int64(0), make([]float64, len(t.anchors))
	if err := cmp.Or(binary.Read(r, binary.LittleEndian, &begun), binary.Read(r, binary.LittleEndian, anchors)); err != nil {
		return err
	}
	t.done = int(begun)
	if err := t.begin(anchors); err != nil {
		return err
	}
	err := t.descent.readState(r)
	t.done += t.descent.done
	return err
}

// stepsPerPause allows for the rules, which cost more than the knots.
func (t *tuning) stepsPerPause() int {
	return max(1, 1<<24/(t.budget.batch*(16+t.freedom.origin.Len()+t.freedom.origin.learnt()/256)))
}
