package fuzzy

import (
	"fmt"
	"slices"
)

// Resonance is where two-way recall ended.
type Resonance struct {
	// Input and Output are the pair that was reached.
	Input, Output []float64
	// Rounds counts the trips from the outputs to the inputs and back.
	Rounds int
	// Settled is false if the pair was still changing after 100 rounds, or faded away to nothing.
	// Both happen only under max-product.
	Settled bool
	// Trace, if asked for, holds what each pass gave: the outputs, then the inputs and the outputs of
	// each round.
	Trace [][]float64
}

// Recaller runs a relation in both directions. It holds a transposed copy of the matrix, and is
// safe to use from many goroutines.
type Recaller struct {
	forward, backward *predictor
	norms             Norms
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
	reversed := Schema{Inputs: m.Schema().Outputs, Outputs: m.Schema().Inputs}
	return &Recaller{m.predictor, newPredictor(reversed, relation.Transposed()), relation.Norms}, nil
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
// round changes nothing.
func (r *Recaller) Recall(row []float64, trace bool) (Resonance, error) {
	const mostProductRounds, smallestNormal = 100, 0x1p-126
	end := Resonance{Input: make([]float64, r.backward.width), Output: make([]float64, r.forward.width)}
	if _, err := r.forward.predict(row, end.Output); err != nil {
		return Resonance{}, err
	}
	record := func(passes ...[]float64) {
		for i := 0; trace && i < len(passes); i++ {
			end.Trace = append(end.Trace, slices.Clone(passes[i]))
		}
	}
	record(end.Output)
	before, height := make([]float64, len(end.Output)), slices.Max(end.Output)
	sentBack, sentOn := make([]float64, len(end.Output)), make([]float64, len(end.Input))
	// Max-min only copies grades, so it always settles.
	for !end.Settled && (r.norms == MinMax || end.Rounds < mostProductRounds) {
		copy(before, end.Output)
		r.pass(r.backward, end.Output, sentBack, end.Input)
		r.pass(r.forward, end.Input, sentOn, end.Output)
		record(end.Input, end.Output)
		end.Rounds++
		faded := r.norms == MaxProduct && height > 0 && slices.Max(end.Output) < smallestNormal
		end.Settled = slices.Equal(before, end.Output) && !faded
	}
	return end, nil
}

// pass takes grades through one direction. Under max-min they only rise from round to round, so
// only those above what was sent before can change the results.
func (r *Recaller) pass(direction *predictor, grades, sent, results []float64) {
	if r.norms == MaxProduct {
		direction.infer(grades, results)
		return
	}
	for i, grade := range grades {
		if grade == sent[i] {
			sent[i] = 0
		} else {
			sent[i] = grade
		}
	}
	raised := make([]float64, len(results))
	direction.system.Infer(sent, raised)
	for j, grade := range raised {
		if float32(grade) > float32(results[j]) {
			results[j] = asTyped(grade)
		}
	}
	copy(sent, grades)
}

// RecallBatch is Recall for rows laid end to end, on every core. The first row that fails is
// reported as a *RowError.
func (r *Recaller) RecallBatch(rows []float64, trace bool) ([]Resonance, error) {
	inputs := r.backward.width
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
