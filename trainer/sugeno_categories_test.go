package trainer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// shops has 420 categories, each with an intercept and a slope of its own. The noise is 0.2.
func shops(rows int, seed uint64) *datasets.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString("shop,x,y\n")
	for range rows {
		shop, x := float64(random.IntN(420)), random.NormFloat64()
		fmt.Fprintf(&text, "s%v,%v,%v\n", shop, x, math.Sin(shop*shop)+math.Cos(7*shop)*x+0.2*random.NormFloat64())
	}
	return must(datasets.Read(strings.NewReader(text.String()), "shops.csv"))
}

func TestManyCategoriesAreLearntByTheirEffects(t *testing.T) {
	table, test := shops(5000, 1), shops(500, 2)
	for _, memory := range []int64{0, 8 << 20} {
		options := Options{Rules: 4, Epochs: 60, Memory: memory}
		data := must(Prepare(table, datasets.Spec{}, options))
		model := train(data, options).Model
		score, _, err := datasets.Score(model, test, "")
		if err != nil || score.RMSE[0] > 0.3 || (data.Spool != nil) != (memory > 0) {
			t.Errorf("with %d bytes, the RMSE is %v (%v)", memory, score.RMSE, err)
		}
		data.Close()
	}
	checkResuming(t, trial{must(datasets.Prepare(shops(2500, 1), datasets.Spec{})), Options{Rules: 2, Epochs: 10}}, 25)
}

func TestExpandedRulesPredictAsTheEncodedOnes(t *testing.T) {
	data := must(datasets.Prepare(shops(3000, 1), datasets.Spec{}))
	e := newJob(t.Context(), data, Options{}).newEncoding()
	rows := e.index(data.Rows)
	e.addSlopes(rows)
	narrow := &datasets.Data{Schema: e.narrow, Rows: e.learn(rows), Train: rows.N}
	encoded := train(narrow, Options{Rules: 4, Epochs: 10}).Model.System().(*fuzzy.Sugeno)
	whole, x := e.expand(encoded, nil), e.apply(rows)
	got, want := make([]float64, 1), make([]float64, 1)
	for i := range 200 {
		whole.Infer(widen(data.Rows.Slice(i, i+1).X), got)
		encoded.Infer(widen(x.Slice(i, i+1).X), want)
		if len(encoded.Sets) != 3 || math.Abs(got[0]-want[0]) > 1e-5 {
			t.Fatalf("row %d gives %v, and %v on %d encoded features", i, got, want, len(encoded.Sets))
		}
	}
}
