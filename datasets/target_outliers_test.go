package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// targetOf gives the target of a row that has four inputs from 0 to 1.
type targetOf func(row int, x []float64, random *rand.Rand) float64

func withTarget(rows int, seed uint64, target targetOf) *Table {
	random, columns := rand.New(rand.NewPCG(seed, 0)), make([][]float64, 5)
	for row := range rows {
		x := []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}
		for c, value := range append(x, target(row, x, random)) {
			columns[c] = append(columns[c], value)
		}
	}
	return must(NewTable("t.csv", []string{"a", "b", "c", "d", "y"}, columns))
}

func wave(_ int, x []float64, random *rand.Rand) float64 {
	return 100 + 10*math.Sin(10*x[0]) + random.NormFloat64()
}

func price(_ int, x []float64, random *rand.Rand) float64 {
	return math.Exp(x[0] + x[1] + 0.1*random.NormFloat64())
}

func TestUnexplainedTargetsHaveNoWeight(t *testing.T) {
	tenfold := func(y float64) float64 { return 10 * y }
	becomes := func(code float64) func(float64) float64 { return func(float64) float64 { return code } }
	for name, c := range map[string]struct {
		rows, every int
		clean       targetOf
		spoil       func(float64) float64
	}{
		"one typo":               {500, 500, wave, tenfold},
		"one typo in few rows":   {40, 40, wave, tenfold},
		"one typo, skewed":       {1000, 1000, price, tenfold},
		"typos":                  {1000, 30, wave, tenfold},
		"a typo beyond a sample": {20_000, 20_000, wave, func(y float64) float64 { return 100 * y }},
		"a code":                 {1000, 50, wave, becomes(-9999)},
		"another code":           {1000, 50, wave, becomes(-200)},
		"a common code":          {1000, 4, wave, becomes(-999)},
		"a fill value":           {5000, 50, price, becomes(9.97e36)},
	} {
		var spoilt []int
		table := withTarget(c.rows, 1, func(row int, x []float64, random *rand.Rand) float64 {
			if row%c.every != 3 {
				return c.clean(row, x, random)
			}
			spoilt = append(spoilt, row)
			return c.spoil(c.clean(row, x, random))
		})
		data := must(Prepare(table, Spec{}))
		if !slices.Equal(data.layout.Outliers, spoilt) || data.Rows.N+data.Outliers.N != c.rows {
			t.Errorf("%s: the outliers are %v, not %v", name, data.layout.Outliers, spoilt)
			continue
		}
		if y := data.Schema.Outputs[0]; y.Scale > 10 || y.Min < 0 || y.Max > 120 {
			t.Errorf("%s: the target is scaled as %+v", name, y)
		}
		wantNote(t, data.Notes, "(row 4")
		wantEqual(t, data.Treatments[0].Action, fuzzy.ZeroWeighted)
		wantEqual(t, must(Prepare(table, Spec{Layout: new(data.Layout())})).Rows, data.Rows)
		wantEqual(t, must(Prepare(table, Spec{KeepOutliers: true})).Rows.N, c.rows)

		other := must(Prepare(withTarget(100, 2, c.clean), Spec{Valid: table, Test: table}))
		wantEqual(t, []int{other.Valid.N, other.Test.N}, []int{data.Rows.N, c.rows})
	}
}

func TestLargeTargetsKeepTheirWeight(t *testing.T) {
	event := func(happens func(x []float64, random *rand.Rand) bool) targetOf {
		return func(_ int, x []float64, random *rand.Rand) float64 {
			if happens(x, random) {
				return 2500 + 100*random.NormFloat64()
			}
			return 10 + x[3] + random.NormFloat64()
		}
	}
	loss := func(happens func(x []float64, random *rand.Rand) bool) targetOf {
		return func(_ int, x []float64, random *rand.Rand) float64 {
			if happens(x, random) {
				return -100
			}
			return 5 + 10*x[3]
		}
	}
	claim := func(base float64) targetOf {
		return func(_ int, x []float64, random *rand.Rand) float64 {
			if random.Float64() < 0.03 {
				return 1000 * random.ExpFloat64()
			}
			return base * (x[0] + random.Float64())
		}
	}
	for name, target := range map[string]targetOf{
		"a threshold":     event(func(x []float64, _ *rand.Rand) bool { return x[0] > 0.995 }),
		"a corner":        event(func(x []float64, _ *rand.Rand) bool { return x[0] > 0.9 && x[1] < 0.1 }),
		"a band":          event(func(x []float64, _ *rand.Rand) bool { return math.Abs(x[2]-0.5) < 0.005 }),
		"an oblique edge": event(func(x []float64, _ *rand.Rand) bool { return x[0]+x[1]-x[2]-x[3] > 1.3 }),
		"a risk":          event(func(x []float64, r *rand.Rand) bool { return x[1] > 0.95 && r.Float64() < 0.2 }),
		"a rising risk":   event(func(x []float64, r *rand.Rand) bool { return r.Float64() < 0.1*x[1]*x[1] }),
		"a total loss":    loss(func(x []float64, r *rand.Rand) bool { return x[0] < 0.1 && r.Float64() < 0.7 }),
		"a common loss":   loss(func(x []float64, r *rand.Rand) bool { return r.Float64() < 0.4*x[0] }),
		"a step":          event(func(x []float64, _ *rand.Rand) bool { return x[0]+x[1] > 1.5 }),
		"a pole":          func(_ int, x []float64, _ *rand.Rand) float64 { return 1 / (x[0] * x[0]) },
		"log-normal":      func(_ int, x []float64, r *rand.Rand) float64 { return math.Exp(x[0] + 1.5*r.NormFloat64()) },
		"Pareto":          func(_ int, x []float64, r *rand.Rand) float64 { return x[0] + math.Exp(r.ExpFloat64()/1.5) },
		"claims":          claim(0),
		"claims and fees": claim(10),
	} {
		for seed := range uint64(3) {
			if data := must(Prepare(withTarget(1000, seed, target), Spec{})); data.Outliers.N > 0 {
				t.Errorf("%s, seed %d: %v", name, seed, data.Treatments[0].Text)
			}
		}
	}
}

func TestATypoIsFoundBesideMissingInputs(t *testing.T) {
	for _, gap := range []string{"-9999", ""} {
		for seed := range 5 {
			table := generated("a,b,y", 1500, func(r int) string {
				a, b := noise(r, 3*seed), noise(r, 3*seed+1)
				cell, y := fmt.Sprint(a), 60+20*math.Sin(5*a)+20*b+noise(r, 3*seed+2)
				if r%31 == 0 {
					cell = gap
				}
				if r == 200 {
					y *= 10
				}
				return fmt.Sprintf("%s,%v,%v", cell, b, y)
			})
			wantEqual(t, must(Prepare(table, Spec{})).layout.Outliers, []int{200})
		}
	}
}

func TestACodeThatKeepsItsWeightIsNamed(t *testing.T) {
	data := must(Prepare(withTarget(1000, 1, func(row int, x []float64, random *rand.Rand) float64 {
		if row%4 == 0 {
			return -200
		}
		return wave(row, x, random)
	}), Spec{}))
	wantEqual(t, data.Rows.N, 1000)
	wantNote(t, data.Notes, "--missing=-200")
}

func TestSubtotalsHaveNoWeight(t *testing.T) {
	var inputs, targets float64
	table := generated("x,y", 210, func(r int) string {
		x, y := 5+noise(r, 0), 100+noise(r, 1)
		if r%21 == 20 {
			x, y = inputs, targets
			inputs, targets = 0, 0
			return fmt.Sprintf("%.6g,%.6g", x, y)
		}
		inputs, targets = inputs+x, targets+y
		return fmt.Sprintf("%.6g,%.6g", x, y)
	})
	data := must(Prepare(table, Spec{}))
	wantNote(t, data.Notes, "the sum of the rows above in 10 rows (line 22, line 43")
	wantEqual(t, data.Schema.Inputs[0].Max < 10, true)
}
