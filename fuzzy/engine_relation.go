package fuzzy

import (
	"math"
	"slices"
	"sync"
)

// Relation is a fuzzy associative memory: a matrix that takes one vector of grades to another.
//
//	output_j = max over i of min(input_i, m_ij), or of input_i * m_ij
//
// It computes in float32, as the kernels do. All its columns are grades: see [GradeColumns].
type Relation struct {
	Rows, Cols int
	// Matrix has a row for each input, and a column for each output.
	Matrix []float32
	// Norms is MinMax or MaxProduct.
	Norms Norms
}

// Infer writes the composition of the features with the matrix, without allocating.
func (r *Relation) Infer(features, outputs []float64) Status {
	return composer{r, nil, nil}.Infer(features, outputs)
}

// composer is a relation with what lets it skip more work.
type composer struct {
	*Relation
	// shortlists, or nil, has some entries of each column to try first. Ceilings, or nil, has the
	// largest of its other entries.
	ceilings   []float32
	shortlists [][]listedEntry
}

type listedEntry struct {
	row   int32
	entry float32
}

func (r *Relation) prepared() inferrer {
	ceilings := make([]float32, r.Cols)
	for i := 0; i < r.Rows; i++ {
		for j, entry := range r.Matrix[i*r.Cols:][:r.Cols] {
			if entry > ceilings[j] {
				ceilings[j] = entry
			}
		}
	}
	return composer{r, ceilings, nil}
}

func (c composer) prepared() inferrer { return c }

// Grades are compared by their bits, which are in the same order and need no branch.
func gradeBits(grade float32) int32    { return int32(math.Float32bits(grade)) }
func gradeFromBits(bits int32) float32 { return math.Float32frombits(uint32(bits)) }

// link is the grade that an input passes through an entry of the matrix.
func (r *Relation) link(input, entry float32) int32 {
	if r.Norms == MaxProduct {
		return gradeBits(input * entry)
	}
	return min(gradeBits(input), gradeBits(entry))
}

// openColumn is an output that a later input might still raise.
type openColumn struct{ index, best int32 }

type composition struct {
	inputs []uint64 // a heap of grades, each with its index in the low half
	open   []openColumn
}

var compositions = sync.Pool{New: func() any { return new(composition) }}

// Infer visits the inputs from the largest down, and closes each output as soon as no later input
// could raise it. The result is that of visiting them all.
func (c composer) Infer(features, outputs []float64) Status {
	work := compositions.Get().(*composition)
	defer compositions.Put(work)
	work.inputs, work.open = slices.Grow(work.inputs[:0], c.Rows), slices.Grow(work.open[:0], c.Cols)
	inputs, open := work.inputs, work.open[:c.Cols]
	for i, feature := range features {
		if grade := float32(feature); grade > 0 {
			inputs = append(inputs, uint64(gradeBits(grade))<<32|uint64(i))
		}
	}
	for i := len(inputs)/2 - 1; i >= 0; i-- {
		siftDown(inputs, i)
	}
	for j := range open {
		open[j] = openColumn{index: int32(j)}
	}
	for j, shortlist := range c.shortlists {
		for _, listed := range shortlist {
			open[j].best = max(open[j].best, c.link(float32(features[listed.row]), listed.entry))
		}
	}
	for visited := 0; len(inputs) > 0; visited++ {
		grade, i := gradeFromBits(int32(inputs[0]>>32)), int(uint32(inputs[0]))
		const closeEvery = 16 // closing costs more than a visit
		if visited%closeEvery == 1 {
			if open = c.closeColumns(open, grade, outputs); len(open) == 0 {
				break
			}
		}
		c.raise(open, grade, c.Matrix[i*c.Cols:][:c.Cols])
		inputs[0], inputs = inputs[len(inputs)-1], inputs[:len(inputs)-1]
		siftDown(inputs, 0)
	}
	c.closeColumns(open, 0, outputs)
	return InRange
}

func (c composer) raise(open []openColumn, grade float32, row []float32) {
	if c.Norms == MaxProduct {
		for k, column := range open {
			open[k].best = max(column.best, gradeBits(grade*row[column.index]))
		}
		return
	}
	for k, column := range open {
		open[k].best = max(column.best, min(gradeBits(grade), gradeBits(row[column.index])))
	}
}

// closeColumns writes the outputs that no input of the grade or less can raise, and returns the rest.
func (c composer) closeColumns(open []openColumn, grade float32, outputs []float64) []openColumn {
	rest := open[:0]
	for _, column := range open {
		ceiling := float32(1)
		if c.ceilings != nil {
			ceiling = c.ceilings[column.index]
		}
		if column.best < c.link(grade, ceiling) {
			rest = append(rest, column)
		} else {
			outputs[column.index] = float64(gradeFromBits(column.best))
		}
	}
	return rest
}

// siftDown restores a heap that has its largest key first. container/heap would allocate.
func siftDown(heap []uint64, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[at] >= heap[child] {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}
