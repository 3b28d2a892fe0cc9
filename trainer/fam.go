package trainer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

func init() {
	recipes["fam"] = recipe{takes: "--from --terms --terms-of --encoding --prototypes --dcl --count-weights", check: checkFAM, prepare: prepareFrom, plan: planFAM}
}

func checkFAM(o Options) error {
	if encoding := cmp.Or(o.Encoding, CorrelationMinimum); encoding != CorrelationMinimum && encoding != CorrelationProduct {
		return fmt.Errorf("a FAM bank takes --encoding min or product, not %s", encoding)
	}
	return checkLabels(o)
}

// famRecipe finds the rules of a FAM bank by product-space clustering, after Kosko.
type famRecipe struct {
	*job
	frame         bank
	axes          []axis
	counts        []int
	rules, placed int
	method        string
}

func planFAM(j *job) (plan, error) {
	const usualPoints = 101
	if err := j.checkColumns(); err != nil {
		return plan{}, err
	}
	learnt := fuzzy.RuleBlock{Name: "learnt", And: fuzzy.AndMin, Implication: fuzzy.AndMin, WeighSets: true}
	if j.Encoding == CorrelationProduct {
		learnt.Implication = fuzzy.AndProduct
	}
	r := &famRecipe{job: j, axes: axesOf(j.data.Schema)}
	r.frame = j.outline(learnt, r.axes)
	var err error
	if r.counts, err = j.labelCounts(r.frame.RuleBase, r.axes, []int{7, 5, 3}, r.fills); err != nil {
		return plan{}, err
	}
	for i, a := range r.axes {
		v := r.frame.Variable(i)
		if len(v.Terms) == 0 {
			v.Terms = fuzzy.EvenVariable(v.Name, v.Min, v.Max, termNames(a, r.counts[i])...).Terms
		} else if isSugeno(r.frame.RuleBase, i) {
			return plan{}, fmt.Errorf("the terms of %q are numbers or formulas, and a FAM bank concludes fuzzy sets: give --from a Mamdani system", v.Name)
		}
	}
	for k := range r.frame.Outputs {
		output := &r.frame.Outputs[k]
		output.Aggregation, output.Defuzzifier, output.Resolution = fuzzy.OrSum, fuzzy.ByCentroid, cmp.Or(output.Resolution, usualPoints)
	}
	if err := r.frame.Check(); err != nil {
		return plan{}, fmt.Errorf("the system of --from cannot be part of a FAM bank: %w", err)
	}
	if err := r.sampleEveryLabel(); err != nil {
		return plan{}, err
	}
	return plan{fit: r.fit, summary: func() string {
		return fmt.Sprintf("a FAM bank of %s, from %s placed by %s", english.Plural(r.rules, "rule", ""), english.Plural(r.placed, "prototype", ""), r.method)
	}}, nil
}

// sampleEveryLabel samples the outputs finely if a label would vanish between their points.
func (r *famRecipe) sampleEveryLabel() (err error) {
	if r.frame.MissedTerms(fuzzy.VanishingShare) == nil {
		return nil
	}
	points := r.frame.FinePoints()
	r.note(fmt.Sprintf("The outputs are sampled at %d points, so that no label falls between two.", points))
	r.frame.RuleBase, _, err = r.frame.Resample(points)
	return err
}

// fills reports whether the rows are enough for even labels: the cells that they reach hold a few each.
func (r *famRecipe) fills(grid []int) bool {
	const rowsInACell = 3
	rows, reached, terms := r.sample(r.data.Rows, 100_000), map[string]bool{}, make([]int32, len(grid))
	for point := range slices.Chunk(r.points(rows, rand.New(rand.NewPCG(r.Seed, 4))), len(grid)+len(r.frame.Outputs)) {
		for d, count := range grid {
			terms[d] = int32(math.Round(min(max(point[d], 0), 1) * float64(count-1)))
		}
		reached[string(terms)] = true
	}
	return rowsInACell*len(reached) <= rows.N
}

func (r *famRecipe) fit(run run) (*fuzzy.Model, int, error) {
	const fewRows = 500 // among so few, a prototype between two rows may lie in a cell that neither reaches
	const mostPrototypes, enoughRows, rowsForEach = 1 << 15, 1 << 17, 4
	random, dimensions := rand.New(rand.NewPCG(r.Seed, 4)), len(r.counts)
	wanted := cmp.Or(r.Prototypes, int(min(cells(r.counts), mostPrototypes, float64(max(run.rows.N/2, min(run.rows.N, fewRows))))))
	clustered := r.sample(run.rows, max(enoughRows, rowsForEach*min(wanted, run.rows.N)))
	points := r.points(clustered, random)
	prototypes := distinctPoints(points, dimensions, wanted, random)
	if r.Prototypes == 0 {
		prototypes = append(prototypes, distinctPoints(r.indicated(points), dimensions, (wanted+3)/4, random)...)
	}
	r.placed = len(prototypes) / dimensions
	steps, err := r.place(prototypes, points, random)
	if err != nil {
		return nil, 0, err
	}
	b, expert := r.frame.copy(), expertOf(r.frame)
	occupied := r.addRules(b, expert, prototypes, r.points(r.sample(run.rows, 100_000), random))
	kept, _ := expert.counts()
	r.rules = b.Blocks[0].Len() + kept
	score, err := r.scoreOf(b.RuleBase, r.sample(run.rows, reportedRows))
	if err != nil {
		return nil, 0, err
	}
	grid := r.counts[:len(b.Inputs)]
	r.findings = []string{
		fmt.Sprintf("The prototypes lie in %s, and give a rule to %d of the %s combinations of %s labels.", english.Plural(occupied, "cell", ""), b.Blocks[0].Len(), count(cells(grid)), times(grid)),
		fmt.Sprintf("On %d training rows: %s.", score.Rows, brief(score)),
	}
	if clustered.N < run.rows.N {
		r.findings[0] += fmt.Sprintf(" They were placed among a sample of %s.", english.Plural(clustered.N, "row", ""))
	}
	if len(expert.rules) > 0 {
		r.findings = append(r.findings, fmt.Sprintf("The expert has %s.", expert))
	}
	model, err := fuzzy.New(r.data.Schema, b.RuleBase)
	return model, steps, err
}

// points joins each row's inputs and targets, with every range scaled to [0, 1]. Rows with weights
// are drawn in proportion to them.
func (r *famRecipe) points(rows datasets.Rows, random *rand.Rand) []float64 {
	columns, owed := make([][]float64, len(r.axes)), random.Float64()
	parallel.For(len(columns), func(i int) { columns[i] = r.axes[i].raw(columnOf(rows, i)) })
	points := make([]float64, 0, rows.N*len(columns))
	for row := range rows.N {
		if owed++; rows.Weights != nil {
			owed += float64(rows.Weights[row]) - 1
		}
		for ; owed >= 1 || len(points) == 0; owed-- {
			for i, column := range columns {
				v := r.frame.Variable(i)
				points = append(points, (column[row]-v.Min)/(v.Max-v.Min))
			}
		}
	}
	return points
}

// indicated is the points at which an indicator holds. They may be too rare for an even draw to reach.
func (r *famRecipe) indicated(points []float64) (found []float64) {
	for point := range slices.Chunk(points, len(r.axes)) {
		for i := range r.axes {
			if r.axes[i].indicator && point[i] > 0.5 {
				found = append(found, point...)
				break
			}
		}
	}
	return found
}

// distinctPoints draws up to so many.
func distinctPoints(points []float64, dimensions, wanted int, random *rand.Rand) (drawn []float64) {
	seen := map[string]bool{}
	for _, i := range random.Perm(len(points) / dimensions) {
		if len(seen) == wanted {
			break
		}
		point := points[i*dimensions:][:dimensions]
		if key, _ := binary.Append(nil, binary.NativeEndian, point); !seen[string(key)] {
			seen[string(key)], drawn = true, append(drawn, point...)
		}
	}
	return drawn
}

// cell is a combination of terms, the outputs' too, with the number of points in it.
type cell struct {
	terms  []int32
	points int
}

// addRules makes a rule of the fullest cell for each combination of conditions, and returns the
// number of cells that hold a prototype. A few prototypes are a poor vote, so among cells whose
// counts differ by no more than chance, the one with the most rows wins.
func (r *famRecipe) addRules(b bank, expert expert, prototypes, rows []float64) int {
	occupied, inputs, rowsIn := occupiedCells(b, prototypes), len(b.Inputs), map[string]int{}
	for _, c := range occupiedCells(b, rows) {
		rowsIn[string(c.terms)] = c.points
	}
	for rest := occupied; len(rest) > 0; {
		end := 1
		for end < len(rest) && slices.Equal(rest[end].terms[:inputs], rest[0].terms[:inputs]) {
			end++
		}
		rivals := slices.DeleteFunc(slices.Clone(rest[:end]), func(c cell) bool { return c.rule(inputs, expert).Then == nil })
		if rest = rest[end:]; len(rivals) == 0 {
			continue
		}
		most := slices.MaxFunc(rivals, func(x, y cell) int { return x.points - y.points }).points
		rivals = slices.DeleteFunc(rivals, func(c cell) bool { return float64(most-c.points) > 2*math.Sqrt(float64(most+c.points)) })
		winner := slices.MaxFunc(rivals, func(x, y cell) int { return cmp.Or(rowsIn[string(x.terms)]-rowsIn[string(y.terms)], x.points-y.points) })
		rule := winner.rule(inputs, expert)
		if r.CountWeights {
			rule.Weight = float64(winner.points) / float64(r.placed)
		}
		b.Blocks[0].Add(rule)
	}
	return len(occupied)
}

// rule has the cell's conclusions that the expert allows.
func (c cell) rule(inputs int, expert expert) fuzzy.IfThen {
	rule := fuzzy.IfThen{Weight: 1}
	for i, term := range c.terms {
		if clause := (fuzzy.Clause{Variable: i, Term: int(term)}); i < inputs {
			rule.If.Clauses = append(rule.If.Clauses, clause)
		} else if expert.allows(c.terms[:inputs], i-inputs, clause.Term) {
			rule.Then = append(rule.Then, clause)
		}
	}
	return rule
}

// occupiedCells are in rising order. A point takes its best term on each axis or, where none
// reaches, the one with the nearest peak.
func occupiedCells(b bank, points []float64) (occupied []cell) {
	peaks := make([][]float64, len(b.Inputs)+len(b.Outputs))
	for i := range peaks {
		v := b.Variable(i)
		for t := range v.Terms {
			peaks[i] = append(peaks[i], peak(&v.Terms[t], v.Min, v.Max))
		}
	}
	best := make([]int32, len(points))
	parallel.Spans(len(points), 1, func(from, to int) {
		for at := from; at < to; at++ {
			i := at % len(peaks)
			v, bestFit := b.Variable(i), math.Inf(-1)
			x := v.Min + points[at]*(v.Max-v.Min)
			for t := range v.Terms {
				if fit := cmp.Or(v.Terms[t].Grade(x), -math.Abs(x-peaks[i][t])); fit > bestFit {
					best[at], bestFit = int32(t), fit
				}
			}
		}
	})
	all := slices.Collect(slices.Chunk(best, len(peaks)))
	slices.SortFunc(all, slices.Compare)
	for i, terms := range all {
		if i == 0 || !slices.Equal(terms, all[i-1]) {
			occupied = append(occupied, cell{terms: terms})
		}
		occupied[len(occupied)-1].points++
	}
	return occupied
}
