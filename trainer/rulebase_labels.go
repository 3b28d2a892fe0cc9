package trainer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func checkLabels(o Options) error {
	const most = 1000
	for name, terms := range o.TermsOf {
		if terms < 1 || terms > most {
			return fmt.Errorf("--terms-of %s=%d: a variable has from 1 to %d labels", name, terms, most)
		}
	}
	if o.Terms == 1 || o.Terms > most {
		return fmt.Errorf("--terms must be from 2 to %d", most)
	}
	return checkFrom(o)
}

// outline is the variables of a rule base that is yet to be learnt, with an expert's terms and rules.
// Its first block is for the learnt rules.
func (j *job) outline(learnt fuzzy.RuleBlock, axes []axis) bank {
	if expert := j.fromRules(); expert != nil {
		b := bank{RuleBase: expert}.copy()
		b.Fuzzylite, b.Blocks = false, slices.DeleteFunc(b.Blocks, func(block fuzzy.RuleBlock) bool { return block.Len() == 0 })
		for i := range b.Blocks {
			learnt.Or = cmp.Or(learnt.Or, b.Blocks[i].Or)
			b.Blocks[i].Name, b.Blocks[i].Implication = cmp.Or(b.Blocks[i].Name, "expert"), cmp.Or(b.Blocks[i].Implication, learnt.Implication)
		}
		b.Blocks = slices.Insert(b.Blocks, 0, learnt)
		for i, a := range axes {
			v := b.Variable(i)
			v.Min, v.Max = a.extent(v)
		}
		return b
	}
	base := &fuzzy.RuleBase{Blocks: []fuzzy.RuleBlock{learnt}}
	for i, a := range axes {
		v := fuzzy.Variable{Name: a.name}
		if v.Min, v.Max = a.extent(&v); i < j.data.Schema.Features() {
			base.Inputs = append(base.Inputs, v)
		} else {
			base.Outputs = append(base.Outputs, fuzzy.OutputVariable{Variable: v})
		}
	}
	return bank{RuleBase: base}
}

// labelCounts is the number of labels of each variable. Unless the options say, an output gets 7 and
// an input the first of the choices whose grid fits, and none more than it has values.
func (j *job) labelCounts(base *fuzzy.RuleBase, axes []axis, choices []int, fits func(grid []int) bool) ([]int, error) {
	const outputLabels = 7
	rows := j.sample(j.data.Rows, 100_000)
	counts, values := make([]int, len(axes)), make([]int, len(axes))
	for _, name := range slices.Sorted(maps.Keys(j.TermsOf)) {
		chosen, err := chooseVariables("--terms-of", []string{name}, base)
		if err != nil {
			return nil, err
		}
		for i := range counts {
			if chosen[i] && (counts[i] == 0 || axes[i].name == name) {
				counts[i] = j.TermsOf[name]
			}
		}
	}
	for i, a := range axes {
		switch terms := len(base.Variable(i).Terms); {
		case terms > 0 && counts[i] > 0 && counts[i] != terms:
			return nil, fmt.Errorf("--terms-of: the system of --from gives %q %s; delete them there to learn others", a.name, english.Plural(terms, "term", ""))
		case terms > 0:
			counts[i] = terms
		case a.binary:
			counts[i] = 2
		default:
			if values[i] = len(slices.Compact(a.raw(sortedColumn(rows, i)))); values[i] == 1 && a.low == a.high {
				return nil, fmt.Errorf("%q is always %s, so no labels can be found for it", a.name, fuzzy.FormatNumber(a.low))
			}
		}
	}
	var chosen []int
	for _, terms := range choices {
		chosen = slices.Clone(counts)
		for i := range chosen {
			wanted := outputLabels
			if i < len(base.Inputs) {
				wanted = cmp.Or(j.Terms, terms)
			}
			chosen[i] = cmp.Or(chosen[i], min(wanted, max(values[i], 2)))
		}
		if fits(chosen[:len(base.Inputs)]) {
			break
		}
	}
	return chosen, nil
}

// cells is the number of combinations, which may be too many for an int.
func cells(counts []int) float64 {
	product := 1.0
	for _, n := range counts {
		product *= float64(n)
	}
	return product
}

func labelNames(count int) []string {
	words := map[int][]string{
		2: {"low", "high"}, 3: {"low", "medium", "high"}, 4: {"very low", "low", "high", "very high"},
		5: {"very low", "low", "medium", "high", "very high"},
	}
	if names, found := words[count]; found {
		return names
	}
	return fuzzy.LabelNames(count)
}

// termNames are NB to PB for a range that lies about 0, and otherwise words from low to high.
func termNames(a axis, count int) []string {
	switch {
	case a.binary:
		return []string{"no", "yes"}
	case a.low < 0 && a.high > 0 && max(-a.low, a.high) < 2*min(-a.low, a.high):
		return fuzzy.LabelNames(count)
	case count == 7:
		return slices.Concat([]string{"lowest"}, labelNames(5), []string{"highest"})
	case count == 9:
		return fuzzy.LabelNames(10)[:9]
	}
	return labelNames(count)
}
