package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// EncodeFLL writes a rule base as a .fll file that gives its results in fuzzylite 6, 7 and 8. What
// the format cannot hold is an error that names it. The notes tell of renamed variables, and of a defuzzifier
// that fuzzylite computes in its own way.
func EncodeFLL(base *fuzzy.RuleBase) (data []byte, notes []string, err error) {
	c, err := newConversion(base)
	if err != nil {
		return nil, nil, err
	}
	w := fllWriter{conversion: c}
	if err := w.fitFuzzylite(); err != nil {
		return nil, nil, err
	}
	for _, comment := range w.comments {
		fmt.Fprintf(&w.out, "# %s\n", comment)
	}
	fmt.Fprintf(&w.out, "Engine: %s\n", fllName(w.Name, "model"))
	names := nameSet{}
	for i := range len(w.Inputs) + len(w.Outputs) {
		w.writeVariable(i, names)
	}
	for b := range w.Blocks {
		w.writeBlock(&w.Blocks[b])
	}
	return w.out.Bytes(), w.notes, nil
}

type fllWriter struct {
	*conversion
	comments []string
	out      bytes.Buffer
	rules    int // written so far
}

func (w *fllWriter) comment(format string, arguments ...any) {
	if comment := fmt.Sprintf(format, arguments...); !slices.Contains(w.comments, comment) {
		w.comments = append(w.comments, comment)
	}
}

var (
	notInFLLName = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	// fllReserved are the words of rules, and the functions, which fuzzylite finds in rules too.
	fllReserved = append(strings.Fields(`abs acos acosh asin asinh atan atan2 atanh ceil cos cosh eq
		exp fabs floor fmod ge gt le log log10 log1p lt max min neq pi pow round sin sinh sqrt tan tanh`), fllRuleWords...)
)

// fllName makes a name of the letters that every version of fuzzylite keeps, with no digit first.
func fllName(name, otherwise string) string {
	if notInFLLName.MatchString(name) {
		name = strings.Trim(notInFLLName.ReplaceAllString(name, "_"), "_")
	}
	if name != "" && unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	if slices.Contains(fllReserved, name) {
		return name + "_"
	}
	return cmp.Or(name, otherwise)
}

// writeVariable also gives the variable and its terms the names that the rules will use.
func (w *fllWriter) writeVariable(index int, names nameSet) {
	v, k := w.Variable(index), index-len(w.Inputs)
	section, numbered := "InputVariable", fmt.Sprint("input", index+1)
	if k >= 0 {
		section, numbered = "OutputVariable", fmt.Sprint("output", k+1)
	}
	name := names.unique(fllName(v.Name, numbered))
	fmt.Fprintf(&w.out, "%s: %s\n", section, name)
	if name != v.Name {
		w.notef("%q is called %s in the file", v.Name, name)
		fmt.Fprintf(&w.out, "  description: %s%s\n", columnMark, strings.ReplaceAll(strconv.Quote(v.Name), "#", `\x23`))
		v.Name = name
	}
	fmt.Fprintf(&w.out, "  enabled: %t\n  range: %s\n  lock-range: %t\n", !v.Disabled, numerals(v.Min, v.Max), v.Clamp)
	if k >= 0 {
		output, setting, fallback := &w.Outputs[k], "TakagiSugeno", math.NaN()
		if output.Defuzzifier.Samples() {
			setting = strconv.Itoa(output.Resolution)
		}
		if output.HasDefault {
			fallback = output.Default
		}
		fmt.Fprintf(&w.out, "  aggregation: %s\n  defuzzifier: %s %s\n  default: %s\n  lock-previous: %t\n",
			cmp.Or(sNorms.of(output.Aggregation).fll, "none"), defuzzifiers.of(output.Defuzzifier).fll, setting, numerals(fallback), output.HoldPrevious)
	}
	termNames := nameSet{}
	for t := range v.Terms {
		term := &v.Terms[t]
		term.Name = termNames.unique(fllName(term.Name, fmt.Sprint("term", t+1)))
		fmt.Fprintf(&w.out, "  term: %s %s %s\n", term.Name, shapes.of(term.Shape).fll, fllParameters(*term))
	}
}

func fllParameters(term fuzzy.Term) string {
	switch {
	case term.Height == 0:
		return fllOrder.write(term)
	case term.Shape == fuzzy.ShapeConstant:
		return numerals(term.Grade(0))
	}
	return fllOrder.write(term) + " " + numerals(term.Height)
}

func fllActivation(a fuzzy.Activation) string {
	text := cmp.Or(a.String(), "general")
	if strings.ContainsAny(a.Method, "<=>") {
		return "Threshold " + text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (w *fllWriter) writeBlock(block *fuzzy.RuleBlock) {
	fmt.Fprintf(&w.out, "RuleBlock: %s\n  enabled: %t\n  conjunction: %s\n  disjunction: %s\n  implication: %s\n  activation: %s\n",
		fllName(block.Name, "rules"), !block.Disabled, cmp.Or(tNorms.of(block.And).fll, "none"), cmp.Or(sNorms.of(block.Or).fll, "none"),
		cmp.Or(tNorms.of(block.Implication).fll, "none"), fllActivation(block.Activation))
	for _, rule := range block.All() {
		if w.rules++; len(rule.Then) == 0 {
			w.notef("rule %d concludes nothing, so it is written as a comment", w.rules)
			w.out.WriteString("  #")
		}
		w.out.WriteString("  rule: if ")
		w.writePremise(rule.If)
		w.out.WriteString(" then ")
		w.writeClauses(rule.Then, " and ")
		if rule.Weight != 1 {
			w.out.WriteString(" with " + numerals(rule.Weight))
		}
		w.out.WriteByte('\n')
	}
}

func (w *fllWriter) writePremise(premise fuzzy.Premise) {
	joint := " and "
	if premise.Or {
		joint = " or "
	}
	if len(premise.Clauses)+len(premise.Groups) == 0 {
		premise.Clauses = []fuzzy.Clause{{Term: fuzzy.AnyTerm}}
	}
	w.writeClauses(premise.Clauses, joint)
	for i, group := range premise.Groups {
		if i+len(premise.Clauses) > 0 {
			w.out.WriteString(joint)
		}
		w.out.WriteByte('(')
		w.writePremise(group)
		w.out.WriteByte(')')
	}
}

func (w *fllWriter) writeClauses(clauses []fuzzy.Clause, joint string) {
	for i, clause := range clauses {
		if i > 0 {
			w.out.WriteString(joint)
		}
		w.out.WriteString(w.Words(clause))
	}
}
