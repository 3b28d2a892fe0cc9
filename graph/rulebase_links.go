package graph

import (
	"cmp"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// Evidence is what some rows say about each rule of a full matrix. With f[n][r] for the firing of
// rule r on row n, and o[n][j] for the target's grade in label j, a competitive link settles at
// Links[j][r] / Totals[j]. Firings under about 1e-12 count as 0. The nodes have no gradient.
type Evidence struct {
	// Links is labels × rules: Σ_n f[n][r]·o[n][j].
	Links *G.Node
	// Totals has Σ_n o[n][j] for each label.
	Totals *G.Node
	// Peaks has each rule's largest firing.
	Peaks *G.Node
	// Strongest is rows × 1: the number of each row's strongest rule, the lowest on a tie.
	Strongest *G.Node
}

// mostMatrixRules is as far as float32 counts exactly.
const mostMatrixRules = 1 << 24

// WeighEvidence fires every combination of terms, the last input counting fastest, by the minimum
// of their grades or by their product. Grades is rows × terms, as from [Gaussian] with the same
// counts. Labels holds the targets' grades, for one output or for several side by side. No array of
// rows × rules is ever stored.
func WeighEvidence(grades, labels *G.Node, terms []int, product bool) (e Evidence, err error) {
	grid := kernels.Grid(slices.Clone(terms))
	if len(grid) == 0 || slices.Min(grid) < 1 || combinations(grid) > mostMatrixRules {
		return e, fmt.Errorf("graph: a rule matrix has from 1 to %d rules, but the counts of terms are %v", mostMatrixRules, grid)
	}
	if err := expect("the grades", grades, anyLength, grid.Terms()); err != nil {
		return e, err
	}
	rows := grades.Shape()[0]
	if err := expect("the labels' grades", labels, rows, anyLength); err != nil {
		return e, err
	}
	sums, sumsErr := (&op{
		name: fmt.Sprint("links ", grid, product), inputs: G.Nodes{grades, labels}, results: []tensor.Shape{{labels.Shape()[1], grid.Rules()}, {grid.Rules()}},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Links(out[0], out[1], kernels.LinkJob{Grades: in[0].Matrix, Targets: in[1].Matrix, Grid: grid, Product: product})
		},
	}).applyAll()
	f := newFormula(grades.Graph())
	totals, totalsErr := f.columnTotals(labels)
	strongest, err := f.layer("strongest", rows, []circuit.Value{f.strongest(f.rows(grades), grid, product)})
	if err := cmp.Or(sumsErr, totalsErr, err); err != nil {
		return e, err
	}
	return Evidence{Links: sums[0], Totals: totals, Peaks: sums[1], Strongest: strongest}, nil
}

func (f *formula) columnTotals(n *G.Node) (*G.Node, error) {
	source, result := f.rows(n), circuitResult{shape: tensor.Shape{n.Shape()[1]}, port: f.add(port{})}
	for j := range n.Shape()[1] {
		result.roots = append(result.roots, f.Total(result.port, j, f.Read(source, j)))
	}
	o, err := f.op("column totals", n.Shape()[0], []int{source}, result)
	if err != nil {
		return nil, err
	}
	return o.apply()
}

// strongest takes from each input the first term that is good enough: its best under the product,
// and under the minimum any that reaches the worst input's best.
func (f *formula) strongest(port int, grid kernels.Grid, product bool) circuit.Value {
	grades, best := make([][]circuit.Value, len(grid)), make([]circuit.Value, len(grid))
	for d, count := range grid {
		for term := range count {
			grades[d] = append(grades[d], f.Read(port, grid[:d].Terms()+term))
		}
		best[d] = f.Max(grades[d]...)
	}
	if !product {
		best = slices.Repeat([]circuit.Value{f.Min(best...)}, len(grid))
	}
	var places []circuit.Value
	for d := range grid {
		first := f.Constant(0)
		for term, grade := range slices.Backward(grades[d]) {
			first = f.IfLess(grade, best[d], first, f.Constant(float64(term)))
		}
		places = append(places, first, f.Constant(float64(grid[d+1:].Rules())))
	}
	return f.Dot(places...)
}
