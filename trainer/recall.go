package trainer

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Recall takes rows of grades, laid end to end, forwards through a relation on a device's kernels.
// The results are those of the model's Predict, in float32.
func Recall(device kernels.Device, model *fuzzy.Model, rows []float32) ([]float32, error) {
	relation, err := checkRecall(model, rows)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return compose(device, rows, relation.Matrix, relation.Rows, kernelNorms[relation.Norms])
}

// Resonance is where two-way recall left a batch of rows.
type Resonance struct {
	Inputs, Outputs []float32
	// Settled is false for a row that was still changing after 100 rounds, or had faded to nothing.
	// Both happen only under max-product.
	Settled []bool
}

// Resonate is Recall back and forth until a round changes nothing, as a fuzzy.Recaller does it.
// Under max-min it is left to one, which needs no rounds and so outruns the kernels.
func Resonate(device kernels.Device, model *fuzzy.Model, rows []float32) (end Resonance, err error) {
	relation, err := checkRecall(model, rows)
	if err != nil || len(rows) == 0 {
		return end, err
	}
	if relation.Norms == fuzzy.MinMax {
		return resonateOnHost(model, rows)
	}
	norms, count, cols := kernelNorms[relation.Norms], len(rows)/relation.Rows, relation.Cols
	forward, err := newComposer(device, slices.Clone(rows), relation.Matrix, relation.Rows, norms)
	if err != nil {
		return end, err
	}
	defer forward.program.Close()
	backward, err := newComposer(device, make([]float32, count*cols), relation.Transposed().Matrix, cols, norms)
	if err != nil {
		return end, err
	}
	defer backward.program.Close()
	first, err := forward.apply(rows)
	if err != nil {
		return end, err
	}

	const mostProductRounds, smallestNormal = 100, 0x1p-126
	end.Outputs, end.Settled = first, make([]bool, count)
	for round, changed := 0, true; changed && round < mostProductRounds; round++ {
		before := end.Outputs
		if end.Inputs, err = backward.apply(before); err != nil {
			return end, err
		}
		if end.Outputs, err = forward.apply(end.Inputs); err != nil {
			return end, err
		}
		changed = !slices.Equal(before, end.Outputs)
		for row := range count {
			now := end.Outputs[row*cols:][:cols]
			faded := slices.Max(now) < smallestNormal && slices.Max(first[row*cols:][:cols]) > 0
			end.Settled[row] = !faded && slices.Equal(now, before[row*cols:][:cols])
		}
	}
	return end, nil
}

func resonateOnHost(model *fuzzy.Model, rows []float32) (end Resonance, err error) {
	recaller, err := model.Recaller()
	if err != nil {
		return end, err
	}
	pairs, err := recaller.RecallBatch(widen(rows), false)
	for _, pair := range pairs {
		end.Inputs, end.Outputs = append(end.Inputs, narrow(pair.Input)...), append(end.Outputs, narrow(pair.Output)...)
		end.Settled = append(end.Settled, pair.Settled)
	}
	return end, err
}

func checkRecall(model *fuzzy.Model, rows []float32) (*fuzzy.Relation, error) {
	relation, err := model.Relation()
	if err != nil {
		return nil, err
	}
	inputs := model.Schema().Inputs
	if left := len(rows) % len(inputs); left > 0 {
		return nil, fmt.Errorf("row %d ends before column %q: a row has %d grades", len(rows)/len(inputs)+1, inputs[left].Name, len(inputs))
	}
	if at := slices.IndexFunc(rows, func(grade float32) bool { return !(grade >= 0 && grade <= 1) }); at >= 0 {
		return nil, fmt.Errorf("row %d, column %q: %v is not a grade from 0 to 1", at/len(inputs)+1, inputs[at%len(inputs)].Name, rows[at])
	}
	return relation, nil
}

// composer takes x, which has n columns, through m, which has n rows.
type composer struct {
	program *graph.Program
	x, y    *G.Node
}

func newComposer(device kernels.Device, x, m []float32, n int, norms graph.Norms) (c composer, err error) {
	g := G.NewGraph()
	c.x = graph.Input(g, "x", x, len(x)/n, n)
	if c.y, err = graph.Compose(c.x, graph.Input(g, "m", m, n, len(m)/n), graph.Composition{Norms: norms}); err == nil {
		c.program, err = graph.Compile(device, c.y)
	}
	return c, err
}

// apply overwrites the x that the composer was made with.
func (c composer) apply(x []float32) ([]float32, error) {
	if err := c.program.Set(c.x, x); err != nil {
		return nil, err
	}
	return evaluate(c.program, c.y)
}

// compose uses a composer once.
func compose(device kernels.Device, x, m []float32, n int, norms graph.Norms) ([]float32, error) {
	defer collectIfLarge(len(m) + len(x)/n*len(m)/n)
	c, err := newComposer(device, x, m, n, norms)
	if err != nil {
		return nil, err
	}
	defer c.program.Close()
	return evaluate(c.program, c.y)
}
