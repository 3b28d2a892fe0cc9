package graph

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// gradeJoin joins one or more grades.
type gradeJoin func(f *formula, grades ...circuit.Value) circuit.Value

// pairwise applies an associative operator as a balanced tree, which keeps a circuit shallow.
func pairwise(operator func(f *formula, a, b circuit.Value) circuit.Value) (join gradeJoin) {
	return func(f *formula, grades ...circuit.Value) circuit.Value {
		if half := len(grades) / 2; half > 0 {
			return operator(f, join(f, grades[:half]...), join(f, grades[half:]...))
		}
		return grades[0]
	}
}

// weakest is the minimum of grades that tie only by chance.
var weakest = pairwise((*formula).Weaker)

var andJoins = map[string]gradeJoin{
	"min":     (*formula).Min,
	"product": pairwise((*formula).Mul),
	"bounded difference": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.positive(f.Sub(a, f.not(b)))
	}),
	"drastic product": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.IfLess(f.Max(a, b), f.Constant(1), f.Constant(0), f.Min(a, b))
	}),
	"einstein product": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.Div(f.Mul(a, b), f.Line(f.probabilisticSum(a, b), -1, 2))
	}),
	"hamacher product": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.Mul(a, f.Div(b, f.probabilisticSum(a, b)))
	}),
	"nilpotent min": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.IfLess(f.not(a), b, f.Min(a, b), f.Constant(0))
	}),
}

var orJoins = map[string]gradeJoin{
	"max":               (*formula).Max,
	"sum":               (*formula).Add,
	"probabilistic sum": pairwise((*formula).probabilisticSum),
	"bounded sum": func(f *formula, grades ...circuit.Value) circuit.Value {
		sum := f.Add(grades...)
		return f.IfLess(f.Constant(1), sum, f.Constant(1), sum)
	},
	"drastic sum": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.IfLess(f.Constant(0), f.Min(a, b), f.Constant(1), f.Max(a, b))
	}),
	"einstein sum": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.Div(f.Add(a, b), f.Line(f.Mul(a, b), 1, 1))
	}),
	"hamacher sum": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		either := f.Dot(a, f.not(b), b, f.not(a))
		return f.IfLess(f.Min(a, b), f.Constant(1), f.Div(either, f.Dot(either, f.Constant(1), f.not(a), f.not(b))), f.Constant(1))
	}),
	"nilpotent max": pairwise(func(f *formula, a, b circuit.Value) circuit.Value {
		return f.IfLess(b, f.not(a), f.Max(a, b), f.Constant(1))
	}),
}

func (f *formula) probabilisticSum(a, b circuit.Value) circuit.Value {
	return f.Dot(a, f.Constant(1), b, f.not(a))
}

// imply cuts or scales a grade by a rule's strength. Under the minimum, a tie goes to the grade.
func (f *formula) imply(implication string, strength, grade circuit.Value) circuit.Value {
	if implication == "min" {
		return f.IfLess(strength, grade, strength, grade)
	}
	return andJoins[implication](f, strength, grade)
}

// intensify moves a grade away from 0.5.
func (f *formula) intensify(grade circuit.Value) circuit.Value {
	return f.mirrored(grade, func(half circuit.Value) circuit.Value { return f.Line(f.square(half), 2, 0) })
}

// mirrored extends a curve on [0, ½] to [½, 1] by a half turn.
func (f *formula) mirrored(grade circuit.Value, curve func(circuit.Value) circuit.Value) circuit.Value {
	half := f.Constant(0.5)
	low := curve(f.IfLess(half, grade, f.not(grade), grade))
	return f.IfLess(half, grade, f.not(low), low)
}

// hedgePower is 0 for a word that is not a power.
func hedgePower(word string) float64 {
	number, isPower := strings.CutPrefix(word, "power")
	if power, err := strconv.ParseFloat(number, 64); isPower && err == nil && power > 0 && !math.IsInf(power, 0) {
		return power
	}
	return map[string]float64{"very": 2, "somewhat": 0.5}[word]
}

var otherHedges = map[string]func(*formula, circuit.Value) circuit.Value{
	"not":       func(f *formula, grade circuit.Value) circuit.Value { return f.positive(f.not(grade)) },
	"extremely": (*formula).intensify,
	"seldom": func(f *formula, grade circuit.Value) circuit.Value {
		return f.mirrored(grade, func(half circuit.Value) circuit.Value { return f.power(f.Line(half, 0.5, 0), f.Constant(0.5)) })
	},
}

// hedged applies the words, the last first. Sign is 1, or -1 to invert each power.
func (f *formula) hedged(hedges string, grade circuit.Value, sign float64) circuit.Value {
	for _, word := range slices.Backward(strings.Fields(hedges)) {
		if hedge := otherHedges[word]; hedge != nil {
			grade = hedge(f, grade)
		} else if power := math.Pow(hedgePower(word), sign); power == 2 {
			grade = f.square(grade)
		} else {
			grade = f.power(grade, f.Constant(power))
		}
	}
	return grade
}
