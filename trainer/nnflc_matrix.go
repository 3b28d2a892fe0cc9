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

// grades gives each row's grades in the terms of the inputs, and its target's in the outputs' labels.
func (b bank) grades(axes []axis, rows datasets.Rows) (terms, labels []float32) {
	terms, labels = make([]float32, 0, rows.N*gridOf(b).Terms()), make([]float32, 0, rows.N*labelsOf(b))
	for r := range rows.N {
		for i, a := range axes {
			v, x := b.Variable(i), a.raw(valueAt(rows, r, i))
			if v.Clamp {
				x = min(max(x, v.Min), v.Max)
			}
			for t := range v.Terms {
				switch grade := float32(min(v.Terms[t].Grade(x), 1)); {
				case i < len(b.Inputs):
					terms = append(terms, grade)
				case rows.Weights != nil:
					labels = append(labels, grade*rows.Weights[r])
				default:
					labels = append(labels, grade)
				}
			}
		}
	}
	return terms, labels
}

// weigh adds what some rows say to the evidence. If the training rows are spooled, it reads them all.
func (j *job) weigh(e *evidence, b bank, rows datasets.Rows) error {
	const longestRun, gradeBytes = 1 << 17, 8
	var all source = heldRows{rows}
	if j.data.Spool != nil {
		all = j.data.Spool
	}
	run := int(max(1, min(longestRun, j.memory()/batchShare/int64(gradeBytes*(e.grid.Terms()+len(e.totals))))))
	for from := 0; from < all.Len(); from += run {
		some := blankRows(rows, min(run, all.Len()-from))
		if err := cmp.Or(j.ctx.Err(), all.Read(some, from)); err != nil {
			return err
		}
		terms, labels := b.grades(axesOf(j.data.Schema), some)
		if err := e.add(j.device, terms, labels, b.isProduct()); err != nil {
			return err
		}
	}
	return nil
}

func (e *evidence) add(device kernels.Device, terms, labels []float32, product bool) error {
	g, rows := G.NewGraph(), len(labels)/len(e.totals)
	nodes, err := graph.WeighEvidence(graph.Input(g, "terms", terms, rows, e.grid.Terms()), graph.Input(g, "labels", labels, rows, len(e.totals)), e.grid, product)
	if err != nil {
		return err
	}
	program, err := graph.Compile(device, nodes.Links, nodes.Totals, nodes.Peaks, nodes.Strongest)
	if err != nil {
		return err
	}
	defer program.Close()
	err = program.Run()
	read := func(node *G.Node) (values []float32) {
		if err == nil {
			values, err = program.Read(node)
		}
		return values
	}
	for i, sum := range read(nodes.Links) {
		e.sums[i] += float64(sum)
	}
	for i, total := range read(nodes.Totals) {
		e.totals[i] += float64(total)
	}
	for r, peak := range read(nodes.Peaks) {
		e.peaks[r] = max(e.peaks[r], peak)
	}
	for _, r := range read(nodes.Strongest) {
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
	const rate, mostWork = 0.05, 1e11
	if work := float64(len(e.sums)) * float64(rows.N); work > mostWork {
		return fmt.Errorf("--sequential would update %d links for each of %d rows, which is too many: leave it out to solve for them at once", len(e.sums), rows.N)
	}
	clear(e.sums)
	axes, firings := axesOf(j.data.Schema), make([]float64, len(e.peaks))
	for n, r := range rand.New(rand.NewPCG(j.Seed, 3)).Perm(rows.N) {
		if err := j.cancelledAt(n); err != nil {
			return err
		}
		terms, labels := b.grades(axes, rows.Slice(r, r+1))
		fireAll(firings, terms, e.grid, b.isProduct())
		e.compete(firings, labels, rate)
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

// listRules makes a table of the rules of a full matrix that conclude something.
func listRules(grid kernels.Grid, conclusions []int32) *graph.RuleTable {
	table, terms := new(graph.RuleTable), make([]int32, len(grid))
	for labels := range slices.Chunk(conclusions, len(conclusions)/grid.Rules()) {
		if slices.Max(labels) != none {
			table.Conditions, table.Conclusions = append(table.Conditions, terms...), append(table.Conclusions, labels...)
		}
		nextCell(terms, grid)
	}
	return table
}

// fullMatrix undoes listRules and combination.
func (b bank) fullMatrix() []int32 {
	grid := gridOf(b)
	matrix := slices.Repeat([]int32{none}, grid.Rules()*len(b.Outputs))
	var fill func(cell int, conditions, conclusions []int32)
	fill = func(cell int, conditions, conclusions []int32) {
		if len(conditions) == 0 {
			copy(matrix[cell*len(conclusions):], conclusions)
			return
		}
		count := grid[len(grid)-len(conditions)]
		for term := range count {
			if conditions[0] == none || int(conditions[0]) == term {
				fill(cell*count+term, conditions[1:], conclusions)
			}
		}
	}
	for r := range b.learnt() {
		conditions, conclusions := b.row(r)
		fill(0, conditions, conclusions)
	}
	return matrix
}

// combine merges rules with the same conclusions that differ in one input and cover all its terms,
// until none are left to merge. It never drops an input that is marked as kept.
func (b bank) combine(kept []bool) *graph.RuleTable {
	b.table = &graph.RuleTable{Conditions: slices.Clone(b.table.Conditions), Conclusions: b.table.Conclusions}
	// A rule's key has a digit for each input that has a choice of terms, with 0 for none.
	grid, strides, stride := gridOf(b), make([]int, len(b.Inputs)), 1
	for d, count := range grid {
		if count > 1 {
			strides[d], stride = stride, stride*(count+1)
		}
	}
	keys, byKey, merged := make([]int, b.learnt()), make(map[int]int32, b.learnt()), make([]bool, b.learnt())
	for r := range keys {
		conditions, _ := b.row(r)
		for d, term := range conditions {
			keys[r] += strides[d] * int(term+1)
		}
		byKey[keys[r]] = int32(r)
	}
	merge := func(r, d int) bool {
		conditions, conclusions := b.row(r)
		if merged[r] || conditions[d] != 0 {
			return false
		}
		for term := 1; term < grid[d]; term++ {
			other, found := byKey[keys[r]+term*strides[d]]
			if _, theirs := b.row(int(other)); !found || !slices.Equal(conclusions, theirs) {
				return false
			}
		}
		for term := range grid[d] {
			key := keys[r] + term*strides[d]
			merged[byKey[key]] = term > 0
			delete(byKey, key)
		}
		conditions[d], keys[r] = none, keys[r]-strides[d]
		byKey[keys[r]] = int32(r)
		return true
	}
	for changed := true; changed; {
		changed = false
		for d := len(grid) - 1; d >= 0; d-- {
			for r := 0; r < len(keys) && !kept[d] && grid[d] > 1; r++ {
				changed = merge(r, d) || changed
			}
		}
	}
	table := new(graph.RuleTable)
	for r := range keys {
		if conditions, conclusions := b.row(r); !merged[r] {
			table.Conditions, table.Conclusions = append(table.Conditions, conditions...), append(table.Conclusions, conclusions...)
		}
	}
	return table
}
