package formats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// matlabPoints is the number of points at which MATLAB and Octave sample an output.
const matlabPoints = 101

// ParseFIS reads a .fis file of MATLAB or Octave, as a rule base that computes what they do.
// A variable whose name is empty or taken gets one of its own. An error names the line.
func ParseFIS(data []byte) (*fuzzy.RuleBase, error) {
	base, _, err := readFIS(data)
	return base, err
}

func readFIS(data []byte) (base *fuzzy.RuleBase, notes []string, err error) {
	r := fisReader{base: &fuzzy.RuleBase{Blocks: make([]fuzzy.RuleBlock, 1)}, counts: map[string]statedCount{}}
	for number, line := range statements(data, uncommentFIS) {
		r.last = number
		if line[0] != '[' {
			if err := r.read(line); err != nil {
				return nil, nil, atLine(number, err)
			}
		} else if err := cmp.Or(r.closeSection(), atLine(number, r.openSection(line))); err != nil {
			return nil, nil, err
		}
	}
	if err := r.finish(); err != nil {
		return nil, nil, err
	}
	if stale := r.checkCount("NumRules", r.base.Len()); stale != nil {
		if r.section != "rules" {
			return nil, nil, fmt.Errorf("%w: it ends before [Rules]", stale)
		}
		notes = append(notes, fmt.Sprintf("%v; all its rules are read", stale))
	}
	extrapolateGaussians(r.base)
	return r.base, notes, nil
}

// uncommentFIS cuts a line at a % or # that is not inside quotes. MATLAB writes an apostrophe in a
// name as it is, so a quote ends a text only where a text can end.
func uncommentFIS(line string) string {
	quoted := false
	for i := range len(line) {
		if line[i] == '\'' {
			rest := strings.TrimLeft(line[i+1:], " \t")
			quoted = !quoted || rest != "" && !strings.ContainsAny(rest[:1], ":,%#")
		} else if !quoted && (line[i] == '%' || line[i] == '#') {
			return line[:i]
		}
	}
	return line
}

type fisReader struct {
	base *fuzzy.RuleBase
	places
	section string          // system, input, output or rules
	keys    map[string]bool // that the section has had
	counts  map[string]statedCount

	kind     string
	template fuzzy.OutputVariable // what [System] says of every output
	rule     fuzzy.IfThen         // its slices are used again for each rule
}

// statedCount is a number of parts that a line promises.
type statedCount struct{ count, line int }

var (
	fisSection = regexp.MustCompile(`^\[\s*(?:(system|rules)|(input|output)\s*(\d+))\s*\]$`)
	fisTerm    = regexp.MustCompile(`^'(.*)'\s*:\s*'([^']*)'\s*,\s*(?:\[(.*)\]|([^\s\[\]]+))$`)
)

func (r *fisReader) openSection(line string) error {
	parts := fisSection.FindStringSubmatch(strings.ToLower(line))
	if parts == nil {
		return fmt.Errorf("%s is not a section of a MATLAB or Octave .fis file", excerpt(line))
	}
	previous := r.section
	r.section, r.keys = parts[1]+parts[2], map[string]bool{}
	var count int
	switch {
	case (previous == "") != (r.section == "system") || previous == "rules":
		return fmt.Errorf("%s is out of place: [System] comes first and [Rules] last, once each", line)
	case r.section == "system":
		r.blocks = []place{{line: r.last}}
		return nil
	case r.section == "rules":
		return nil
	case r.section == "input":
		r.base.Inputs, r.inputs = append(r.base.Inputs, fuzzy.Variable{}), append(r.inputs, place{line: r.last})
		count = len(r.inputs)
	default:
		r.base.Outputs, r.outputs = append(r.base.Outputs, r.template), append(r.outputs, place{line: r.last})
		count = len(r.outputs)
	}
	if parts[3] != strconv.Itoa(count) {
		return fmt.Errorf("%s is out of place: this is %s %d", line, r.section, count)
	}
	return nil
}

// variable is the one whose section is open.
func (r *fisReader) variable() (*fuzzy.Variable, *place) {
	if r.section == "input" {
		return &r.base.Inputs[len(r.inputs)-1], &r.inputs[len(r.inputs)-1]
	}
	return &r.base.Outputs[len(r.outputs)-1].Variable, &r.outputs[len(r.outputs)-1]
}

func (r *fisReader) closeSection() error {
	switch r.section {
	case "system":
		r.fillDefaults()
		return r.require(r.blocks[0].line, "Type", "NumInputs", "NumOutputs", "NumRules")
	case "input", "output":
		v, at := r.variable()
		return cmp.Or(r.require(at.line, "Range", "NumMFs"), r.checkCount("NumMFs", len(v.Terms)))
	}
	return nil
}

func (r *fisReader) require(line int, keys ...string) error {
	for _, key := range keys {
		if !r.keys[strings.ToLower(key)] {
			return fmt.Errorf("line %d: this section has no %s", line, key)
		}
	}
	return nil
}

func (r *fisReader) checkCount(key string, found int) error {
	if stated := r.counts[strings.ToLower(key)]; stated.count != found {
		return fmt.Errorf("line %d: %s is %d, but the file has %d", stated.line, key, stated.count, found)
	}
	return nil
}

// fillDefaults gives the methods that [System] leaves out MATLAB's defaults.
func (r *fisReader) fillDefaults() {
	block := &r.base.Blocks[0]
	and, or, aggregation, defuzzifier := fuzzy.AndMin, fuzzy.OrMax, fuzzy.OrMax, fuzzy.ByCentroid
	if r.kind == "sugeno" {
		and, or, aggregation, defuzzifier = fuzzy.AndProduct, fuzzy.OrProbabilistic, fuzzy.OrSum, fuzzy.ByAverage
	}
	block.And, block.Or, block.Implication = cmp.Or(block.And, and), cmp.Or(block.Or, or), cmp.Or(block.Implication, and)
	r.template.Aggregation, r.template.Defuzzifier = cmp.Or(r.template.Aggregation, aggregation), cmp.Or(r.template.Defuzzifier, defuzzifier)
}

func (r *fisReader) read(line string) error {
	if r.section == "rules" {
		return inRule(len(r.blocks[0].parts)+1, r.readRule(line))
	}
	if err := checkText(line); err != nil {
		return err
	}
	written, value, ok := strings.Cut(line, "=")
	written, value = strings.TrimSpace(written), strings.TrimSpace(value)
	key := strings.ToLower(written)
	switch {
	case r.section == "":
		return fmt.Errorf("a .fis file starts with [System], not %s", excerpt(line))
	case !ok:
		return fmt.Errorf("%s is not Key=value", excerpt(line))
	case r.keys[key]:
		return fmt.Errorf("%s is given twice", written)
	}
	r.keys[key] = true
	var err error
	if r.section == "system" {
		err = r.readSystem(key, value)
	} else {
		err = r.readVariable(key, value)
	}
	if errors.Is(err, errUnknownKey) {
		return fmt.Errorf("%s is not a key of this section in a type-1 .fis file of MATLAB or Octave", excerpt(written))
	}
	return err
}

var errUnknownKey = errors.New("unknown key")

func unquote(value string) (string, error) {
	if len(value) < 2 || value[0] != '\'' || value[len(value)-1] != '\'' {
		return "", fmt.Errorf("%s needs a single quote at each end", cmp.Or(fuzzy.Printable(value), "the value is empty, and"))
	}
	return strings.TrimSpace(value[1 : len(value)-1]), nil
}

func (r *fisReader) readCount(key, value string) error {
	count, err := parseCount(value)
	r.counts[key] = statedCount{count, r.last}
	return err
}

func (r *fisReader) readSystem(key, value string) (err error) {
	block := &r.base.Blocks[0]
	text, badQuotes := unquote(value)
	switch key {
	case "version", "disablestructuralchecks":
		return nil
	case "numinputs", "numoutputs", "numrules":
		return r.readCount(key, value)
	case "name":
		r.base.Name = text
	case "type":
		if r.kind = strings.ToLower(text); !slices.Contains([]string{"mamdani", "sugeno", "hybrid"}, r.kind) {
			err = fmt.Errorf("systems of the type %q are not supported; only mamdani and sugeno are", text)
		}
	case "andmethod":
		block.And, err = tNorms.fromFIS("AndMethod", text)
	case "ormethod":
		block.Or, err = sNorms.fromFIS("OrMethod", text)
	case "impmethod":
		block.Implication, err = tNorms.fromFIS("ImpMethod", text)
	case "aggmethod":
		r.template.Aggregation, err = sNorms.fromFIS("AggMethod", text)
	case "defuzzmethod":
		r.template.Defuzzifier, err = defuzzifiers.fromFIS("DefuzzMethod", text)
	default:
		return errUnknownKey
	}
	return cmp.Or(badQuotes, err)
}

func (r *fisReader) readVariable(key, value string) (err error) {
	v, at := r.variable()
	switch {
	case key == "name":
		v.Name, err = unquote(value)
	case key == "range":
		err = parseRange(strings.NewReplacer("[", " ", "]", " ", ",", " ").Replace(value), v)
	case key == "nummfs":
		err = r.readCount(key, value)
	case key == "mf"+strconv.Itoa(len(v.Terms)+1):
		var term fuzzy.Term
		term, err = parseFISTerm(value)
		v.Terms, at.parts = append(v.Terms, term), append(at.parts, r.last)
	case strings.HasPrefix(key, "mf") && strings.Trim(key[2:], "0123456789") == "":
		err = fmt.Errorf("MF%d must come next", len(v.Terms)+1)
	// The rest are fuzzylite's additions.
	case key == "enabled":
		err = parseSwitch(value, &v.Disabled)
		v.Disabled = !v.Disabled
	case key == "lockrange":
		err = parseSwitch(value, &v.Clamp)
	case r.section == "output" && key == "default":
		err = parseDefault(value, &r.base.Outputs[len(r.outputs)-1])
	case r.section == "output" && (key == "lockprevious" || key == "lockvalid"):
		err = parseSwitch(value, &r.base.Outputs[len(r.outputs)-1].HoldPrevious)
	default:
		err = errUnknownKey
	}
	return err
}

func parseFISTerm(value string) (fuzzy.Term, error) {
	parts := fisTerm.FindStringSubmatch(value)
	if parts == nil {
		return fuzzy.Term{}, fmt.Errorf("%s is not 'name':'kind',[parameters]", excerpt(value))
	}
	term, kind := fuzzy.Term{Name: parts[1]}, strings.TrimSpace(parts[2])
	p, badNumber := parseNumbers(strings.ReplaceAll(parts[3]+parts[4], ",", " "))
	var err error
	switch inf := math.Inf(1); {
	case (kind == "linsmf" || kind == "linzmf") && len(p) != 2:
		return term, cmp.Or(badNumber, fmt.Errorf("term %q: %s takes 2 parameters, not %d", term.Name, kind, len(p)))
	case kind == "linsmf":
		term.Shape, p = fuzzy.ShapeTrapezoid, []float64{p[0], p[1], inf, inf}
	case kind == "linzmf":
		term.Shape, p = fuzzy.ShapeTrapezoid, []float64{-inf, -inf, p[0], p[1]}
	default:
		term.Shape, err = shapes.fromFIS("kind of term", kind)
	}
	// MATLAB ignores the zeros with which its old versions pad a list, and anything after a spline's two ends.
	spline := term.Shape == fuzzy.ShapeS || term.Shape == fuzzy.ShapeZ
	for want := term.Shape.Parameters(); want > 0 && len(p) > want && (spline || p[len(p)-1] == 0); {
		p = p[:len(p)-1]
	}
	term.Parameters = fisOrder.read(term.Shape, p)
	return uncross(openShoulders(term)), cmp.Or(err, badNumber)
}

func (r *fisReader) readRule(line string) error {
	terms, rest, _ := strings.Cut(line, "(")
	weight, rest, _ := strings.Cut(rest, ")")
	connective, hasColon := strings.CutPrefix(strings.TrimSpace(rest), ":")
	if !hasColon {
		return fmt.Errorf("%s is not a rule such as \"1 2, 3 (1) : 1\"", excerpt(line))
	}
	rule := &r.rule
	var err error
	if rule.Weight, err = strconv.ParseFloat(strings.TrimSpace(weight), 64); err != nil {
		return fmt.Errorf("the weight %s is not a number", excerpt(weight))
	}
	join, _ := parseCount(strings.TrimSpace(connective))
	if join != 1 && join != 2 {
		return fmt.Errorf("a rule ends in 1 for AND or 2 for OR, not %s", excerpt(strings.TrimSpace(connective)))
	}
	conditions, conclusions, hasComma := strings.Cut(terms, ",")
	if !hasComma {
		return errors.New("it needs a comma between its inputs and its outputs")
	}
	rule.If.Or = join == 2
	if rule.If.Clauses, err = r.readClauses(rule.If.Clauses[:0], conditions, "input", 0, len(r.inputs)); err != nil {
		return err
	}
	if rule.Then, err = r.readClauses(rule.Then[:0], conclusions, "output", len(r.inputs), len(r.outputs)); err != nil {
		return err
	}
	if rule.If.Or && len(rule.If.Clauses) == 0 {
		return errors.New("it joins no conditions by OR, so it can never fire")
	}
	r.base.Blocks[0].Add(*rule)
	r.blocks[0].parts = append(r.blocks[0].parts, r.last)
	return nil
}

// readClauses reads a term number for each of count variables, from the one at first.
func (r *fisReader) readClauses(clauses []fuzzy.Clause, text, role string, first, count int) ([]fuzzy.Clause, error) {
	found := 0
	for field := range strings.FieldsSeq(text) {
		if found++; found > count {
			continue
		}
		v := r.base.Variable(first + found - 1)
		number, err := strconv.ParseFloat(field, 64)
		term, fraction := math.Modf(math.Abs(number))
		hundredths := int(math.Round(100 * fraction))
		switch {
		case number == 0 && err == nil:
		case number == 0.99: // fuzzylite's "is any"
			clauses = append(clauses, fuzzy.Clause{Variable: first + found - 1, Term: fuzzy.AnyTerm})
		case err != nil || !(term >= 1 && term <= float64(len(v.Terms))):
			return nil, fmt.Errorf("the %s %q has %d terms, and none with the number %.20q", role, v.Name, len(v.Terms), field)
		default:
			clauses = append(clauses, fuzzy.Clause{Variable: first + found - 1, Term: int(term) - 1, Hedges: fisHedges(hundredths, number < 0)})
		}
	}
	if found != count {
		return nil, fmt.Errorf("it has %d term numbers for %d %ss", found, count, role)
	}
	return clauses, nil
}

// fisHedges reads the fraction of a term number, which in Octave is a tenth of a power.
func fisHedges(hundredths int, negated bool) fuzzy.Hedges {
	var hedges string
	switch hundredths {
	case 0, 10:
	case 1: // written only by fuzzylite
		hedges = "seldom"
	case 5:
		hedges = "somewhat"
	case 20:
		hedges = "very"
	case 40:
		hedges = "very very"
	default:
		hedges = "power" + numerals(float64(hundredths)/10)
	}
	if negated {
		hedges = strings.TrimSpace("not " + hedges)
	}
	return fuzzy.Hedges(hedges)
}

func (r *fisReader) finish() error {
	if r.section == "" {
		return errors.New("line 1: a .fis file starts with [System], and this one is empty")
	}
	err := cmp.Or(r.closeSection(), r.checkCount("NumInputs", len(r.inputs)), r.checkCount("NumOutputs", len(r.outputs)))
	if err != nil {
		return err
	}
	names := nameSet{}
	for i := range r.base.Inputs {
		v := &r.base.Inputs[i]
		v.Name = names.unique(cmp.Or(v.Name, fmt.Sprint("input", i+1)))
	}
	for k := range r.base.Outputs {
		v := &r.base.Outputs[k]
		v.Name = names.unique(cmp.Or(v.Name, fmt.Sprint("output", k+1)))
		// A hybrid of fuzzylite's names the defuzzifier of only one of its two kinds of output.
		if r.kind == "hybrid" && len(v.Terms) > 0 {
			sugeno := v.Terms[0].Shape == fuzzy.ShapeConstant || v.Terms[0].Shape == fuzzy.ShapeLinear
			if sugeno && v.Defuzzifier.Samples() {
				v.Defuzzifier = fuzzy.ByAverage
			} else if !sugeno && !v.Defuzzifier.Samples() {
				v.Defuzzifier = fuzzy.ByCentroid
			}
		} else if r.kind != "hybrid" && (r.kind == "sugeno") == v.Defuzzifier.Samples() {
			return fmt.Errorf("line %d: a %s system cannot have the DefuzzMethod %q", r.blocks[0].line, r.kind, defuzzifiers.of(v.Defuzzifier).fis)
		}
		if v.Defuzzifier.Samples() {
			v.Resolution = matlabPoints
		}
	}
	return r.check(r.base)
}
