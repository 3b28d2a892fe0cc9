package fuzzy

import (
	"fmt"
	"slices"
	"sort"
	"sync"
)

// Resonance is where two-way recall ended.
type Resonance struct {
	// Input and Output are the pair that was reached.
	Input, Output []float64
	// Settled is false if the pair was still changing after 100 rounds, or faded away to nothing.
	// Both happen only under max-product.
	Settled bool
	// Trace, if asked for, holds what each pass gave: the outputs, then the inputs and the outputs of
	// each round. So there were len(Trace)/2 rounds.
	Trace [][]float64
}

// Recaller runs a relation in both directions. It is safe to use from many goroutines.
type Recaller struct {
	model *Model
	chain chain // nil under max-product
	// directions makes, when rounds are first needed, a transposed copy of the matrix.
	directions func() (forward, backward *predictor)
}

// Relation returns the system of a model of the kind "relation", and an error for any other.
func (m *Model) Relation() (*Relation, error) {
	relation, ok := m.system.(*Relation)
	if !ok {
		return nil, fmt.Errorf("the model is of the kind %q, and this needs a relation; train one with --model relation", m.Kind())
	}
	return relation, nil
}

// Recaller prepares a relation for two-way recall.
func (m *Model) Recaller() (*Recaller, error) {
	relation, err := m.Relation()
	if err != nil {
		return nil, err
	}
	r := &Recaller{model: m, directions: sync.OnceValues(func() (forward, backward *predictor) {
		transposed, reversed := relation.Transposed(), Schema{Inputs: m.Schema().Outputs, Outputs: m.Schema().Inputs}
		return newPredictor(m.Schema(), relation.shortlisted(transposed)), newPredictor(reversed, transposed.shortlisted(relation))
	})}
	if relation.Norms == MinMax {
		r.chain = newChain(relation, relation.Transposed())
	}
	return r, nil
}

// shortlisted suits grades that are all nearly equal, as they are after a round or two. Taking those
// in order skips little, but one of a column's largest entries decides it.
func (r *Relation) shortlisted(transposed *Relation) composer {
	const length = 32
	c := composer{r, make([]float32, r.Cols), make([][]listedEntry, r.Cols)}
	inParallel(r.Cols, func(from, to int) {
		for j := from; j < to; j++ {
			var list []listedEntry // the largest first
			for i, entry := range transposed.Matrix[j*r.Rows:][:r.Rows] {
				if entry <= c.ceilings[j] {
					continue
				}
				at := sort.Search(len(list), func(k int) bool { return list[k].entry < entry })
				if list = slices.Insert(list, at, listedEntry{int32(i), entry}); len(list) > length {
					list, c.ceilings[j] = list[:length], list[length].entry
				}
			}
			c.shortlists[j] = list
		}
	})
	return c
}

// Transposed is the relation from the outputs to the inputs.
func (r *Relation) Transposed() *Relation {
	const band = 16 // rows at a time, which fill a cache line of the result
	t := &Relation{Rows: r.Cols, Cols: r.Rows, Norms: r.Norms, Matrix: make([]float32, len(r.Matrix))}
	inParallel((r.Rows+band-1)/band, func(from, to int) {
		for first := from * band; first < to*band; first += band {
			for j := range r.Cols {
				for i := first; i < min(first+band, r.Rows); i++ {
					t.Matrix[j*r.Rows+i] = r.Matrix[i*r.Cols+j]
				}
			}
		}
	})
	return t
}

// Recall takes a grade for each input forwards through the matrix, then back and forth until a
// round changes nothing. Under max-min it goes straight to that pair, unless a trace is wanted.
func (r *Recaller) Recall(row []float64, trace bool) (Resonance, error) {
	const mostProductRounds, smallestNormal = 100, 0x1p-126
	end, minMax := Resonance{Input: make([]float64, len(row)), Output: make([]float64, r.model.predictor.width)}, r.chain != nil
	if err := r.model.predictor.check(row, end.Output); err != nil {
		return Resonance{}, err
	}
	if end.Settled = minMax && !trace; end.Settled {
		r.chain.resonate(row, end.Input, end.Output)
		return end, nil
	}
	pass := func(direction *predictor, grades, results []float64) {
		if direction.infer(grades, results); trace {
			end.Trace = append(end.Trace, slices.Clone(results))
		}
	}
	forward, backward := r.directions()
	pass(forward, row, end.Output)
	before, height := make([]float64, len(end.Output)), slices.Max(end.Output)
	// Max-min only copies grades, so it always settles.
	for round := 0; !end.Settled && (minMax || round < mostProductRounds); round++ {
		copy(before, end.Output)
		pass(backward, end.Output, end.Input)
		pass(forward, end.Input, end.Output)
		faded := !minMax && height > 0 && slices.Max(end.Output) < smallestNormal
		end.Settled = slices.Equal(before, end.Output) && !faded
	}
	return end, nil
}

// RecallBatch is Recall for rows laid end to end, on every core. The first row that fails is
// reported as a *RowError.
func (r *Recaller) RecallBatch(rows []float64, trace bool) ([]Resonance, error) {
	inputs := len(r.model.Schema().Inputs)
	count, err := wholeRows(rows, inputs)
	if err != nil {
		return nil, err
	}
	ends := make([]Resonance, count)
	if err := eachRow(count, func(row int) (err error) {
		ends[row], err = r.Recall(rows[row*inputs:][:inputs], trace)
		return err
	}); err != nil {
		return nil, err
	}
	return ends, nil
}

// chain lines up the inputs and outputs of a max-min relation. Going back and forth carries a grade
// from one to another as far as the weakest entry on the best path between them allows. In the order
// in which Prim's algorithm adds them to a maximum spanning tree, that is the weakest tie in between.
type chain []chainLink

type chainLink struct {
	side, index int32 // the side is 0 for an input, and 1 for an output
	tie         int32 // the bits of the largest entry that joins it to an earlier link
}

func newChain(relation, transposed *Relation) chain {
	sides := [2]*Relation{relation, transposed}
	var loose [2]chain
	for side, r := range sides {
		for index := range r.Rows {
			loose[side] = append(loose[side], chainLink{side: int32(side), index: int32(index)})
		}
	}
	c := make(chain, 0, relation.Rows+relation.Cols)
	for len(c) < cap(c) {
		side, at, best := 0, 0, int32(-1)
		for s := range loose {
			for i, link := range loose[s] {
				if link.tie > best {
					side, at, best = s, i, link.tie
				}
			}
		}
		next, r, others := loose[side][at], sides[side], loose[1-side]
		c, loose[side] = append(c, next), slices.Delete(loose[side], at, at+1)
		entries := r.Matrix[int(next.index)*r.Cols:][:r.Cols]
		for i, link := range others {
			others[i].tie = max(link.tie, gradeBits(entries[link.index]))
		}
	}
	return c
}

// resonate carries the grades of a row down the chain and up it, and writes the pair that they reach.
func (c chain) resonate(row, inputs, outputs []float64) {
	reached, carried := make([]int32, len(c)), int32(0)
	for i, link := range c {
		if carried = min(carried, link.tie); link.side == 0 {
			carried = max(carried, gradeBits(float32(row[link.index])))
		}
		reached[i] = carried
	}
	pair, nextTie := [2][]float64{inputs, outputs}, int32(0)
	for i, link := range slices.Backward(c) {
		carried = max(reached[i], min(carried, nextTie))
		// An input's own grade comes back only through an entry, and the largest is one of its ties.
		pair[link.side][link.index], nextTie = asTyped(float64(gradeFromBits(min(carried, max(link.tie, nextTie))))), link.tie
	}
}
