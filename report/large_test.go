package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func names(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i+1))
	}
	return names
}

func friedmanSchema(inputs int) fuzzy.Schema {
	schema := fuzzy.Schema{Outputs: []fuzzy.Column{{Name: "y", Mean: 14, Scale: 5}}}
	for _, name := range names("x", inputs) {
		schema.Inputs = append(schema.Inputs, fuzzy.Column{Name: name, Mean: 0.5, Scale: 0.3, Max: 1, Fill: 0.5})
	}
	return schema
}

// largeSugeno has linear conclusions, and so many sets on each input.
func largeSugeno(inputs, sets int, grid bool) *fuzzy.Model {
	random, s := newRandom(), &fuzzy.Sugeno{Grid: grid, Averaged: !grid, Order: 1, Outputs: 1}
	for range inputs {
		even := fuzzy.EvenGaussians(-1.6, 1.6, sets)
		for i := 0; !grid && i < sets; i++ {
			even[i] = fuzzy.Gaussian{Centre: random.NormFloat64(), Width: 0.5}
		}
		s.Sets = append(s.Sets, even)
	}
	for range s.Rules() * (inputs + 1) {
		s.Conclusions = append(s.Conclusions, random.NormFloat64())
	}
	return must(fuzzy.New(friedmanSchema(inputs), s))
}

func largeRelation(rows, cols int) *fuzzy.Model {
	random, r := newRandom(), &fuzzy.Relation{Rows: rows, Cols: cols, Matrix: make([]float32, rows*cols)}
	for i := range r.Matrix {
		r.Matrix[i] = random.Float32()
	}
	return must(fuzzy.New(fuzzy.Schema{Inputs: fuzzy.GradeColumns(names("a", rows)...), Outputs: fuzzy.GradeColumns(names("b", cols)...)}, r))
}

func TestLargeModelsMakeSmallPagesThatSayWhatWasLeftOut(t *testing.T) {
	for model, parts := range map[*fuzzy.Model][]string{
		largeSugeno(300, 50, false): {"These 40 of 50 carry", "12 of 300 columns", "the first 12 of 300", "296 weaker conditions"},
		largeRelation(700, 300):     {"210,000", "averaged in 200 × 200 blocks"},
	} {
		page := pageOf(must(New("large", model, nil)))
		if wantIn(t, page, parts...); len(page) > 500_000 {
			t.Errorf("the page of a %s has %d bytes", model.Kind(), len(page))
		}
	}
}

func TestACostlyModelRunsOnASampleOfTheRows(t *testing.T) {
	r := must(New("large", largeSugeno(5, 8, true), datasets.Friedman(5000, 5, 1)))
	if rows := r.rowCount(); rows >= 5000 || r.score.Rows != rows || r.rowsInWords() != "a random "+grouped(rows)+" of the 5,000 rows of friedman" || len(r.values(0)) != 5000 {
		t.Errorf("ran on %s", r.rowsInWords())
	}
}

func TestARuleBaseRanksItsRulesAsTheSugenoModelThatItCameFrom(t *testing.T) {
	model, table := largeSugeno(5, 4, true), datasets.Friedman(100, 5, 1)
	base := must(model.RuleBase())
	want, got := must(New("", model, table)).ruleList().Open, must(New("", must(fuzzy.New(base.Schema(), base)), table)).ruleList().Open
	if !slices.EqualFunc(got, want, func(a, b rankedRule) bool { return a.Name == b.Name && a.Share == b.Share }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBlockMeans(t *testing.T) {
	m := &fuzzy.Relation{Rows: 2, Cols: 5, Matrix: []float32{0, 1, 1, 1, 1, 0, 0, 1, 0, 0.5}}
	if got := blockMeans(m, 1, 2); !slices.Equal(got, []float64{0.25, 0.75}) {
		t.Errorf("got %v", got)
	}
}
