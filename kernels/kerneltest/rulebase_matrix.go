package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// grades returns Gaussian grades of evenly spaced terms. One row in five is far out on one input,
// and one in three is on a lattice, where grades tie.
func (b *Bench) grades(rows int, grid kernels.Grid, sharpness float64) (grades []float32) {
	for row := range rows {
		for d, count := range grid {
			x := b.Random.Float64() * float64(count-1)
			if row%5 == 4 && d == row%len(grid) {
				x = -math.Sqrt(20 / sharpness)
			} else if row%3 == 2 {
				x = math.Round(2*x) / 2
			}
			for term := range count {
				grades = append(grades, float32(math.Exp(-min(80, sharpness*math.Pow(x-float64(term), 2)))))
			}
		}
	}
	return grades
}

// newTally keeps a share of a full matrix, in a random order unless that is all, and omits a share
// of the conclusions, and of the conditions after the first.
func (b *Bench) newTally(grid kernels.Grid, labels int, kept, omitted float64) *kernels.Tally {
	tally, rules := &kernels.Tally{Terms: grid.Terms(), Labels: labels, Inputs: len(grid)}, b.Random.Perm(grid.Rules())
	if kept == 1 {
		slices.Sort(rules)
	}
	for _, rule := range rules[:int(kept*float64(len(rules)))] {
		for d := range grid {
			term := int32(grid.Index(d, rule))
			if d > 0 && b.Random.Float64() < omitted {
				term = -1
			}
			tally.Conditions = append(tally.Conditions, term)
		}
		label := int32(b.Random.IntN(labels))
		if b.Random.Float64() < omitted {
			label = -1
		}
		tally.Conclusions = append(tally.Conclusions, label)
	}
	return tally
}

func testTally(t *testing.T, device kernels.Device) {
	for _, c := range []struct {
		grid                     kernels.Grid
		rows, labels             int
		kept, omitted, sharpness float64
	}{
		{kernels.Grid{1}, 1, 1, 1, 0, 4}, {kernels.Grid{5, 3}, 67, 7, 1, 0, 4}, {kernels.Grid{7, 7, 7, 7}, 35, 7, 1, 0, 4},
		{kernels.Grid{6, 6, 6, 6}, 9, 3, 1, 0, 0.1}, {kernels.Grid{5, 5, 5, 5, 5}, 9, 2, 1, 0, 1}, {kernels.Grid{7, 7, 7, 7, 7}, 11, 7, 1, 0, 4},
		{kernels.Grid{9, 2, 8, 3, 7, 6}, 21, 5, 0.4, 0.1, 4}, {kernels.Grid{6, 7, 8}, 70, 3, 0.02, 0, 1}, {kernels.Grid{70, 40}, 10, 37, 1, 0, 0.1},
		{kernels.Grid{40, 12, 11, 8}, 5, 1, 1, 0.5, 4}, {kernels.Grid{2, 45, 2, 45, 22}, 5, 3, 1, 0, 0.05},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			b := NewBench(t, device)
			b.checkTally(b.newTally(c.grid, c.labels, c.kept, c.omitted), b.grades(c.rows, c.grid, c.sharpness))
		})
	}
}

// checkTally visits every rule. Each row is held to its own scale, and gradients are by the
// logarithms of the grades, since those too small to matter may have none.
func (b *Bench) checkTally(tally *kernels.Tally, grades []float32) {
	b.Helper()
	rows := len(grades) / tally.Terms
	pulls := b.Normal(rows*tally.Labels, 1, 0.5)
	y, byX, _ := b.runCircuit(circuitCase{
		x: grades, inputs: tally.Terms, table: []float32{0}, upstream: pulls,
		build: func(b *circuit.Builder, x []circuit.Value) []circuit.Value { return b.Tally(tally, x) },
	})
	sums, slopes := widen(b.Read(y)), widen(b.Read(byX))
	for row := range rows {
		own, wantSums, wantSlopes := widen(grades[row*tally.Terms:][:tally.Terms]), make([]float64, tally.Labels), make([]float64, tally.Terms)
		for rule, label := range tally.Conclusions {
			terms, firing := tally.Conditions[rule*tally.Inputs:][:tally.Inputs], 1.0
			for _, term := range terms {
				if term >= 0 {
					firing = min(firing, own[term])
				}
			}
			if label < 0 {
				continue
			}
			wantSums[label] += firing
			for _, term := range terms {
				if term >= 0 && own[term] == firing {
					wantSlopes[term] += firing * float64(pulls[row*tally.Labels+int(label)])
				}
			}
		}
		for term, grade := range own {
			slopes[row*tally.Terms+term] *= grade
		}
		// The slack takes the tolerance down to a few roundings.
		b.near(fmt.Sprint("sums of row ", row), sums[row*tally.Labels:][:tally.Labels], wantSums, (1e-6-Tolerance)*largest(wantSums))
		b.near(fmt.Sprint("gradients of row ", row), slopes[row*tally.Terms:][:tally.Terms], wantSlopes, 0)
	}
}

func testLinks(t *testing.T, device kernels.Device) {
	for i, c := range []struct {
		grid         kernels.Grid
		rows, labels int
	}{
		{kernels.Grid{1}, 1, 1}, {kernels.Grid{5, 3}, 1100, 7}, {kernels.Grid{3, 1, 9, 2}, 300, 11}, {kernels.Grid{2, 521}, 40, 2},
		{kernels.Grid{7, 7, 7, 7}, 290, 3}, {kernels.Grid{13, 11, 3, 171}, 5, 1},
	} {
		for _, product := range []bool{false, true} {
			t.Run(fmt.Sprint(c, product), func(t *testing.T) {
				NewBench(t, device).CheckLinks(c.grid, c.rows, c.labels, float64(1+i%2*3), product)
			})
		}
	}
}

// CheckLinks compares the links of random grades with float64.
func (b *Bench) CheckLinks(grid kernels.Grid, rows, labels int, sharpness float64, product bool) {
	rules := grid.Rules()
	grades, targets := b.grades(rows, grid, sharpness), b.grades(rows, kernels.Grid{labels}, 1)
	wantLinks, wantPeaks := make([]float64, labels*rules), make([]float64, rules)
	for row := range rows {
		for rule, firing := range fullMatrix(grades[row*grid.Terms():], grid, product) {
			wantPeaks[rule] = max(wantPeaks[rule], firing)
			for j, target := range targets[row*labels:][:labels] {
				wantLinks[j*rules+rule] += firing * float64(target)
			}
		}
	}
	job := kernels.LinkJob{Grades: b.Matrix(grades, grid.Terms()), Targets: b.Matrix(targets, labels), Grid: grid, Product: product}
	links, peaks := b.Output(labels*rules), b.Output(rules)
	b.Run(kernels.Step{}, func(r kernels.Recorder) {
		if product {
			r.Links(links, peaks, job)
		} else {
			r.Links(links, nil, job)
			r.Links(nil, peaks, job)
		}
	})
	b.nearEach("links", links, wantLinks, float64(rows)*kernels.FaintestLink)
	b.nearEach("peaks", peaks, wantPeaks, kernels.FaintestLink)
}

// nearEach holds every value to its own size, since the weak links of a rule still decide its conclusion.
func (b *Bench) nearEach(name string, got kernels.Buffer, want []float64, slack float64) {
	b.Helper()
	for i, v := range widen(b.Read(got)) {
		if !(math.Abs(v-want[i]) <= Tolerance*want[i]+slack) {
			b.Fatalf("%s[%d] = %g, want %g", name, i, v, want[i])
		}
	}
}

func fullMatrix(grades []float32, grid kernels.Grid, product bool) []float64 {
	firings := []float64{1}
	for _, count := range grid {
		var longer []float64
		for _, head := range firings {
			for _, grade := range widen(grades[:count]) {
				if product {
					longer = append(longer, head*grade)
				} else {
					longer = append(longer, min(head, grade))
				}
			}
		}
		firings, grades = longer, grades[count:]
	}
	return firings
}

// With one input the grades are the firings. The links were worked out in float64, to six places,
// and are here multiplied by the sums of the labels' grades.
func testLinksKnownAnswer(t *testing.T, device kernels.Device) {
	b := NewBench(t, device)
	links, peaks := b.Output(6), b.Output(3)
	job := kernels.LinkJob{
		Grades:  b.Matrix([]float32{1, 0.1, 0, 0.6, 0.5, 0.02, 0.1, 0.9, 0.04}, 3),
		Targets: b.Matrix([]float32{0.9, 0.1, 0.5, 0.5, 0, 1}, 2), Grid: kernels.Grid{3},
	}
	b.Run(kernels.Step{}, func(r kernels.Recorder) { r.Links(links, peaks, job) })
	b.Near("links", links, []float64{1.4 * 0.857143, 1.4 * 0.242857, 1.4 * 0.007143, 1.6 * 0.3125, 1.6 * 0.725, 1.6 * 0.03125})
	b.Near("peaks", peaks, []float64{1, 0.9, 0.04})
}
