package trainer

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// placeLabels gives Gaussian labels to the variables that have none.
func (r *controllerRecipe) placeLabels(rows datasets.Rows) (b bank, err error) {
	b, rows = r.start.copy(), r.sample(rows, 1_000_000)
	centres := make([][]float64, len(r.axes))
	find := func(i int) {
		switch a := r.axes[i]; {
		case len(b.Variable(i).Terms) > 0:
		case a.binary:
			centres[i] = []float64{0, 1}
		case r.Sequential:
			centres[i], err = r.selfOrganiseInTurn(a.raw(columnOf(rows, i)), r.counts[i])
		default:
			centres[i] = selfOrganise(a.raw(sortedColumn(rows, i)), r.counts[i])
		}
	}
	if !r.Sequential { // that asks the context, which ranks must do in step
		parallel.For(len(centres), find)
	}
	for i, a := range r.axes {
		if r.Sequential {
			if find(i); err != nil {
				return b, err
			}
		}
		if v := b.Variable(i); centres[i] != nil {
			v.Clamp = v.Clamp || a.clipped // no Gaussian reaches an outlier
			for label, name := range termNames(a, r.counts[i]) {
				v.Terms = append(v.Terms, r.gaussianLabel(name, centres[i], label, v.Max-v.Min))
			}
		}
	}
	r.line("1 full matrix", gridOf(b).Rules(), "from "+times(gridOf(b))+" labels")
	r.line("2 centres", gridOf(b).Rules(), english.Plural(len(slices.Concat(centres...)), "label", "")+" self-organised")
	r.line("3 widths", gridOf(b).Rules(), "by nearest neighbours; no rule has a conclusion yet")
	return b, nil
}

// makeGaussian puts a Gaussian on the peak of each of an expert's output labels.
func (r *controllerRecipe) makeGaussian(v *fuzzy.Variable) error {
	var centres []float64
	for t := range v.Terms {
		if v.Terms[t].Shape == fuzzy.ShapeLinear {
			return fmt.Errorf("the term %q of %q is a linear formula, and a controller concludes labels: leave out --model to tune the system as it is", v.Terms[t].Name, v.Name)
		}
		centres = append(centres, peak(&v.Terms[t], v.Min, v.Max))
	}
	for t, term := range v.Terms {
		if v.Terms[t].Height = 0; term.Shape != fuzzy.ShapeGaussian {
			v.Terms[t] = r.gaussianLabel(term.Name, centres, t, v.Max-v.Min)
		}
	}
	return nil
}

func (r *controllerRecipe) gaussianLabel(name string, centres []float64, label int, span float64) fuzzy.Term {
	const usualOverlap = 2
	width := neighbourWidth(centres, label, span, cmp.Or(r.Overlap, usualOverlap))
	return fuzzy.Term{Name: name, Shape: fuzzy.ShapeGaussian, Parameters: []float64{tidy(centres[label], span), tidy(width, width)}}
}

// selfOrganise moves centres, from an even spread, to the means of the sorted values that are nearest.
func selfOrganise(values []float64, count int) []float64 {
	centres := evenPoints(values[0], values[len(values)-1], count)
	sums := make([]float64, len(values)+1)
	for i, value := range values {
		sums[i+1] = sums[i] + (value - values[0])
	}
	const mostRounds = 1000
	for range mostRounds {
		before, from := slices.Clone(centres), 0
		for i := range centres {
			to := len(values)
			if i+1 < count {
				to = sort.Search(len(values), func(n int) bool { return values[n] > (before[i]+before[i+1])/2 })
			}
			if to > from {
				centres[i], from = values[0]+(sums[to]-sums[from])/float64(to-from), to
			}
		}
		if slices.Equal(before, centres) {
			break
		}
	}
	slices.Sort(centres)
	return centres
}

// selfOrganiseInTurn moves the nearest centre towards one value at a time.
func (j *job) selfOrganiseInTurn(values []float64, count int) ([]float64, error) {
	centres := evenPoints(slices.Min(values), slices.Max(values), count)
	err := j.quantise(centres, values, 1, rand.New(rand.NewPCG(j.Seed, 2)))
	slices.Sort(centres)
	return centres, err
}

// neighbourWidth is the width of a Gaussian label, from the gap to the nearest other centre.
func neighbourWidth(centres []float64, label int, span, overlap float64) float64 {
	if len(centres) == 1 {
		return span
	}
	gap := math.Inf(1)
	for i, centre := range centres {
		if i != label {
			gap = min(gap, math.Abs(centre-centres[label]))
		}
	}
	return max(gap/(overlap*math.Sqrt2), 1e-3*span)
}
