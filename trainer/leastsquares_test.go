package trainer

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want []float32, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool {
		return math.Abs(float64(a-b)) <= tolerance || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	}) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

var host = cpu.New()

func jobOn(device kernels.Device) *job {
	return newJob(context.Background(), nil, Options{Device: device})
}

func rmse(t tables, rows datasets.Rows) float32 {
	system, x, y, sum := t.system().(*fuzzy.Sugeno), make([]float64, t.inputs), []float64{0}, 0.0
	for i, target := range rows.Y {
		for d := range x {
			x[d] = float64(rows.X[i*t.inputs+d])
		}
		system.Infer(x, y)
		sum += math.Pow(y[0]-float64(target), 2)
	}
	return float32(math.Sqrt(sum / float64(rows.N)))
}

// The answers were worked out in float64 from the formulas, to six places.
func TestDeviceLeastSquaresKnownAnswers(t *testing.T) {
	j := jobOn(testdevice.Open(t))
	rules := tables{inputs: 1, rules: 2, outputs: 1, centres: []float32{0, 2}, logWidths: []float32{0, 0}}
	rows := datasets.Rows{N: 5, X: []float32{0, 0.5, 1, 1.5, 2}, Y: []float32{0, 0.25, 1, 2.25, 4}}
	problem := must(j.newRidgeProblem(rules, rows))
	rules.conclusions = must(problem.solve(0))
	near(t, "b", rules.conclusions, []float32{-1.001715, 4.001715}, 1e-5)
	near(t, "the RMSE", []float32{rmse(rules, rows)}, []float32{0.433973}, 1e-5)
	ridged := []float32{-0.779441, 3.664056}
	near(t, "b with a ridge", must(problem.solve(0.1)), ridged, 1e-5)

	// The sums of one row after another give the same answer, which is the online form.
	sums := mat.NewSymDense(3, nil)
	for i := range rows.N {
		equations := must(newNormalEquations(j.device, rows.Slice(i, i+1)))
		sums.AddSym(sums, must(equations.gram(rules, conclusionsOnly)))
		equations.close()
	}
	near(t, "b, row by row", rules.table(must(rules.solve(sums, 0.1))), ridged, 1e-5)

	iterated := must(j.newConjugateGradients(rules, rows))
	defer iterated.close()
	near(t, "b by conjugate gradients", must(iterated.solve(0.1)), ridged, 1e-4)

	rules.order, rows.Y = 1, []float32{1, 2, 3, 4, 5}
	near(t, "a and b for a line", must(must(j.newRidgeProblem(rules, rows)).solve(0)), []float32{2, 2, 1, 1}, 1e-4)
}

func TestHybridOnSinc(t *testing.T) {
	sinc := func(u float64) float64 {
		if u == 0 {
			return 1
		}
		return math.Sin(u) / u
	}
	rows := datasets.Rows{N: 121}
	for i := range rows.N {
		a, b := float64(i/11-5)/5, float64(i%11-5)/5
		rows.X, rows.Y = append(rows.X, float32(a), float32(b)), append(rows.Y, float32(sinc(10*a)*sinc(10*b)))
	}
	j := jobOn(cpu.New())
	h := &hybrid{job: j, rows: rows, ridge: 1e-6 * 121, equations: must(newNormalEquations(j.device, rows))}
	defer h.close()
	start := tables{inputs: 2, rules: 16, outputs: 1, order: 1, grid: kernels.Grid{4, 4}}
	start.centres, start.logWidths = evenGrid(rows, start.grid)
	var err error
	if h.now, h.solved, err = h.fit(start); err != nil {
		t.Fatal(err)
	}
	near(t, "the RMSE of the first solve", []float32{rmse(h.now, rows)}, []float32{0.098378}, 1e-5)
	if err := h.moveByAdam(); err != nil {
		t.Fatal(err)
	}
	must(h.advance(100))
	if got := rmse(h.now, rows); !(got < 0.05) {
		t.Errorf("the RMSE after 100 epochs is %g, want under 0.05", got)
	}
}

func TestFactoriseRaisesTheRidgeThenGivesUp(t *testing.T) {
	if _, err := factorise(mat.NewSymDense(1, []float64{-0.5}), 1e-6); err != nil {
		t.Errorf("six tenfold rises reach 1, but: %v", err)
	}
	if _, err := factorise(mat.NewSymDense(1, []float64{-2}), 1e-6); err == nil {
		t.Error("no error for a matrix that no ridge mends")
	}
}

func TestDeviceClustering(t *testing.T) {
	j := jobOn(testdevice.Open(t))
	rows := datasets.Rows{N: 7, X: []float32{0, 1, 2, 6, 7, 8, 10}}
	near(t, "two centres", slices.Sorted(slices.Values(must(j.cluster(rows, 2)))), []float32{1, 7.75}, 1e-6)
	rows.X = []float32{3, 5, 3, 3, 4, 5, 3}
	near(t, "the centres of three distinct rows", slices.Sorted(slices.Values(must(j.cluster(rows, 5)))), []float32{3, 4, 5}, 0)
}

func TestAdaBoundKnownAnswer(t *testing.T) {
	low, high := adaBound(0.01)(1000)
	near(t, "the bounds", []float32{float32(low), float32(high)}, []float32{0.005, 0.02}, 1e-9)
}

func TestBudgetGrowsWithTheRows(t *testing.T) {
	if small, middling := defaultBudget(100), defaultBudget(32011); small != (budget{steps: 1500, batch: 128}) || middling != (budget{steps: 8000, batch: 512}) {
		t.Errorf("small tables get %v and %v", small, middling)
	}
	before := budget{}
	for rows := 1000; rows < 2e9; rows = rows * 3 / 2 {
		b := defaultBudget(rows)
		if seen := b.steps * b.batch; seen < 5*rows || seen < before.steps*before.batch || b.batch < before.batch {
			t.Errorf("%d rows get %v, after %v", rows, b, before)
		}
		before = b
	}
	if b := defaultBudget(50e6); b.batch < 8192 {
		t.Errorf("50 million rows get batches of %d", b.batch)
	}
}
