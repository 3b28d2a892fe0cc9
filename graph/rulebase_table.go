package graph

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// grid is the number of terms of each input.
func (s System) grid() (grid kernels.Grid) {
	for _, input := range s.Inputs {
		grid = append(grid, len(input.Terms))
	}
	return grid
}

// listed returns a table's conditions as places in the one list of all terms.
func (t *RuleTable) listed(grid kernels.Grid, rules int) []int32 {
	conditions := make([]int32, rules*len(grid))
	for d, count := range grid {
		first, period := int32(grid[:d].Terms()), 0
		if t.Conditions == nil {
			period = grid[d+1:].Rules()
		}
		for r := range rules {
			switch at := r*len(grid) + d; {
			case t.Conditions == nil:
				conditions[at] = first + int32(r/period%count)
			case t.Conditions[at] < 0:
				conditions[at] = -1
			default:
				conditions[at] = first + t.Conditions[at]
			}
		}
	}
	return conditions
}

// fireTable gives each term of each output the summed strength of the table's rules.
func (s *inference) fireTable(block RuleBlock) {
	var grades []circuit.Value
	for d, input := range s.Inputs {
		for term := range input.Terms {
			grades = append(grades, s.condition(Clause{Variable: d, Term: term}))
		}
	}
	rules := len(block.Table.Conclusions) / len(s.Outputs)
	conditions := block.Table.listed(s.grid(), rules)
	for k, output := range s.Outputs {
		if output.Disabled {
			continue
		}
		tally := &kernels.Tally{Terms: len(grades), Labels: len(output.Terms), Inputs: len(s.Inputs), Conditions: conditions, Conclusions: make([]int32, rules)}
		certain := make([]float64, tally.Labels) // rules with no condition
		for r := range rules {
			label := block.Table.Conclusions[r*len(s.Outputs)+k]
			if label >= 0 && slices.Max(conditions[r*tally.Inputs:][:tally.Inputs]) < 0 {
				certain[label]++
				label = -1
			}
			tally.Conclusions[r] = label
		}
		sum := s.Tally
		if block.And == "product" || !slices.ContainsFunc(tally.Conclusions, func(label int32) bool { return label >= 0 }) {
			sum = s.productSums
		}
		for term, strength := range sum(tally, grades) {
			s.recalls[k] = append(s.recalls[k], recall{conclusion{term: term, implication: block.Implication}, s.Line(strength, 1, certain[term]), s.Constant(1)})
		}
	}
}

// productSums is a tally under the product. Rules that agree on the leading half of the inputs, and
// on the label, add up their products over the other half before they multiply.
func (f *formula) productSums(tally *kernels.Tally, grades []circuit.Value) []circuit.Value {
	product := func(terms []int32) circuit.Value {
		product := f.Constant(1)
		for _, term := range terms {
			if term >= 0 {
				product = f.Mul(product, grades[term])
			}
		}
		return product
	}
	type group struct {
		head  circuit.Value
		label int32
	}
	var groups []group
	tails := map[group][]circuit.Value{}
	for r, label := range tally.Conclusions {
		if terms := tally.Conditions[r*tally.Inputs:][:tally.Inputs]; label >= 0 {
			g := group{product(terms[:len(terms)/2]), label}
			if tails[g] == nil {
				groups = append(groups, g)
			}
			tails[g] = append(tails[g], product(terms[len(terms)/2:]))
		}
	}
	pairs := make([][]circuit.Value, tally.Labels)
	for _, g := range groups {
		pairs[g.label] = append(pairs[g.label], g.head, f.Add(tails[g]...))
	}
	sums := make([]circuit.Value, tally.Labels)
	for label := range sums {
		sums[label] = f.Dot(pairs[label]...)
	}
	return sums
}
