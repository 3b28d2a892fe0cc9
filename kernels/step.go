package kernels

import "math"

// Step holds what differs between two replays of a Program. CUDA kernels read it as it lies in
// memory.
type Step struct {
	Seed   uint32
	Number uint32 // counts from 1
	// The batch starts at position Offset of shuffled pass number Pass. A batch that reaches the
	// end of a pass carries on into the next, so none is short and no row is left out.
	Pass, Offset uint32

	// See [Update].
	Rate, MinRate, MaxRate            float32
	FirstCorrection, SecondCorrection float32
}

// From returns the step whose batch starts at a later place of this one's, in a data set of some rows.
func (s Step) From(place, rows int) Step {
	at := int(s.Offset) + place
	s.Pass, s.Offset = s.Pass+uint32(at/rows), uint32(at%rows)
	return s
}

// Shuffle maps the places in a step's batch to rows of a data set, with no stored permutation.
// It is a Feistel network on a rectangle just large enough for the rows.
type Shuffle struct {
	Rows, Height, Width uint32
}

// NewShuffle returns the shuffle of a data set with fewer than 2³¹ rows.
func NewShuffle(rows int) Shuffle {
	width := int(math.Ceil(math.Sqrt(float64(rows))))
	return Shuffle{Rows: uint32(rows), Height: uint32((rows + width - 1) / width), Width: uint32(width)}
}

// Fill sets rows[i] to the row at place first+i of the batch, which is at most one pass long.
func (s Shuffle) Fill(rows []uint32, first int, step *Step) { s.FillWith(nil, rows, first, step) }

// Permuter takes the cells first, first+1 and so on through the network. It is given a multiple of 16.
type Permuter func(cells []uint32, first, key, height, width uint32)

// FillWith is Fill with a faster form of the network, which may be nil.
func (s Shuffle) FillWith(fast Permuter, rows []uint32, first int, step *Step) {
	at, pass := step.Offset+uint32(first), step.Pass
	for len(rows) > 0 {
		if at >= s.Rows {
			at, pass = at-s.Rows, pass+1
		}
		run, key := rows[:min(len(rows), int(s.Rows-at))], passKey(step.Seed, pass)
		if fast != nil && len(run) >= 16 {
			run = run[:len(run)&^15]
			fast(run, at, key, s.Height, s.Width)
		} else {
			run = run[:min(len(run), shuffleRun)]
			for i := range run {
				run[i] = at + uint32(i)
			}
			s.permute(run, key)
		}
		for i := range run {
			for run[i] >= s.Rows { // a spare cell of the rectangle
				s.permute(run[i:i+1], key)
			}
		}
		rows, at = rows[len(run):], at+uint32(len(run))
	}
}

const shuffleRun = 64

// permute takes each round across all the cells, so that their multiplications overlap.
func (s Shuffle) permute(cells []uint32, key uint32) {
	var buffer [shuffleRun]uint32
	low := buffer[:len(cells)]
	for i, cell := range cells {
		low[i] = cell % s.Width
		cells[i] = shift(cell/s.Width, low[i]+key, s.Height)
	}
	for i, high := range cells {
		low[i] = shift(low[i], high+key+golden, s.Width)
	}
	for i, high := range cells {
		cells[i] = shift(high, low[i]-key, s.Height)*s.Width + low[i]
	}
}

// KeepsRule says whether DropRule keeps a rule for a row of the data, in this step.
func (s *Step) KeepsRule(row, rule int) bool {
	return s.Drops().Row(uint32(row)).Kept(rule/32)>>(rule%32)&1 == 1
}

// Drops is the key to DropRule's draws: for a step, or for one of its rows.
type Drops uint32

// Drops returns the step's key.
func (s *Step) Drops() Drops { return Drops(passKey(^s.Seed, s.Number)) }

// Row returns a row's key, given the step's.
func (d Drops) Row(row uint32) Drops { return Drops(scramble(uint32(d) + row)) }

// Kept has a bit for each rule from 32·word on that a row keeps.
func (d Drops) Kept(word int) uint32 { return scramble(uint32(d) + uint32(word)*golden) }

const golden = 0x9e3779b9

func passKey(seed, pass uint32) uint32 { return scramble(scramble(seed) + pass*golden) }

// shift adds a hash of key to value, modulo size.
func shift(value, key, size uint32) uint32 {
	value += uint32(uint64(scramble(key)) * uint64(size) >> 32)
	return min(value, value-size)
}

// scramble is MurmurHash3's 32-bit finaliser.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}
