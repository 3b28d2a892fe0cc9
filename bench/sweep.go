package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func init() {
	flag.Bool("sweep", false, "time each family over shapes that nobody tuned for, and list the cliffs")
	modes = append(modes, mode{"sweep", "[FAMILY ...]", sweep})
}

// family is a model, with the lines along which its size is varied.
type family struct {
	name string
	model
	lines []line
}

func (f family) String() string { return f.name }

// line is a size in which one place, the negative one, runs through a ladder up to that limit.
type line []int

const mostRows, mostInputs, mostRules, mostOutputs = -1 << 20, -1000, -100_000, -100

// around returns a line through a size for each limit.
func around(size []int, limits ...int) (lines []line) {
	for at, limit := range limits {
		lines = append(lines, slices.Concat(size[:at], []int{limit}, size[at+1:]))
	}
	return lines
}

func layered(size ...int) []line { return around(size, mostRows, mostInputs, mostRules, mostOutputs) }

var families = []family{
	{"sugeno", sugeno{order: 1, shared: true}, append(layered(512, 8, 32, 1),
		line{32, 16, mostRules, 1}, line{128, mostInputs, 3, 1}, line{128, 1000, 32, mostOutputs}, line{mostRows, 16, 20_000, 1})},
	{"sugeno-classes", sugeno{order: 1, classes: true}, layered(256, 13, 5, 3)},
	{"sugeno-drop", sugeno{order: 1, dropRule: true}, []line{{512, 4, mostRules, 1}}},
	{"sugeno-constant", sugeno{}, layered(1000, 3, 27, 1)},
	{"sugeno-forward", sugeno{order: 1, forward: true}, append(layered(1000, 10, 20, 2), line{32, 16, mostRules, 1})},
	{"nnflc", ruleMatrix{}, []line{{mostRows, 3, 5}, {512, -10, 3}, {512, -16, 2}, {512, 1, -300}, {512, 2, -300}, {512, 4, -17}, {32, 4, -17}}},
	{"logic-minmax", minMaxLogic, layered(256, 20, 12, 2)},
	{"logic-product", productLogic, layered(256, 20, 12, 2)},
	{"compose", composition{faint: 1}, around([]int{200, 50, 50}, mostRows, mostRules, mostRules)},
	{"compose-train", relation{}, around([]int{200, 50, 50}, mostRows, mostRules, mostRules)},
	{"perceptron", perceptron{}, layered(256, 20, 12, 2)},
}

// ladder lists sizes at most half as large again as the one before, on both sides of the powers of
// two at which tiles end. Above that they are odd.
func ladder(least, most int) (sizes []int) {
	for power := 1; power < most; power *= 2 {
		if power <= 1024 {
			sizes = append(sizes, power, power*3/2)
		} else {
			sizes = append(sizes, power*3/2-1)
		}
		sizes = append(sizes, power+1)
	}
	sizes = append(slices.DeleteFunc(sizes, func(n int) bool { return n < least || n > most }), most)
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// sizes starts at 32 rows and, in the place of the rules or terms, at 2.
func (l line) sizes() (sizes [][]int) {
	at := slices.IndexFunc(l, func(n int) bool { return n < 0 })
	for _, n := range ladder([]int{32, 1, 2, 1}[at], -l[at]) {
		sizes = append(sizes, slices.Concat(l[:at], []int{n}, l[at+1:]))
	}
	return sizes
}

// point is a timed size.
type point struct {
	size                []int
	seconds, operations float64
}

func (p point) cost() float64 { return p.seconds / p.operations }

const cliffHeight = 2

// jump is the factor between the costs of an operation at two neighbours. Any fixed cost makes the
// smaller dearer, so a fall counts only where their operations differ by less than a cliff.
func jump(small, large point) float64 {
	rise := large.cost() / small.cost()
	if large.operations < cliffHeight*small.operations {
		return max(rise, 1/rise)
	}
	return rise
}

func sweep(device kernels.Device, names []string) error {
	chosen, err := choose("family", families, names)
	if err != nil {
		return err
	}
	fmt.Println("family\tsize\tµs a step\tns a row and rule\tps an operation")
	var cliffs []string
	for _, f := range chosen {
		for _, l := range f.lines {
			found, err := f.walk(device, l)
			if err != nil {
				return err
			}
			for _, cliff := range found {
				fmt.Fprintln(os.Stderr, cliff) // in case the sweep is cut short
			}
			cliffs = append(cliffs, found...)
		}
	}
	fmt.Printf("\n%d cliffs, where an operation's cost changes more than %dx between neighbours\n", len(cliffs), cliffHeight)
	for _, cliff := range cliffs {
		fmt.Println(cliff)
	}
	return nil
}

// walk follows a line as far as its steps stay short, and returns its cliffs. It times the two
// sides of a cliff again before it believes it.
func (f family) walk(device kernels.Device, l line) (cliffs []string, err error) {
	const retries, mostOperations, quickOperations = 3, 5e9, 2e5
	var points []point
	for _, size := range l.sizes() {
		p := point{size, math.Inf(1), f.demand(size).operations()}
		if p.operations > mostOperations || *quick && (p.operations > quickOperations || len(points) == 2) {
			break
		}
		if err := f.time(device, &p); err != nil {
			return nil, err
		}
		points = append(points, p)
	}
	for i := 1; i < len(points) && !*quick; i++ {
		small, large := &points[i-1], &points[i]
		for try := 0; try < retries && jump(*small, *large) > cliffHeight; try++ {
			if err := errors.Join(f.time(device, small), f.time(device, large)); err != nil {
				return nil, err
			}
		}
	}
	for i, p := range points {
		fmt.Printf("%s\t%v\t%.2f\t%.3f\t%.1f\n", f.name, p.size, p.seconds*1e6, p.seconds*1e9/float64(p.size[0])/f.rules(p.size), p.cost()*1e12)
		if i > 0 && !*quick && jump(points[i-1], p) > cliffHeight {
			cliffs = append(cliffs, fmt.Sprintf("cliff\t%s\t%v to %v\t%.2fx", f.name, points[i-1].size, p.size, p.cost()/points[i-1].cost()))
		}
	}
	return cliffs, nil
}

// rules counts a relation's outputs and a perceptron's hidden units as rules.
func (f family) rules(size []int) float64 {
	if f.model == (ruleMatrix{}) {
		return math.Pow(float64(size[2]), float64(size[1]))
	}
	return float64(size[2])
}

// time lowers a point's seconds to its best of a few short runs. It checks the result where float64 is quick.
func (f family) time(device kernels.Device, p *point) (err error) {
	const checkedOperations, longOperations = 1e7, 2e8
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s %v: %w", f.name, p.size, err)
		}
	}()
	j, err := f.build(device, p.size)
	if err != nil {
		return err
	}
	defer j.close()
	runs := 7
	if p.operations > longOperations {
		runs = 1
	} else if p.operations < checkedOperations {
		if err := j.check(); err != nil {
			return err
		}
	}
	times, err := stepSeconds(j.run, runs, time.Millisecond)
	p.seconds = min(p.seconds, times[0])
	return err
}
