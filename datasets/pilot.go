package datasets

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
)

// observation is a row's raw inputs, with one of its targets. A missing input is -Inf.
type observation struct {
	row int
	x   []float64
	y   float64
}

// pilot is a quick regression that outliers cannot pull: a linear regression and then boosted trees,
// both under Huber's loss.
type pilot struct {
	inputs []fuzzy.Column
	// slopes are those of the standardised inputs, followed by the intercept.
	slopes []float64
	trees  []tree
}

const (
	treeDepth = 4
	// Residuals count in full up to this quantile of their sizes.
	huberQuantile = 0.85
)

// tree is stored as a heap, from node 1. A node that does not split has the threshold +Inf.
type tree struct {
	input     [1 << treeDepth]int
	threshold [1 << treeDepth]float64
	leaves    [1 << treeDepth]float64
}

func (t *tree) child(node int, x []float64) int {
	if x[t.input[node]] > t.threshold[node] {
		return 2*node + 1
	}
	return 2 * node
}

func (p *pilot) predict(x []float64) float64 {
	y := p.slopes[len(p.slopes)-1]
	for d, slope := range p.slopes[:len(p.slopes)-1] {
		y += float64(slope * standardised(&p.inputs[d], x[d]))
	}
	for i := range p.trees {
		node := 1
		for range treeDepth {
			node = p.trees[i].child(node, x)
		}
		y += p.trees[i].leaves[node-1<<treeDepth]
	}
	return y
}

// standardised is 0 for text, and for a value outside the column's range.
func standardised(c *fuzzy.Column, value float64) float64 {
	if c.IsText() || value < c.Min || value > c.Max {
		return 0
	}
	return (value - c.Mean) / c.Scale
}

func fitPilot(inputs []fuzzy.Column, rows []observation) *pilot {
	const trees, inputsPerTree = 30, 64
	p := &pilot{inputs: inputs}
	p.fitLinear(rows)
	residuals := p.residuals(rows)
	sorted := make([][]int, min(len(inputs), trees*inputsPerTree))
	for d := range sorted {
		sorted[d] = rowSet(nil).within(nil, 0, len(rows))
		slices.SortFunc(sorted[d], func(a, b int) int { return cmp.Or(cmp.Compare(rows[a].x[d], rows[b].x[d]), a-b) })
	}
	for i := range trees {
		var tried []int
		for k := range min(len(sorted), inputsPerTree) {
			tried = append(tried, (i*inputsPerTree+k)%len(sorted))
		}
		p.trees = append(p.trees, growTree(rows, residuals, sorted, tried))
	}
	return p
}

func (p *pilot) residuals(rows []observation) []float64 {
	residuals := make([]float64, len(rows))
	for i, row := range rows {
		residuals[i] = row.y - p.predict(row.x)
	}
	return residuals
}

// sizeQuantile is a quantile of the absolute values.
func sizeQuantile(values []float64, share float64) float64 {
	sizes := make([]float64, len(values))
	for i, value := range values {
		sizes[i] = math.Abs(value)
	}
	slices.Sort(sizes)
	return sizes[int(share*float64(len(sizes)-1))]
}

// fitLinear starts from the median, and stays there if the inputs are many for the rows.
func (p *pilot) fitLinear(rows []observation) {
	const mostInputs, rowsPerInput, rounds, ridge = 64, 4, 6, 1e-3
	p.slopes = []float64{0}
	p.slopes[0] = order.Median(p.residuals(rows))
	width := len(p.inputs) + 1
	if len(p.inputs) > min(mostInputs, len(rows)/rowsPerInput) {
		return
	}
	p.slopes = append(make([]float64, width-1), p.slopes...)
	design := mat.NewDense(len(rows), width, nil)
	for i, row := range rows {
		for d := range p.inputs {
			design.Set(i, d, standardised(&p.inputs[d], row.x[d]))
		}
		design.Set(i, width-1, 1)
	}
	var gram mat.SymDense
	gram.SymOuterK(1, design.T())
	for d := range width {
		gram.SetSym(d, d, gram.At(d, d)+ridge)
	}
	var factor mat.Cholesky
	if !factor.Factorize(&gram) {
		return
	}
	for range rounds {
		var moments, step mat.VecDense
		moments.MulVec(design.T(), mat.NewVecDense(len(rows), winsorised(p.residuals(rows))))
		if factor.SolveVecTo(&step, &moments) != nil {
			return
		}
		floats.Add(p.slopes, step.RawVector().Data)
	}
}

// winsorised is the gradient of Huber's loss.
func winsorised(residuals []float64) []float64 {
	limit := sizeQuantile(residuals, huberQuantile)
	clipped := make([]float64, len(residuals))
	for i, residual := range residuals {
		clipped[i] = min(max(residual, -limit), limit)
	}
	return clipped
}

// growTree fits a tree to the residuals, and takes its predictions from them. Sorted has the rows'
// order by each input.
func growTree(rows []observation, residuals []float64, sorted [][]int, tried []int) (t tree) {
	const leastInLeaf, learningRate = 5, 0.4
	type tally struct{ n, sum, last float64 }
	gradients, nodes := winsorised(residuals), slices.Repeat([]int{1}, len(rows))
	totals := func() (of [2 << treeDepth]tally) {
		for i, node := range nodes {
			of[node].n++
			of[node].sum += gradients[i]
		}
		return of
	}
	for node := range t.threshold {
		t.threshold[node] = math.Inf(1)
	}
	for range treeDepth {
		all := totals()
		var best [1 << treeDepth]float64
		for _, d := range tried {
			var below [1 << treeDepth]tally
			for _, i := range sorted[d] {
				node, x := nodes[i], rows[i].x[d]
				left := &below[node]
				right := tally{n: all[node].n - left.n, sum: all[node].sum - left.sum}
				if x > left.last && min(left.n, right.n) >= leastInLeaf {
					if gain := left.sum*left.sum/left.n + right.sum*right.sum/right.n; gain > best[node] {
						best[node], t.input[node], t.threshold[node] = gain, d, left.last
					}
				}
				*left = tally{left.n + 1, left.sum + gradients[i], x}
			}
		}
		for i, row := range rows {
			nodes[i] = t.child(nodes[i], row.x)
		}
	}
	all := totals()
	for leaf, total := range all[len(t.leaves):] {
		t.leaves[leaf] = learningRate * total.sum / max(total.n, 1)
	}
	for i, node := range nodes {
		residuals[i] -= t.leaves[node-len(t.leaves)]
	}
	return t
}
