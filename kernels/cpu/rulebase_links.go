package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// links splits a rule into a head, its terms on the leading inputs, and a tail. A tile of rows
// fires every tail once. Each head then keeps the rows on which it fires, and multiplies their
// targets by its firings.
type links struct {
	kernels.LinkJob
	loops               *simd.Set
	grades, targets     []float32
	leading             int // inputs
	heads, tails        int
	firstTerms, periods []int // of each input; a period counts heads
}

const (
	linkTileRows = 256
	linkRunRows  = 16 // whose firings stay in the nearest cache
	mostTails    = 512
)

type linkScratch struct {
	first, from, to int       // the tile's first row, and the heads to visit
	sums            simd.Tile // for each head, a row for each label and one of peaks
	tails, spare    simd.Tile
	firings         simd.Tile
	targets, peaks  []float32
	// At each depth, the rows on which the terms so far fire, and how strongly.
	rows [][]uint32
	caps [][]float32
}

func (p *program) Links(sums, peaks kernels.Buffer, job kernels.LinkJob) {
	l := &links{LinkJob: job, loops: p.loops, grades: values(job.Grades.Data), targets: values(job.Targets.Data), leading: len(job.Grid) - 1}
	for l.leading > 0 && job.Grid[l.leading-1:].Rules() <= mostTails {
		l.leading--
	}
	l.heads, l.tails = job.Grid[:l.leading].Rules(), job.Grid[l.leading:].Rules()
	for d := range job.Grid {
		l.firstTerms, l.periods = append(l.firstTerms, job.Grid[:d].Terms()), append(l.periods, job.Grid[d+1:].Rules()/l.tails)
	}
	const headsEach = 128 // enough to repay firing the tails
	height, rules := job.Targets.Cols+1, l.heads*l.tails
	cut, ranges := newPartition(job.Grades.Rows, rowCost{work: rules * height, scratch: 1, sums: 2 * rules * height}), ceilDiv(l.heads, headsEach)
	parts := newTiles(cut.parts, l.heads*height, l.tails)

	scratch := perWorker(p, l.newScratch)
	p.tasks(cut.parts*ranges, func(task, worker int) {
		s, part := scratch(worker), task/ranges
		s.sums, s.from, s.to = parts[part], task%ranges*l.heads/ranges, (task%ranges+1)*l.heads/ranges
		clear(s.sums.Data[s.from*height*s.sums.Pitch : s.to*height*s.sums.Pitch])
		end := (part + 1) * cut.rows / cut.parts
		for s.first = part * cut.rows / cut.parts; s.first < end; s.first += linkTileRows {
			l.addTile(s, min(linkTileRows, end-s.first))
		}
	})

	p.spans(l.heads, height*l.tails*cut.parts, func(from, to int) {
		for head := from; head < to; head++ {
			l.finish(values(sums), values(peaks), parts, head)
		}
	})
}

func (l *links) finish(sums, peaks []float32, parts []simd.Tile, head int) {
	labels := l.Targets.Cols
	whole := addParts(l.loops, parts, head*(labels+1), head*(labels+1)+labels)
	for j := 0; j < labels && sums != nil; j++ {
		copy(sums[(j*l.heads+head)*l.tails:], whole.Row(j, l.tails))
	}
	for tail := 0; tail < l.tails && peaks != nil; tail++ {
		var peak float32
		for _, part := range parts {
			peak = max(peak, part.Row(head*(labels+1)+labels, l.tails)[tail])
		}
		peaks[head*l.tails+tail] = peak
	}
}

func (l *links) newScratch() *linkScratch {
	s := &linkScratch{
		tails: newTile(linkTileRows, l.tails+simd.Lanes), spare: newTile(linkTileRows, l.tails+simd.Lanes), firings: newTile(linkRunRows, l.tails),
		targets: aligned[float32](linkRunRows * l.Targets.Cols), peaks: aligned[float32](simd.Pad(l.tails)),
	}
	for range l.leading + 1 {
		s.rows, s.caps = append(s.rows, make([]uint32, linkTileRows)), append(s.caps, make([]float32, linkTileRows))
	}
	picker{}.pick(s.rows[0], 0)
	return s
}

func (l *links) addTile(s *linkScratch, rows int) {
	// The tails grow from the last input back. Each term overwrites the padding of the one before.
	caps := s.caps[0][:rows]
	for row := range rows {
		s.tails.Data[row*s.tails.Pitch] = 1
	}
	for d, width := len(l.Grid)-1, 1; d >= l.leading; d, width = d-1, width*l.Grid[d] {
		for term := range l.Grid[d] {
			for row := range caps {
				caps[row] = l.grade(s, row, d, term)
			}
			l.meet(simd.Tile{Data: s.spare.Data[term*width:], Pitch: s.spare.Pitch}, s, s.rows[0][:rows], caps, s.peaks, width)
		}
		s.tails, s.spare = s.spare, s.tails
	}
	fill(caps, 1)
	l.descend(s, 0, 0, rows)
}

// grade is 0 where it is too faint to count, so that no product is denormal.
func (l *links) grade(s *linkScratch, row, input, term int) float32 {
	return atLeast(kernels.FaintestLink, l.grades[(s.first+row)*l.Grades.Cols+l.firstTerms[input]+term])
}

func atLeast(floor, v float32) float32 {
	bits := gradeBits(v)
	return math.Float32frombits(uint32(bits &^ ((bits - gradeBits(floor)) >> 31)))
}

func (l *links) meet(dst simd.Tile, s *linkScratch, rows []uint32, caps, peaks []float32, width int) {
	l.loops.Rules.Meet(dst, s.tails, rows, caps, peaks, simd.Pad(width), kernels.FaintestLink, l.Product)
}

// descend visits the heads that start at head and differ from the given input on.
func (l *links) descend(s *linkScratch, input, head, count int) {
	if input == l.leading {
		l.addHead(s, head, count)
		return
	}
	rows, caps := s.rows[input+1], s.caps[input+1]
	for term := range l.Grid[input] {
		first, kept := head+term*l.periods[input], 0
		if first >= s.to || first+l.periods[input] <= s.from {
			continue
		}
		for i, row := range s.rows[input][:count] {
			grade := l.grade(s, int(row), input, term)
			if rows[kept], caps[kept] = row, min(grade, s.caps[input][i]); l.Product {
				caps[kept] = grade * s.caps[input][i]
			}
			if caps[kept] >= kernels.FaintestLink {
				kept++
			}
		}
		l.descend(s, input+1, first, kept)
	}
}

func (l *links) addHead(s *linkScratch, head, count int) {
	const faintestTarget = 0x1p-80
	labels := l.Targets.Cols
	sums := s.sums.From(head * (labels + 1))
	for first := 0; first < count; first += linkRunRows {
		rows := s.rows[l.leading][first:min(count, first+linkRunRows)]
		for i, row := range rows {
			for j, target := range l.targets[(s.first+int(row))*labels:][:labels] {
				s.targets[i*labels+j] = atLeast(faintestTarget, target)
			}
		}
		l.meet(s.firings, s, rows, s.caps[l.leading][first:], sums.From(labels).Data, l.tails)
		l.loops.Multiply(sums, simd.Scalars{Data: s.targets, Row: 1, Step: labels}, s.firings, simd.Size{Rows: labels, Cols: simd.Pad(l.tails), Depth: len(rows)}, true)
	}
}
