package trainer

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// evidence is what rows say of each rule of a full matrix. With f for a rule's firing and o for
// the target's grade in a label, the link between them is Σ f·o / Σ o.
type evidence struct {
	grid kernels.Grid
	// sums is labels × rules, and totals has one for each label. The outputs' labels lie side by side.
	sums, totals []float64
	// peaks is each rule's largest firing, and strongest marks those that are some row's best.
	peaks     []float32
	strongest []bool
}

func gridOf(b bank) (grid kernels.Grid) {
	for _, input := range b.Inputs {
		grid = append(grid, len(input.Terms))
	}
	return grid
}

// checkMatrix refuses a full matrix that is too large, before anything is allocated.
func (j *job) checkMatrix(grid []int, labels int) error {
	const remedy = "ask for fewer labels with --terms or --terms-of, leave inputs out with --ignore, or use --model sugeno"
	rules := cells(grid)
	if rules > mostRules {
		return fmt.Errorf("the labels of %d inputs make a full matrix of %s rules, and the limit is %d: %s", len(grid), count(rules), mostRules, remedy)
	}
	return j.checkMemory("a full matrix of "+count(rules)+" rules", rules*float64(24*labels+32*len(grid)), remedy)
}

func labelsOf(b bank) (labels int) {
	for _, output := range b.Outputs {
		labels += len(output.Terms)
	}
	return labels
}

func newEvidence(b bank) *evidence {
	grid, labels := gridOf(b), labelsOf(b)
	rules := grid.Rules()
	return &evidence{grid, make([]float64, labels*rules), make([]float64, labels), make([]float32, rules), make([]bool, rules)}
}

// grades has each row's grades in the terms of the inputs, and its target's in the outputs' labels,
// times its weight.
func (j *job) grades(b bank, rows datasets.Rows) (terms, labels *G.Node, err error) {
	var variables []graph.Variable
	for i, axes := 0, axesOf(j.data.Schema); i < len(axes); i++ {
		variables = append(variables, b.scaledVariable(i, axes))
		variables[i].Disabled = false
	}
	nodes := newRowNodes(G.NewGraph(), "graded", rows)
	terms, termsErr := gradeLayer(nodes.x, variables[:len(b.Inputs)])
	labels, err = gradeLayer(nodes.y, variables[len(b.Inputs):])
	if err = cmp.Or(termsErr, err); err != nil || rows.Weights == nil {
		return terms, labels, err
	}
	weighted, err := j.compute(labels)
	width := labelsOf(b)
	for at := range weighted[0] {
		weighted[0][at] *= rows.Weights[at/width]
	}
	if err != nil {
		return nil, nil, err
	}
	return terms, graph.Input(nodes.x.Graph(), "weighted labels", weighted[0], rows.N, width), nil
}

// weigh adds what some rows say to the evidence. If the training rows are spooled, it reads them all.
func (j *job) weigh(e *evidence, b bank, rows datasets.Rows) error {
	const longestRun, gradeBytes = 1 << 17, 8
	run := int(max(1, min(longestRun, j.memory()/batchShare/int64(gradeBytes*(e.grid.Terms()+len(e.totals))))))
	return j.eachRun(rows, run, func(some datasets.Rows) error {
		terms, labels, err := j.grades(b, some)
		if err != nil {
			return err
		}
		return j.addEvidence(e, terms, labels, b.isProduct())
	})
}

func (j *job) addEvidence(e *evidence, terms, labels *G.Node, product bool) error {
	nodes, err := graph.WeighEvidence(terms, labels, e.grid, product)
	if err != nil {
		return err
	}
	results, err := j.compute(nodes.Links, nodes.Totals, nodes.Peaks, nodes.Strongest)
	for k, sums := range [][]float64{e.sums, e.totals} {
		for i, sum := range results[k] {
			sums[i] += float64(sum)
		}
	}
	for r, peak := range results[2] {
		e.peaks[r] = max(e.peaks[r], peak)
	}
	for _, r := range results[3] {
		e.strongest[int(r)] = true
	}
	return err
}

// fade makes the rows so far count less.
func (e *evidence) fade(factor float64) {
	for _, values := range [][]float64{e.sums, e.totals} {
		for i := range values {
			values[i] *= factor
		}
	}
	for r := range e.peaks {
		e.peaks[r] *= float32(factor)
	}
}

// competeInTurn replaces the links by those that one pass over shuffled rows leaves.
func (j *job) competeInTurn(e *evidence, b bank, rows datasets.Rows) error {
	const rate, mostWork, rowsInRun = 0.05, 1e11, 4096
	if work := float64(len(e.sums)) * float64(rows.N); work > mostWork {
		return fmt.Errorf("--sequential would update %d links for each of %d rows, which is too many: leave it out to solve for them at once", len(e.sums), rows.N)
	}
	clear(e.sums)
	firings, shuffled := make([]float64, len(e.peaks)), make([]uint32, rows.N)
	for i, row := range rand.New(rand.NewPCG(j.Seed, 3)).Perm(rows.N) {
		shuffled[i] = uint32(row)
	}
	for picked := range slices.Chunk(shuffled, rowsInRun) {
		terms, labels, err := j.grades(b, rows.Take(picked))
		if err != nil {
			return err
		}
		grades, err := j.compute(terms, labels)
		for n := range picked {
			if err := cmp.Or(err, j.cancelledAt(n)); err != nil {
				return err
			}
			fireAll(firings, grades[0][n*e.grid.Terms():], e.grid, b.isProduct())
			e.compete(firings, grades[1][n*len(e.totals):][:len(e.totals)], rate)
		}
	}
	return nil
}

// compete moves each label's links towards the firings of one row, as far as its target is that label.
func (e *evidence) compete(firings []float64, labels []float32, rate float64) {
	for label, grade := range labels {
		links, step := e.sums[label*len(firings):][:len(firings)], min(1, rate*float64(grade))
		for r, firing := range firings {
			links[r] += step * (firing - links[r])
		}
		e.totals[label] = 1
	}
}

// fireAll fires every rule of a full matrix on one row.
func fireAll(firings []float64, terms []float32, grid kernels.Grid, product bool) {
	firings[0] = 1
	rules := 1
	for _, count := range grid {
		for r := rules*count - 1; r >= 0; r-- {
			if before, grade := firings[r/count], float64(terms[r%count]); product {
				firings[r] = before * grade
			} else {
				firings[r] = min(before, grade)
			}
		}
		rules, terms = rules*count, terms[count:]
	}
}

func (e *evidence) link(rule, label int) float64 {
	if e.totals[label] == 0 {
		return 0
	}
	return e.sums[label*len(e.peaks)+rule] / e.totals[label]
}

// conclude gives each rule, for each output, the label with its largest link among those that the
// expert allows. The result is rules × outputs, with none where no row links the rule to any.
func (e *evidence) conclude(b bank) []int32 {
	conclusions, expert, terms := make([]int32, 0, len(e.peaks)*len(b.Outputs)), expertOf(b), make([]int32, len(e.grid))
	for r := range e.peaks {
		first := 0
		for k := range b.Outputs {
			best, largest := none, 0.0
			for label := range b.Outputs[k].Terms {
				if link := e.link(r, first+label); link > largest && expert.allows(terms, k, label) {
					best, largest = label, link
				}
			}
			conclusions, first = append(conclusions, int32(best)), first+len(b.Outputs[k].Terms)
		}
		nextCell(terms, e.grid)
	}
	return conclusions
}

// nextCell counts through the combinations of terms, the last input fastest.
func nextCell(terms []int32, grid kernels.Grid) {
	for d := len(grid) - 1; d >= 0; d-- {
		if terms[d]++; int(terms[d]) < grid[d] {
			return
		}
		terms[d] = 0
	}
}

// supports reports whether a rule survives deletion: by its firing or, with a least link, by its links.
func (e *evidence) supports(rule int, leastLink float64) bool {
	const leastFiring = 0.1
	if leastLink == 0 {
		return e.peaks[rule] >= leastFiring || e.strongest[rule]
	}
	largest := math.Inf(-1)
	for label := range e.totals {
		largest = max(largest, e.link(rule, label))
	}
	return largest >= leastLink
}

// reaches reports whether a row lay well within a rule. Tuned labels may be so wide that a rule
// fires strongly on rows that belong to its neighbours.
func (e *evidence) reaches(rule int) bool { return e.strongest[rule] && e.peaks[rule] >= 0.5 }
