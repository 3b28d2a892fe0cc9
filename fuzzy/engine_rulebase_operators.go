package fuzzy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Operator names a way to join two grades.
type Operator string

// The t-norms serve as AND and as implication; the others as OR and as aggregation.
const (
	AndMin       Operator = "min"
	AndProduct   Operator = "product"
	AndBounded   Operator = "bounded difference"
	AndDrastic   Operator = "drastic product"
	AndEinstein  Operator = "einstein product"
	AndHamacher  Operator = "hamacher product"
	AndNilpotent Operator = "nilpotent min"

	OrMax           Operator = "max"
	OrProbabilistic Operator = "probabilistic sum"
	OrBounded       Operator = "bounded sum"
	OrDrastic       Operator = "drastic sum"
	OrEinstein      Operator = "einstein sum"
	OrHamacher      Operator = "hamacher sum"
	OrNilpotent     Operator = "nilpotent max"
	OrSum           Operator = "sum" // not clipped at 1
)

// Func returns the operator as a function, or nil if there is none of that name.
func (o Operator) Func() func(a, b float64) float64 { return o.within(0) }

// within takes numbers that differ by no more than the tolerance as equal.
func (o Operator) within(tolerance float64) func(a, b float64) float64 {
	if and := o.tNorm(tolerance); and != nil {
		return and
	}
	return o.sNorm(tolerance)
}

func (o Operator) tNorm(tolerance float64) func(a, b float64) float64 {
	switch o {
	case AndMin:
		return func(a, b float64) float64 { return min(a, b) }
	case AndProduct:
		return func(a, b float64) float64 { return a * b }
	case AndBounded:
		return func(a, b float64) float64 { return max(0, a+b-1) }
	case AndDrastic:
		return func(a, b float64) float64 { return min(a, b) * crisp(max(a, b) >= 1-tolerance) }
	case AndEinstein:
		return func(a, b float64) float64 { return a * b / (2 - (a + b - a*b)) }
	case AndHamacher:
		return func(a, b float64) float64 { return a * b / max(a+b-a*b, math.SmallestNonzeroFloat64) }
	case AndNilpotent:
		return func(a, b float64) float64 { return min(a, b) * crisp(a+b > 1+tolerance) }
	}
	return nil
}

func (o Operator) sNorm(tolerance float64) func(a, b float64) float64 {
	switch o {
	case OrMax:
		return func(a, b float64) float64 { return max(a, b) }
	case OrProbabilistic:
		return func(a, b float64) float64 { return a + b - a*b }
	case OrBounded:
		return func(a, b float64) float64 { return min(1, a+b) }
	case OrDrastic:
		return func(a, b float64) float64 { return max(a, b, crisp(min(a, b) > tolerance)) }
	case OrEinstein:
		return func(a, b float64) float64 { return (a + b) / (1 + a*b) }
	case OrHamacher:
		return func(a, b float64) float64 {
			if a*b == 1 {
				return 1
			}
			return (a + b - 2*a*b) / (1 - a*b)
		}
	case OrNilpotent:
		return func(a, b float64) float64 { return max(a, b, crisp(a+b >= 1-tolerance)) }
	case OrSum:
		return func(a, b float64) float64 { return a + b }
	}
	return nil
}

// Hedges are the words before a term, such as "not very", with one blank between them. The last
// word acts first.
//
//	not        1 - grade
//	very       the square
//	somewhat   the square root
//	extremely  an S-curve, away from 0.5
//	seldom     its inverse, towards 0.5
//	power3     that power, for any positive number
type Hedges string

// Func returns the hedges as a function of a grade, or nil if a word is not a hedge.
func (h Hedges) Func() func(grade float64) float64 {
	var steps []func(float64) float64
	for _, word := range strings.Fields(string(h)) {
		step := hedgeFunc(word)
		if step == nil {
			return nil
		}
		steps = append(steps, step)
	}
	return func(grade float64) float64 {
		for i := len(steps) - 1; i >= 0; i-- {
			grade = steps[i](grade)
		}
		return grade
	}
}

func hedgeFunc(word string) func(float64) float64 {
	switch word {
	case "not":
		return func(grade float64) float64 { return max(0, 1-grade) }
	case "very":
		return func(grade float64) float64 { return grade * grade }
	case "somewhat":
		return math.Sqrt
	case "extremely":
		return intensify
	case "seldom":
		return func(grade float64) float64 {
			if grade <= 0.5 {
				return math.Sqrt(grade / 2)
			}
			return 1 - math.Sqrt((1-grade)/2)
		}
	}
	if power := hedgePower(word); power > 0 {
		return func(grade float64) float64 { return math.Pow(grade, power) }
	}
	return nil
}

// hedgePower is not positive for a word that is not a power.
func hedgePower(word string) float64 {
	switch word {
	case "very":
		return 2
	case "somewhat":
		return 0.5
	}
	number, isPower := strings.CutPrefix(word, "power")
	if power, err := strconv.ParseFloat(number, 64); isPower && err == nil && finite(power) {
		return power
	}
	return 0
}

// Power writes the hedges as a power followed, if negated, by NOT. It returns false if they are not that.
func (h Hedges) Power() (power float64, negated, ok bool) {
	power = 1
	for i, word := range strings.Fields(string(h)) {
		if i == 0 && word == "not" {
			negated = true
		} else if power *= hedgePower(word); power <= 0 {
			return 0, false, false
		}
	}
	return power, negated, true
}

// inverse is the hedges with the inverse of their power, or nil if they have none.
func (h Hedges) inverse() func(float64) float64 {
	power, negated, ok := h.Power()
	switch {
	case !ok:
		return nil
	case negated:
		return func(grade float64) float64 { return max(0, 1-math.Pow(grade, 1/power)) }
	}
	return func(grade float64) float64 { return math.Pow(grade, 1/power) }
}

// Find reads words as hedges and a term. The longest name of a term wins, so "very good" is the term
// of that name if there is one.
func (v *Variable) Find(words string) (term int, hedges Hedges, err error) {
	fields := strings.Fields(words)
	for i := range fields {
		name := strings.Join(fields[i:], " ")
		term = slices.IndexFunc(v.Terms, func(t Term) bool { return strings.Join(strings.Fields(t.Name), " ") == name })
		if hedges = Hedges(strings.ReplaceAll(strings.Join(fields[:i], " "), "more or less", "somewhat")); term >= 0 && hedges.Func() != nil {
			return term, hedges, nil
		}
	}
	const mostShown = 12
	var names []string
	for _, t := range v.Terms[:min(len(v.Terms), mostShown)] {
		names = append(names, t.Name)
	}
	return 0, "", fmt.Errorf("%.40q is neither a number nor one of the terms %q, which may follow not, very, somewhat (more or less), extremely or seldom", words, names)
}
