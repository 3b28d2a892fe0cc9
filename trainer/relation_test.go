package trainer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// pairs prepares rows of n inputs followed by their targets.
func pairs(n int, rows ...[]float64) *datasets.Data {
	names, columns := make([]string, len(rows[0])), make([][]float64, len(rows[0]))
	for c := range names {
		if names[c] = fmt.Sprint("a", c); c >= n {
			names[c] = fmt.Sprint("b", c)
		}
		for _, row := range rows {
			columns[c] = append(columns[c], row[c])
		}
	}
	return must(Prepare(must(datasets.NewTable("pairs", names, columns)), datasets.Spec{Targets: []string{"b*"}}, Options{Kind: "relation"}))
}

func relationOptions(norms fuzzy.Norms, encoding Encoding) Options {
	return Options{Kind: "relation", Norms: &norms, Encoding: encoding}
}

func TestDeviceEncodingsKnownAnswers(t *testing.T) {
	device := testdevice.Open(t)
	// The first pair is from Rao and Rao's printed run; the rest were worked out from the formulas.
	printed := pairs(6, []float64{0.1, 0.3, 0.2, 0, 0.7, 0.5, 0.4, 0.2, 0.1, 0})
	solvable := pairs(3, []float64{1, 0.4, 0, 0.9, 0.4}, []float64{0.2, 1, 0.5, 0.3, 0.8})
	unsolvable := pairs(3, []float64{1, 0.4, 0, 0.9, 0.3}, []float64{0.2, 1, 0.5, 0.2, 0.8})
	for _, test := range []struct {
		data     *datasets.Data
		norms    fuzzy.Norms
		encoding Encoding
		matrix   []float32
		verdict  string
	}{
		{printed, fuzzy.MinMax, CorrelationMinimum, []float32{0.1, 0.1, 0.1, 0, 0.3, 0.2, 0.1, 0, 0.2, 0.2, 0.1, 0, 0, 0, 0, 0, 0.4, 0.2, 0.1, 0, 0.4, 0.2, 0.1, 0}, "Every pair"},
		{pairs(2, []float64{0.5, 1, 0.4, 0.2}), fuzzy.MaxProduct, CorrelationProduct, []float32{0.2, 0.1, 0.4, 0.2}, "Every pair"},
		{solvable, fuzzy.MinMax, Godel, []float32{0.9, 0.4, 0.3, 0.8, 0.3, 1}, "Every pair"},
		{solvable, fuzzy.MinMax, Learn, []float32{0.9, 0.4, 0.3, 0.8, 0.3, 1}, "Every pair"},
		{solvable, fuzzy.MaxProduct, Godel, []float32{0.9, 0.4, 0.3, 0.8, 0.6, 1}, "Every pair"},
		{solvable, fuzzy.MinMax, CorrelationMinimum, []float32{0.9, 0.4, 0.4, 0.8, 0.3, 0.5}, "1 of 2 pairs are recalled exactly, and the largest error is 0.1. A matrix that recalls them all exists"},
		{unsolvable, fuzzy.MinMax, Godel, []float32{0.9, 0.3, 0.2, 0.3, 0.2, 1}, "largest error is 0.3. No matrix can"},
	} {
		options := relationOptions(test.norms, test.encoding)
		options.Device = device
		result := train(test.data, options)
		near(t, result.Summary, result.Model.System().(*fuzzy.Relation).Matrix, test.matrix, 1e-7)
		if !strings.Contains(result.Findings[0], test.verdict) {
			t.Errorf("%s: %q lacks %q", result.Summary, result.Findings[0], test.verdict)
		}
	}
}

// hiddenRelation returns squared uniform inputs with their images under a random 8 × 6 matrix,
// clean and with noise.
func hiddenRelation(random *rand.Rand, norms fuzzy.Norms, count int, noise float64) (clean, noisy *datasets.Data) {
	hidden := &fuzzy.Relation{Rows: 8, Cols: 6, Norms: norms}
	for range 48 {
		hidden.Matrix = append(hidden.Matrix, random.Float32())
	}
	var cleanRows, noisyRows [][]float64
	for range count {
		row := make([]float64, 14)
		for i := range 8 {
			row[i] = float64(random.Float32())
			row[i] *= row[i]
		}
		hidden.Infer(row[:8], row[8:])
		cleanRows = append(cleanRows, slices.Clone(row))
		for i := 8; i < 14; i++ {
			row[i] = min(max(row[i]+noise*random.NormFloat64(), 0), 1)
		}
		noisyRows = append(noisyRows, row)
	}
	return pairs(8, cleanRows...), pairs(8, noisyRows...)
}

// The exact gradient alone solves almost none of these.
func TestDirectedThenExactSolvesFromRandomStarts(t *testing.T) {
	for _, norms := range []fuzzy.Norms{fuzzy.MinMax, fuzzy.MaxProduct} {
		random, solved := rand.New(rand.NewPCG(5, 6)), 0
		for range 50 {
			data, _ := hiddenRelation(random, norms, 20, 0)
			r := &relationRecipe{job: jobOn(host), norms: norms, rows: 8, cols: 6}
			r.data = data
			start := make([]float32, 48)
			for i := range start {
				start[i] = random.Float32()
			}
			matrix, _, err := r.learn(start, run{phase: Fitting, rows: data.Rows})
			if err != nil {
				t.Fatal(err)
			}
			if must(r.recall(matrix, data.Rows)).worst < 0.01 {
				solved++
			}
		}
		if solved < 45 {
			t.Errorf("%s: %d of 50 solved", norms, solved)
		}
	}
}

func TestLearningSeesThroughNoise(t *testing.T) {
	for _, norms := range []fuzzy.Norms{fuzzy.MinMax, fuzzy.MaxProduct} {
		random, errors := rand.New(rand.NewPCG(7, 8)), map[Encoding]float64{}
		const problems = 5
		for range problems {
			clean, noisy := hiddenRelation(random, norms, 100, 0.05)
			for _, encoding := range []Encoding{Learn, Godel} {
				matrix := train(noisy, relationOptions(norms, encoding)).Model.System().(*fuzzy.Relation).Matrix
				for at, y := range must(compose(host, clean.Rows.X, matrix, 8, kernelNorms[norms])) {
					errors[encoding] += math.Pow(float64(y-clean.Rows.Y[at]), 2) / (problems * 600)
				}
			}
		}
		if learnt, greatest := math.Sqrt(errors[Learn]), math.Sqrt(errors[Godel]); learnt > 0.02 || greatest < 0.04 {
			t.Errorf("%s: the RMSE against the clean targets is %.3f learnt, and %.3f encoded", norms, learnt, greatest)
		}
	}
}
