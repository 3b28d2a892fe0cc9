package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func isPresent(value float64) bool { return !math.IsNaN(value) }

// learnNumbers takes the scaling, range and median of a column from some of its rows. It returns
// false if they hold no value.
func learnNumbers(c *column, rows []int) (fuzzy.Column, bool) {
	values := make([]float64, 0, len(rows))
	for _, r := range rows {
		if isPresent(c.numbers[r]) {
			values = append(values, c.numbers[r])
		}
	}
	if len(values) == 0 {
		return fuzzy.Column{}, false
	}
	learnt := fuzzy.Column{Name: c.name, Mean: values[0], Scale: 1, Min: slices.Min(values), Max: slices.Max(values)}
	if learnt.Min < learnt.Max {
		// Summing in units of the range neither overflows nor loses the digits of a timestamp.
		span, n := learnt.Max-learnt.Min, float64(len(values))
		var mean, variance float64
		for _, value := range values {
			mean += (value - learnt.Min) / span
		}
		mean /= n
		for _, value := range values {
			deviation := (value-learnt.Min)/span - mean
			variance += deviation * deviation
		}
		learnt.Mean, learnt.Scale = learnt.Min+mean*span, span*math.Sqrt(variance/n)
	}
	learnt.Fill = median(values)
	return learnt, true
}

// median reorders the values. It selects rather than sorts, which takes a tenth of the time.
func median(values []float64) float64 {
	middle := len(values) / 2
	for lo, hi := 0, len(values)-1; lo < hi; {
		pivot, i, j := values[middle], lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			lo = i
		}
		if middle < i {
			hi = j
		}
	}
	if len(values)%2 == 1 {
		return values[middle]
	}
	return slices.Max(values[:middle])/2 + values[middle]/2
}

// learnCategories takes the categories of a column from some of its rows: numerals by value, then
// words in alphabetical order. If they cannot serve as categories, it says why instead.
func learnCategories(c *column, rows []int) (learnt fuzzy.Column, unfit string) {
	counts, present := map[cell]int{}, 0
	var examples []int // a row of each category
	for _, r := range rows {
		if c.missing(r) {
			continue
		}
		present++
		value := c.cell(r)
		if counts[value]++; counts[value] == 1 {
			examples = append(examples, r)
		}
		if len(examples) > mostCategories {
			return learnt, fmt.Sprintf("it has more than %d different values", mostCategories)
		}
	}
	switch n := len(examples); {
	case n == 0:
		return learnt, "it is empty"
	case n == 1:
		return learnt, "it is always " + fuzzy.Printable(c.text(examples[0]))
	case n >= 5 && 10*n >= 9*present || n > 50 && 2*n > present:
		return learnt, fmt.Sprintf("its values are nearly all different (%d in %d rows)", n, present)
	}
	slices.SortFunc(examples, func(a, b int) int {
		x, y := c.cell(a), c.cell(b)
		return cmp.Or(cmp.Compare(min(x.code, 1), min(y.code, 1)), cmp.Compare(x.number, y.number), cmp.Compare(c.text(a), c.text(b)))
	})
	learnt.Name = c.name
	commonest := 0
	for i, r := range examples {
		learnt.Categories = append(learnt.Categories, c.text(r))
		if n := counts[c.cell(r)]; n > commonest {
			learnt.Fill, commonest = float64(i), n
		}
	}
	return learnt, ""
}

// learnInput describes an input, or says why it is left out.
func (t *Table) learnInput(c *column, rows []int, asText bool) (learnt fuzzy.Column, leftOut string, err error) {
	if asText || c.holdsText() {
		learnt, leftOut = learnCategories(c, rows)
		return learnt, leftOut, nil
	}
	learnt, present, err := t.learnScaling(c, rows, "; or name the column in --ignore or --text")
	switch {
	case err != nil:
	case !present:
		leftOut = "it is empty"
	case learnt.Min == learnt.Max:
		leftOut = "it is always " + fuzzy.FormatNumber(learnt.Min)
	}
	return learnt, leftOut, err
}

// learnScaling is learnNumbers for a column that has yet to be checked.
func (t *Table) learnScaling(c *column, rows []int, advice string) (fuzzy.Column, bool, error) {
	if err := t.requireNumbers(c, advice); err != nil {
		return fuzzy.Column{}, false, err
	}
	learnt, present := learnNumbers(c, rows)
	if present && !(learnt.Scale > 0) {
		return learnt, present, fmt.Errorf("%s, column %q: values from %g to %g cannot be scaled; change their unit", t.name, c.name, learnt.Min, learnt.Max)
	}
	return learnt, present, nil
}

// learnOutputs describes the targets as classes or as numbers.
func (t *Table) learnOutputs(r roles, rows []int, task Task) ([]fuzzy.Column, error) {
	asText := func(c *column) bool { return slices.Contains(r.text, c) || c.holdsText() }
	if task == Auto && (slices.ContainsFunc(r.targets, asText) || len(r.targets) == 1 && r.targets[0].isBinary()) {
		task = Classify
	}
	if task == Classify {
		if len(r.targets) > 1 {
			return nil, fmt.Errorf("--target: a classifier has one target, not %d; train a model for each", len(r.targets))
		}
		c := r.targets[0]
		if !asText(c) {
			if err := t.requireNumbers(c, "; or, if it is a class, name the column in --text"); err != nil {
				return nil, err
			}
		}
		learnt, unfit := learnCategories(c, rows)
		if unfit != "" {
			return nil, fmt.Errorf("%s: the target %q cannot be a class: %s; choose the target with --target", t.name, c.name, unfit)
		}
		return []fuzzy.Column{learnt}, nil
	}
	outputs := make([]fuzzy.Column, len(r.targets))
	return outputs, forEach(len(outputs), func(k int) (err error) {
		outputs[k], _, err = t.learnScaling(r.targets[k], rows, "; or choose another --target")
		outputs[k].Fill = outputs[k].Mean
		return err
	})
}

// isBinary reports a column whose numbers are 0 and 1, with some of each.
func (c *column) isBinary() bool {
	other := func(v float64) bool { return v != 0 && v != 1 && isPresent(v) }
	return !slices.ContainsFunc(c.numbers, other) && slices.Contains(c.numbers, 0) && slices.Contains(c.numbers, 1)
}
