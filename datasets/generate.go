package datasets

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// MackeyGlass is the chaotic series dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x(t), with
// x(0) = 1.2 and x(t) = 0 before, as Jang posed it for ANFIS: x(t-18), x(t-12), x(t-6) and x(t)
// predict x(t+6). The first 500 of t = 118 to 1117 train, and the other 500 test.
func MackeyGlass() (train, test *Table) {
	const first, rows = 118, 500
	series := mackeyGlassSeries(first + 2*rows + 6)
	table := func(name string, start int) *Table {
		var columns [][]float64
		for _, lag := range []int{-18, -12, -6, 0, 6} {
			columns = append(columns, series[start+lag:][:rows])
		}
		return numericTable(name, []string{"x(t-18)", "x(t-12)", "x(t-6)", "x(t)", "x(t+6)"}, columns)
	}
	return table("mackey-glass", first), table("mackey-glass test", first+rows)
}

// mackeyGlassSeries returns x(0) to x(n-1), by fourth-order Runge-Kutta with a step of 0.1.
func mackeyGlassSeries(n int) []float64 {
	const stepsPerUnit, step, delay = 10, 0.1, 170
	// The conversions forbid fused multiply-adds, which chaos would turn into another series.
	slope := func(x, delayed float64) float64 {
		return 0.2*delayed/(1+math.Pow(delayed, 10)) - float64(0.1*x)
	}
	fine := []float64{1.2}
	series := make([]float64, n)
	for i := range n * stepsPerUnit {
		var before, after float64
		if i >= delay {
			before, after = fine[i-delay], fine[i-delay+1]
		}
		x := fine[i]
		k1 := float64(step * slope(x, before))
		k2 := float64(step * slope(x+k1/2, (before+after)/2))
		k3 := float64(step * slope(x+k2/2, (before+after)/2))
		k4 := float64(step * slope(x+k3, after))
		fine = append(fine, x+(k1+2*k2+2*k3+k4)/6)
		if i%stepsPerUnit == 0 {
			series[i/stepsPerUnit] = x
		}
	}
	return series
}

// Friedman is the first regression problem of Friedman (1991): inputs x1, x2, ... uniform in
// [0, 1), and y = 10 sin(π x1 x2) + 20 (x3 - 0.5)² + 10 x4 + 5 x5, plus noise with a standard
// deviation of 1. Inputs after the fifth have no effect. It panics if there are fewer than five.
func Friedman(rows, inputs int, seed uint64) *Table {
	if inputs < 5 {
		panic("datasets: Friedman needs at least 5 inputs")
	}
	names, x := make([]string, inputs+1), make([][]float64, inputs+1)
	parallel.For(inputs+1, func(d int) {
		random := rand.New(rand.NewPCG(seed, uint64(d+1)*0x9e3779b97f4a7c15))
		draw := random.Float64
		if names[d] = "x" + strconv.Itoa(d+1); d == inputs {
			names[d], draw = "y", random.NormFloat64
		}
		x[d] = make([]float64, rows)
		for r := range rows {
			x[d][r] = draw()
		}
	})

	for r := range rows {
		x[inputs][r] += 10*math.Sin(math.Pi*x[0][r]*x[1][r]) + 20*(x[2][r]-0.5)*(x[2][r]-0.5) + 10*x[3][r] + 5*x[4][r]
	}
	return numericTable("friedman", names, x)
}
