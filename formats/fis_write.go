package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// EncodeFIS writes a rule base as a .fis file that gives its results in MATLAB. What the format
// cannot hold is an error that names it. The notes tell of renamed variables, of what needs Octave
// or fuzzylite, and of a change in the sample points.
func EncodeFIS(base *fuzzy.RuleBase) (data []byte, notes []string, err error) {
	c, err := newConversion(base)
	if err != nil {
		return nil, nil, err
	}
	w := fisWriter{conversion: c}
	for _, step := range []func() error{w.fitControllers, w.fitVariables, w.fitOperators, w.fitWeights, w.writeRules, w.fitTerms, w.fitSampling} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	return w.file(), w.notes, nil
}

type fisWriter struct {
	*conversion
	and, or, implication fuzzy.Operator
	rules                []byte
}

// matlabWords are the methods and shapes that MATLAB itself has.
var matlabWords = strings.Fields(`min prod max probor sum centroid bisector som lom mom wtaver wtsum
	trimf trapmf gaussmf gauss2mf gbellmf sigmf psigmf dsigmf smf zmf pimf constant linear`)

func (w *fisWriter) word(name string) string {
	if !slices.Contains(matlabWords, name) {
		w.notef("%s is an addition of Octave or fuzzylite, which MATLAB lacks", name)
	}
	return name
}

func (w *fisWriter) fitControllers() error {
	found, joined, err := w.controllerLabels()
	switch {
	case err != nil || !found:
		return err
	case joined != "":
		return fmt.Errorf("a Sugeno system has no place for %s; a .fll file has", joined)
	}
	w.averageByWidths()
	return nil
}

func (w *fisWriter) fitVariables() error {
	for i := range len(w.Inputs) + len(w.Outputs) {
		v, k := w.Variable(i), i-len(w.Inputs)
		switch {
		case v.Disabled:
			return fmt.Errorf("variable %q is disabled, which the format cannot say", v.Name)
		case v.Clamp && (k < 0 || !w.Outputs[k].Defuzzifier.Samples()):
			return fmt.Errorf("variable %q has lock-range: it is clipped to its range, which MATLAB cannot do; "+
				"export a .fll file or a Go package", v.Name)
		}
	}
	first := &w.Outputs[0]
	for k, v := range w.Outputs {
		switch {
		case joinsRules(w.RuleBase, k):
			return fmt.Errorf("output %q joins rules with the same conclusion by %s, and MATLAB adds them",
				v.Name, v.Aggregation)
		case v.HoldPrevious:
			return fmt.Errorf("output %q has lock-previous, and MATLAB keeps no previous value", v.Name)
		case v.HasDefault && v.Default != (v.Min+v.Max)/2:
			return fmt.Errorf("output %q has the default %g, and MATLAB always takes the middle of the range", v.Name, v.Default)
		case v.Defuzzifier != first.Defuzzifier || v.Defuzzifier.Samples() && v.Aggregation != first.Aggregation:
			return fmt.Errorf("outputs %q and %q differ in their defuzzifier or aggregation, and the format has one of each", first.Name, v.Name)
		}
	}
	return nil
}

// fitOperators finds the one set of operators that serves every block.
func (w *fisWriter) fitOperators() error {
	samples := w.Outputs[0].Defuzzifier.Samples()
	for _, block := range w.Blocks {
		w.and, w.or, w.implication = cmp.Or(w.and, block.And), cmp.Or(w.or, block.Or), cmp.Or(w.implication, block.Implication)
		switch {
		case block.Disabled:
			return fmt.Errorf("rule block %q is disabled, which the format cannot say", block.Name)
		case block.Activation.Method != "":
			return fmt.Errorf("rule block %q has the activation %q, and in MATLAB every rule fires", block.Name, block.Activation.Method)
		case cmp.Or(block.And, w.and) != w.and || cmp.Or(block.Or, w.or) != w.or || samples && cmp.Or(block.Implication, w.implication) != w.implication:
			return fmt.Errorf("rule block %q has other operators than an earlier one, and the format has one set", block.Name)
		}
	}
	if !samples && w.Fuzzylite {
		w.implication, w.Outputs[0].Aggregation = "", ""
	}
	return nil
}

func (w *fisWriter) fitWeights() error {
	if !onlyAverages(w.RuleBase) {
		return nil
	}
	if _, largest := weightRange(w.RuleBase); largest > 1 {
		reweigh(w.RuleBase, func(weight float64) float64 { return weight / largest })
	}
	if w.hasTails() && !w.Fuzzylite {
		w.notef("for fuzzylite, export a .fll file: from a .fis it drops the rules that fire under 1e-6")
	}
	return nil
}

func (w *fisWriter) writeRules() error {
	numbers := make([]float64, len(w.Inputs)+len(w.Outputs))
	return w.eachRule(func(_ *fuzzy.RuleBlock, rule fuzzy.IfThen) error {
		if err := w.number(rule, numbers); err != nil {
			return err
		}
		for i, number := range numbers {
			if i == len(w.Inputs) {
				w.rules = append(w.rules[:len(w.rules)-1], ", "...)
			}
			w.rules = append(strconv.AppendFloat(w.rules, number, 'f', -1, 64), ' ')
		}
		connective := 1
		if rule.If.Or && slices.ContainsFunc(numbers[:len(w.Inputs)], func(n float64) bool { return n != 0 }) {
			connective = 2
		}
		w.rules = fmt.Appendf(w.rules, "(%s) : %d\n", numerals(rule.Weight), connective)
		return nil
	})
}

// number finds the rule's term number for each variable.
func (w *fisWriter) number(rule fuzzy.IfThen, numbers []float64) error {
	switch {
	case len(rule.If.Groups) > 0:
		return errors.New("it mixes AND with OR, and the format has one of them in a rule")
	case readsOutput(w.RuleBase, rule):
		return errors.New("it has a condition on an output, and the format cannot chain rules")
	case rule.Weight > 1:
		return fmt.Errorf("its weight is %g, and MATLAB takes weights up to 1", rule.Weight)
	}
	clear(numbers)
	for _, clause := range slices.Concat(rule.If.Clauses, rule.Then) {
		name := w.Variable(clause.Variable).Name
		power, negated, isPower := clause.Hedges.Power()
		hundredths := math.Round(10 * power)
		switch {
		case clause.Term == fuzzy.AnyTerm && clause.Hedges == "" && !rule.If.Or:
			continue
		case clause.Term == fuzzy.AnyTerm:
			return fmt.Errorf("the format has no \"%s is any\" with OR or a hedge", name)
		case numbers[clause.Variable] != 0:
			return fmt.Errorf("it names %q twice, and the format has one term for each variable", name)
		case clause.Hedges != "" && clause.Variable >= len(w.Inputs) && w.Fuzzylite:
			return fmt.Errorf("the hedge %q in its conclusion acts on the rule's strength, and in MATLAB it would act on the term", clause.Hedges)
		case !isPower || hundredths/10 != power || hundredths < 2 || hundredths > 98:
			return fmt.Errorf("the format has no hedge %q", clause.Hedges)
		case power == 1:
			hundredths = 0
		default:
			w.word("a hedge other than NOT")
		}
		if numbers[clause.Variable] = (100*float64(clause.Term+1) + hundredths) / 100; negated {
			numbers[clause.Variable] *= -1
		}
	}
	return nil
}

// farCorner stands for infinity, which MATLAB does not take as a parameter.
const farCorner = 1e30

func (w *fisWriter) fitTerms() error {
	return w.eachTerm(func(v *fuzzy.Variable, term *fuzzy.Term) error {
		*term = cross(*term)
		if term.Shape == fuzzy.ShapeConstant && term.Parameters[0] == 0 && !w.isSugenoOutput(v) {
			term.Shape, term.Parameters = fuzzy.ShapeTrapezoid, []float64{1, 1, 0, 0} // the empty set
		}
		if term.Shape == fuzzy.ShapeTrapezoid && !slices.IsSorted(term.Parameters) {
			w.notef("the flanks of %q cross, which MATLAB allows and Octave does not", term.Name)
		}
		if term.Height != 0 && term.Height != 1 {
			return fmt.Errorf("it has the height %g, and the format has none", term.Height)
		}
		if err := unclipSigmoids(v, term); err != nil {
			return err
		}
		if shapes.of(term.Shape).fis == "" {
			return fmt.Errorf("the format has no shape %s", term.Shape)
		}
		if term.Shape == fuzzy.ShapeSigmoidDistance {
			if x, found := negativeSigmoids(v, *term); found {
				w.notef("Octave clips %q at 0 where its second sigmoid is above the first, as at %.4g", term.Name, x)
			}
		}
		corners, isTrapezoid := trapezoidOf(term)
		if !isTrapezoid {
			return nil
		}
		if math.IsInf(corners[0], -1) {
			corners[1] = corners[0]
		}
		if math.IsInf(corners[3], 1) {
			corners[2] = corners[3]
		}
		for i, corner := range corners {
			corners[i] = min(max(corner, -farCorner), farCorner)
		}
		term.Shape, term.Parameters = fuzzy.ShapeTrapezoid, corners
		return nil
	})
}

func (w *fisWriter) isSugenoOutput(v *fuzzy.Variable) bool {
	for k := range w.Outputs {
		if v == &w.Outputs[k].Variable {
			return !w.Outputs[k].Defuzzifier.Samples()
		}
	}
	return false
}

// trapezoidOf gives the corners of a straight-sided term that MATLAB can take only as a trapezoid.
func trapezoidOf(term *fuzzy.Term) ([]float64, bool) {
	p, inf := term.Parameters, math.Inf(1)
	switch term.Shape {
	case fuzzy.ShapeTrapezoid:
		return p, true
	case fuzzy.ShapeTriangle:
		return []float64{p[0], p[1], p[1], p[2]}, math.IsInf(p[0], 0) || math.IsInf(p[2], 0)
	case fuzzy.ShapeRectangle:
		return []float64{p[0], p[0], p[1], p[1]}, true
	case fuzzy.ShapeRamp:
		if p[0] > p[1] {
			return []float64{-inf, -inf, p[1], p[0]}, true
		}
		return []float64{p[0], p[1], inf, inf}, p[0] < p[1]
	case fuzzy.ShapeBinary:
		if p[0] > p[1] {
			return []float64{-inf, -inf, p[0], p[0]}, true
		}
		return []float64{p[0], p[0], inf, inf}, p[0] < p[1]
	}
	return nil, false
}

// fitSampling gives each output MATLAB's points. They can stand for any as fine, but not for coarser
// ones, which are part of the system's meaning.
func (w *fisWriter) fitSampling() error {
	exact := true
	for k := range w.Outputs {
		v := &w.Outputs[k]
		if !v.Defuzzifier.Samples() {
			continue
		}
		if v.Resolution < matlabPoints-1 {
			return fmt.Errorf("output %q is sampled at only %d points, and MATLAB samples at %d; a .fll file keeps them", v.Name, v.Resolution, matlabPoints)
		}
		if w.Fuzzylite {
			if err := refuseMeanOfMaxima(v); err != nil {
				return err
			}
			if points := w.Points(k); len(points) == matlabPoints {
				v.Min, v.Max = points[0], points[matlabPoints-1]
			}
		}
		exact = exact && v.Resolution == matlabPoints && (!w.Fuzzylite || v.Defuzzifier == fuzzy.ByCentroid)
		v.Resolution = matlabPoints
	}
	if w.Fuzzylite = false; exact {
		return nil
	}
	return w.noteDifference(fmt.Sprintf("MATLAB defuzzifies at its own %d points", matlabPoints))
}

// fisName replaces what would end the quotes or the line.
func fisName(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\'' || !unicode.IsGraphic(r) {
			return '_'
		}
		return r
	}, name))
}

func (w *fisWriter) file() []byte {
	var out bytes.Buffer
	first := &w.Outputs[0]
	kind, norm := "sugeno", fuzzy.AndProduct
	if first.Defuzzifier.Samples() {
		kind, norm = "mamdani", fuzzy.AndMin
	}
	fmt.Fprintf(&out, "[System]\nName='%s'\nType='%s'\nVersion=2.0\nNumInputs=%d\nNumOutputs=%d\nNumRules=%d\n",
		cmp.Or(fisName(w.Name), "model"), kind, len(w.Inputs), len(w.Outputs), w.Len())
	fmt.Fprintf(&out, "AndMethod='%s'\nOrMethod='%s'\nImpMethod='%s'\nAggMethod='%s'\nDefuzzMethod='%s'\n",
		w.word(tNorms.of(cmp.Or(w.and, norm)).fis), w.word(sNorms.of(cmp.Or(w.or, fuzzy.OrMax)).fis),
		w.word(tNorms.of(cmp.Or(w.implication, norm)).fis), w.word(sNorms.of(cmp.Or(first.Aggregation, fuzzy.OrSum)).fis),
		w.word(defuzzifiers.of(first.Defuzzifier).fis))
	names := nameSet{}
	for i := range len(w.Inputs) + len(w.Outputs) {
		v, section := w.Variable(i), fmt.Sprint("Input", i+1)
		if i >= len(w.Inputs) {
			section = fmt.Sprint("Output", i+1-len(w.Inputs))
		}
		name := names.unique(cmp.Or(fisName(v.Name), strings.ToLower(section)))
		if name != v.Name {
			w.notef("%q is called %s in the file", v.Name, name)
		}
		lo, hi := max(v.Min, -farCorner), min(v.Max, farCorner)
		if lo == hi && (i < len(w.Inputs) || kind == "sugeno") { // MATLAB needs a range, though it is not used
			hi += max(1, math.Abs(lo))
		}
		fmt.Fprintf(&out, "\n[%s]\nName='%s'\nRange=[%s]\nNumMFs=%d\n", section, name, numerals(lo, hi), len(v.Terms))
		for t, term := range v.Terms {
			fmt.Fprintf(&out, "MF%d='%s':'%s',[%s]\n", t+1, fisName(term.Name), w.word(shapes.of(term.Shape).fis), fisOrder.write(term))
		}
	}
	return append(append(out.Bytes(), "\n[Rules]\n"...), w.rules...)
}
