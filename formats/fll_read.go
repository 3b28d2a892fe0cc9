package formats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// ParseFLL reads a .fll file, as a rule base that computes what fuzzylite 7 and 8 do. Function terms
// and Tsukamoto systems are refused. An error names the line.
func ParseFLL(data []byte) (*fuzzy.RuleBase, error) {
	base, _, err := readFLL(data)
	return base, err
}

func readFLL(data []byte) (base *fuzzy.RuleBase, notes []string, err error) {
	r := fllReader{base: &fuzzy.RuleBase{Fuzzylite: true}, columns: map[string]string{}}
	for number, line := range statements(data, uncommentFLL) {
		r.last = number
		if err := cmp.Or(checkText(line), r.read(line)); err != nil {
			return nil, nil, atLine(number, err)
		}
	}
	if err := r.finish(); err != nil {
		return nil, nil, err
	}
	for k := range r.base.Outputs {
		output := &r.base.Outputs[k]
		output.Fuzzylite7 = r.base.Fuzzylite && changedIn7(r.base, k) != ""
		if joinsRules(r.base, k) {
			notes = append(notes, fmt.Sprintf("line %d: rules with the same conclusion on %q are joined by %s, "+
				"as in fuzzylite 7 and 8; to add them as 6.0 does, write \"aggregation: none\"",
				r.outputs[k].line, output.Name, sNorms.of(output.Aggregation).fll))
		}
	}
	extrapolateGaussians(r.base)
	return r.base, notes, nil
}

func uncommentFLL(line string) string {
	line, _, _ = strings.Cut(line, "#")
	return line
}

type fllReader struct {
	base *fuzzy.RuleBase
	places
	section string
	// rules holds the text of each block's rules, which are read once every variable is known.
	rules [][]string
	// columns has the true names of the variables that the format cannot spell.
	columns map[string]string
}

// columnMark starts a description that gives a variable's true name, in Go's quotes.
const columnMark = "column "

func (r *fllReader) read(line string) error {
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		return fmt.Errorf("%s is not \"key: value\", as a line of a .fll file must be", excerpt(line))
	}
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	variable := fuzzy.Variable{Name: value, Min: math.Inf(-1), Max: math.Inf(1)}
	switch key {
	case "Engine":
		r.base.Name = value
	case "InputVariable":
		r.base.Inputs, r.inputs = append(r.base.Inputs, variable), append(r.inputs, place{line: r.last})
	case "OutputVariable":
		r.base.Outputs, r.outputs = append(r.base.Outputs, fuzzy.OutputVariable{Variable: variable}), append(r.outputs, place{line: r.last})
	case "RuleBlock":
		r.base.Blocks, r.blocks = append(r.base.Blocks, fuzzy.RuleBlock{Name: value}), append(r.blocks, place{line: r.last})
		r.rules = append(r.rules, nil)
	default:
		err := r.readProperty(key, value)
		if errors.Is(err, errUnknownKey) {
			return fmt.Errorf("%s is not a key of %s", excerpt(key), cmp.Or(r.section, "a .fll file, which starts with Engine"))
		}
		return err
	}
	r.section = key
	return nil
}

func (r *fllReader) readProperty(key, value string) error {
	switch r.section {
	case "InputVariable":
		return r.readVariable(key, value, &r.base.Inputs[len(r.inputs)-1], &r.inputs[len(r.inputs)-1])
	case "OutputVariable":
		return r.readOutput(key, value, &r.base.Outputs[len(r.outputs)-1])
	case "RuleBlock":
		return r.readBlock(key, value, len(r.blocks)-1)
	}
	if key != "description" {
		return errUnknownKey
	}
	return nil
}

func (r *fllReader) readVariable(key, value string, v *fuzzy.Variable, at *place) (err error) {
	switch key {
	case "description":
		quoted, marked := strings.CutPrefix(value, columnMark)
		if name, err := strconv.Unquote(quoted); marked && err == nil && name != "" && checkText(name) == nil {
			r.columns[v.Name] = name
		}
	case "enabled":
		err = parseSwitch(value, &v.Disabled)
		v.Disabled = !v.Disabled
	case "range":
		if err = parseRange(value, v); math.IsNaN(v.Min) && math.IsNaN(v.Max) {
			v.Min, v.Max = math.Inf(-1), math.Inf(1)
		}
	case "lock-range":
		err = parseSwitch(value, &v.Clamp)
	case "term":
		var term fuzzy.Term
		term, err = parseFLLTerm(value)
		v.Terms, at.parts = append(v.Terms, term), append(at.parts, r.last)
	default:
		err = errUnknownKey
	}
	return err
}

func parseFLLTerm(value string) (term fuzzy.Term, err error) {
	words := strings.Fields(value)
	if len(words) < 2 {
		return term, fmt.Errorf("%s is not a name, a kind of term and its parameters", excerpt(value))
	}
	if term.Name = words[0]; words[1] == "Function" {
		return term, fmt.Errorf("term %q: Function terms are not supported", term.Name)
	}
	if term.Shape, err = shapes.fromFLL("kind of term", words[1]); err != nil {
		if kind := slices.IndexFunc(words[2:], isFLLShape); kind >= 0 {
			return term, fmt.Errorf("the name %s has a blank, which a .fll file cannot have; use _", excerpt(strings.Join(words[:2+kind], " ")))
		}
		return term, err
	}
	p, err := parseNumbers(strings.Join(words[2:], " "))
	want := term.Shape.Parameters()
	if term.Shape == fuzzy.ShapeTriangle && len(p) == 4 && p[3] > max(p[2], 1) {
		return term, fmt.Errorf("term %q: a Triangle has 3 corners, so %g would be its height; for 4 corners, write Trapezoid", term.Name, p[3])
	}
	if want > 1 && len(p) == want+1 || term.Shape == fuzzy.ShapeDiscrete && len(p)%2 == 1 {
		switch height := p[len(p)-1]; height {
		case 0:
			return emptyTerm(term.Name), nil
		case 1:
		default:
			term.Height = height
		}
		p = p[:len(p)-1]
	}
	term.Parameters = fllOrder.read(term.Shape, p)
	if term.Shape == fuzzy.ShapeRectangle || term.Shape == fuzzy.ShapeSemiEllipse { // their ends come in either order
		slices.Sort(term.Parameters)
	}
	closeSplines(&term, func(first, _ float64) float64 { return first })
	return term, err
}

func isFLLShape(word string) bool {
	_, err := shapes.fromFLL("", word)
	return err == nil
}

func parseOperator(table spellings[fuzzy.Operator], key, value string) (fuzzy.Operator, error) {
	if value == "none" || value == "" {
		return "", nil
	}
	return table.fromFLL(key, value)
}

func (r *fllReader) readOutput(key, value string, v *fuzzy.OutputVariable) (err error) {
	switch key {
	case "aggregation", "accumulation": // the second is its name before version 6
		v.Aggregation, err = parseOperator(sNorms, key, value)
	case "defuzzifier":
		err = parseDefuzzifier(strings.Fields(value), v)
	case "default":
		err = parseDefault(value, v)
	case "lock-previous", "lock-valid":
		err = parseSwitch(value, &v.HoldPrevious)
	default:
		err = r.readVariable(key, value, &v.Variable, &r.outputs[len(r.outputs)-1])
	}
	return err
}

func parseDefuzzifier(words []string, v *fuzzy.OutputVariable) (err error) {
	const fuzzyliteResolution = 1000
	if len(words) == 0 || len(words) > 2 {
		return errors.New("a defuzzifier is written like \"Centroid 100\" or \"WeightedAverage\"")
	}
	if v.Defuzzifier, err = defuzzifiers.fromFLL("defuzzifier", words[0]); err != nil {
		return err
	}
	switch samples := v.Defuzzifier.Samples(); {
	case samples && len(words) == 1:
		v.Resolution = fuzzyliteResolution
	case samples:
		v.Resolution, err = parseCount(words[1])
	case len(words) == 2 && words[1] != "Automatic" && words[1] != "TakagiSugeno":
		err = fmt.Errorf("%s systems are not supported; only TakagiSugeno ones take a %s", excerpt(words[1]), words[0])
	}
	return err
}

func (r *fllReader) readBlock(key, value string, b int) (err error) {
	block := &r.base.Blocks[b]
	switch key {
	case "description":
	case "enabled":
		err = parseSwitch(value, &block.Disabled)
		block.Disabled = !block.Disabled
	case "conjunction":
		block.And, err = parseOperator(tNorms, key, value)
	case "disjunction":
		block.Or, err = parseOperator(sNorms, key, value)
	case "implication":
		block.Implication, err = parseOperator(tNorms, key, value)
	case "activation":
		if implication, old := tNorms.fromFLL(key, value); old == nil { // its meaning before version 6
			block.Implication = implication
		} else {
			block.Activation, err = parseActivation(value)
		}
	case "rule":
		r.rules[b], r.blocks[b].parts = append(r.rules[b], value), append(r.blocks[b].parts, r.last)
	default:
		err = errUnknownKey
	}
	return err
}

func parseActivation(value string) (a fuzzy.Activation, err error) {
	words := append(strings.Fields(value), "", "", "", "")
	count, badCount := parseCount(cmp.Or(words[1], "1"))
	threshold, isNumber := parseProduct(cmp.Or(words[2], "0"))
	switch words[0] {
	case "", "none", "General":
		return a, nil
	case "Proportional":
		return fuzzy.Activation{Method: "proportional"}, nil
	case "First", "Last", "Highest", "Lowest":
		a, err = fuzzy.Activation{Method: strings.ToLower(words[0]), Rules: count, Threshold: threshold}, badCount
	case "Threshold":
		a = fuzzy.Activation{Method: cmp.Or(words[1], ">="), Threshold: threshold}
	}
	if a.Method == "" || err != nil || !isNumber || words[3] != "" {
		return a, fmt.Errorf("%s is not a supported activation", excerpt(value))
	}
	return a, nil
}

func (r *fllReader) finish() error {
	parser := ruleParser{base: r.base, variables: map[string]int{}}
	for i, at := range slices.Concat(r.inputs, r.outputs) {
		v := r.base.Variable(i)
		if _, taken := parser.variables[v.Name]; taken || v.Name == "" {
			return fmt.Errorf("line %d: the name %q is empty or used twice", at.line, v.Name)
		}
		terms := make(map[string]int, len(v.Terms))
		for t := range slices.Backward(v.Terms) { // of two terms with one name, rules mean the first
			term := &v.Terms[t]
			terms[term.Name] = t
			if term.Shape == fuzzy.ShapeLinear && len(term.Parameters) == len(r.inputs) {
				term.Parameters = append(term.Parameters, 0) // the constant is optional
			}
		}
		parser.variables[v.Name], parser.terms = i, append(parser.terms, terms)
	}
	number := 0
	for b, texts := range r.rules {
		for i, text := range texts {
			number++
			rule, err := parser.parse(text)
			if err != nil {
				return atLine(r.blocks[b].parts[i], inRule(number, err))
			}
			r.base.Blocks[b].Add(rule)
		}
	}
	names := nameSet{}
	for i := range parser.terms {
		v := r.base.Variable(i)
		v.Name = names.unique(cmp.Or(r.columns[v.Name], v.Name))
	}
	if err := r.check(r.base); err != nil {
		return err
	}
	dropLift(r.base)
	return nil
}
