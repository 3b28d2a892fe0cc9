package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Gaussian grades each column d of x in terms[d] fuzzy sets: exp(−(x − c)² / 2σ²). The vectors
// centres and logWidths hold c and ln σ of all the sets, column after column, and the result has
// a column for each set.
func Gaussian(x, centres, logWidths *G.Node, terms []int) (*G.Node, error) {
	grid := kernels.Grid(slices.Clone(terms))
	if err := cmp.Or(expectTerms(centres, logWidths, grid), expect("the inputs", x, anyLength, len(grid))); err != nil {
		return nil, err
	}
	sets := func(in []operand) kernels.GaussianSets {
		return kernels.GaussianSets{X: in[0].Matrix, Centres: in[1].Data, LogWidths: in[2].Data, Grid: grid}
	}
	inputs := G.Nodes{x, centres, logWidths}
	return (&op{
		name: fmt.Sprint("gaussian ", grid), inputs: inputs, results: []tensor.Shape{{x.Shape()[0], grid.Terms()}},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) { r.Gaussian(out[0], sets(in)) },
		derive: func(upstream *G.Node) (G.Nodes, error) {
			return (&op{
				name: fmt.Sprint("gaussian gradient ", grid), inputs: append(inputs[:3:3], upstream), results: shapes(inputs...), gradientOf: inputs,
				record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
					r.GaussianGradient(kernels.GaussianGradients{X: out[0], Centres: out[1], LogWidths: out[2]}, in[3].Data, sets(in))
				},
			}).applyAll()
		},
	}).apply()
}

func expectTerms(centres, logWidths *G.Node, grid kernels.Grid) error {
	if len(grid) == 0 || slices.Min(grid) < 1 {
		return fmt.Errorf("graph: every input needs at least one term, but the counts are %v", grid)
	}
	return expectSets(centres, logWidths, grid.Terms())
}

func expectSets(centres, logWidths *G.Node, shape ...int) error {
	if centres != nil && centres == logWidths {
		return errors.New("graph: the centres and the log widths are one node; give each a name of its own")
	}
	return cmp.Or(expect("the centres", centres, shape...), expect("the log widths", logWidths, shape...))
}
