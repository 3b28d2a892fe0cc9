package graph

import (
	"encoding/binary"
	"io"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// WriteState writes all that changes as the step runs: the number of steps, the parameters and the
// optimiser's state. It is a little-endian int64, then float32 values: the parameters, both moments
// and any average.
func (s *Step) WriteState(w io.Writer) error {
	if err := binary.Write(w, binary.LittleEndian, int64(s.done)); err != nil {
		return err
	}
	return s.eachChunk(func(chunk kernels.Buffer, values []float32) error {
		if err := s.state.device.Read(values, chunk); err != nil {
			return err
		}
		return binary.Write(w, binary.LittleEndian, values)
	})
}

// ReadState reads what WriteState wrote of a step that was compiled alike. Later steps then give the
// same bits as they would have there.
func (s *Step) ReadState(r io.Reader) error {
	var done int64
	if err := binary.Read(r, binary.LittleEndian, &done); err != nil {
		return err
	}
	s.done = int(done)
	return s.eachChunk(func(chunk kernels.Buffer, values []float32) error {
		if err := binary.Read(r, binary.LittleEndian, values); err != nil {
			return err
		}
		return s.state.device.Write(chunk, values)
	})
}

// Done is the number of steps so far.
func (s *Step) Done() int { return s.done }

// eachChunk visits the state in pieces, so that a large model needs no second copy of it.
func (s *Step) eachChunk(visit func(chunk kernels.Buffer, values []float32) error) error {
	values := make([]float32, min(1<<16, s.update.Params.Len()))
	for _, buffer := range []kernels.Buffer{s.update.Params, s.update.First, s.update.Second, s.update.Average} {
		for at := 0; buffer != nil && at < buffer.Len(); at += len(values) {
			end := min(at+len(values), buffer.Len())
			if err := visit(buffer.Slice(at, end), values[:end-at]); err != nil {
				return err
			}
		}
	}
	return nil
}
