package formats

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// spelling is how the two formats write something of a rule base; "" if one cannot.
type spelling[T comparable] struct {
	value    T
	fis, fll string
}

// spellings is a table in which the first row of a value is the one that is written.
type spellings[T comparable] []spelling[T]

func (table spellings[T]) find(match func(spelling[T]) bool) (spelling[T], bool) {
	if i := slices.IndexFunc(table, match); i >= 0 {
		return table[i], true
	}
	return spelling[T]{}, false
}

func (table spellings[T]) of(value T) spelling[T] {
	row, _ := table.find(func(s spelling[T]) bool { return s.value == value })
	return row
}

func (table spellings[T]) fromFIS(what, name string) (T, error) {
	return table.from(what, name, strings.EqualFold, func(s spelling[T]) string { return s.fis })
}

func (table spellings[T]) fromFLL(what, name string) (T, error) {
	return table.from(what, name, func(a, b string) bool { return a == b }, func(s spelling[T]) string { return s.fll })
}

func (table spellings[T]) from(what, name string, same func(a, b string) bool, word func(spelling[T]) string) (none T, err error) {
	var words []string
	for _, row := range table {
		if word(row) == "" {
			continue
		}
		if same(word(row), name) {
			return row.value, nil
		}
		words = append(words, word(row))
	}
	return none, fmt.Errorf("%q is not a supported %s; use %s", name, what, choices(name, words))
}

// choices says what could stand for a wrong word: the one that differs only in case, or else the first few.
func choices(wrong string, right []string) string {
	const most = 26
	if i := slices.IndexFunc(right, func(word string) bool { return strings.EqualFold(word, wrong) }); i >= 0 {
		return fuzzy.Printable(right[i]) + ", in that case of letters"
	}
	if len(right) > most {
		right = append(right[:most:most], "...")
	}
	return cmp.Or(fuzzy.Printable(strings.Join(right, ", ")), "there are none")
}

var tNorms = spellings[fuzzy.Operator]{
	{fuzzy.AndMin, "min", "Minimum"},
	{fuzzy.AndProduct, "prod", "AlgebraicProduct"},
	{fuzzy.AndProduct, "algebraic_product", ""},
	{fuzzy.AndBounded, "bounded_difference", "BoundedDifference"},
	{fuzzy.AndDrastic, "drastic_product", "DrasticProduct"},
	{fuzzy.AndEinstein, "einstein_product", "EinsteinProduct"},
	{fuzzy.AndHamacher, "hamacher_product", "HamacherProduct"},
	{fuzzy.AndNilpotent, "nilpotent_minimum", "NilpotentMinimum"},
}

var sNorms = spellings[fuzzy.Operator]{
	{fuzzy.OrMax, "max", "Maximum"},
	{fuzzy.OrProbabilistic, "probor", "AlgebraicSum"},
	{fuzzy.OrProbabilistic, "algebraic_sum", ""},
	{fuzzy.OrSum, "sum", "UnboundedSum"},
	{fuzzy.OrBounded, "bounded_sum", "BoundedSum"},
	{fuzzy.OrBounded, "normalized_sum", "NormalizedSum"},
	{fuzzy.OrDrastic, "drastic_sum", "DrasticSum"},
	{fuzzy.OrEinstein, "einstein_sum", "EinsteinSum"},
	{fuzzy.OrHamacher, "hamacher_sum", "HamacherSum"},
	{fuzzy.OrNilpotent, "nilpotent_maximum", "NilpotentMaximum"},
}

var defuzzifiers = spellings[fuzzy.Defuzzification]{
	{fuzzy.ByCentroid, "centroid", "Centroid"},
	{fuzzy.ByIntegral, "centroid_integral", ""},
	{fuzzy.ByBisector, "bisector", "Bisector"},
	{fuzzy.ByFirstOfMaxima, "som", "SmallestOfMaximum"},
	{fuzzy.ByLastOfMaxima, "lom", "LargestOfMaximum"},
	{fuzzy.ByMeanOfMaxima, "mom", "MeanOfMaximum"},
	{fuzzy.ByAverage, "wtaver", "WeightedAverage"},
	{fuzzy.BySum, "wtsum", "WeightedSum"},
}

var shapes = spellings[fuzzy.Shape]{
	{fuzzy.ShapeTriangle, "trimf", "Triangle"},
	{fuzzy.ShapeTrapezoid, "trapmf", "Trapezoid"},
	{fuzzy.ShapeGaussian, "gaussmf", "Gaussian"},
	{fuzzy.ShapeTwoGaussians, "gauss2mf", "GaussianProduct"},
	{fuzzy.ShapeBell, "gbellmf", "Bell"},
	{fuzzy.ShapeSigmoid, "sigmf", "Sigmoid"},
	{fuzzy.ShapeSigmoidProduct, "psigmf", "SigmoidProduct"},
	{fuzzy.ShapeSigmoidDistance, "dsigmf", "SigmoidDifference"},
	{fuzzy.ShapeS, "smf", "SShape"},
	{fuzzy.ShapeZ, "zmf", "ZShape"},
	{fuzzy.ShapePi, "pimf", "PiShape"},
	{fuzzy.ShapeRamp, "rampmf", "Ramp"},
	{fuzzy.ShapeRectangle, "rectmf", "Rectangle"},
	{fuzzy.ShapeBinary, "binarymf", "Binary"},
	{fuzzy.ShapeConcave, "concavemf", "Concave"},
	{fuzzy.ShapeCosine, "cosinemf", "Cosine"},
	{fuzzy.ShapeSpike, "spikemf", "Spike"},
	{fuzzy.ShapeArc, "", "Arc"},
	{fuzzy.ShapeSemiEllipse, "", "SemiEllipse"},
	{fuzzy.ShapeDiscrete, "discretemf", "Discrete"},
	{fuzzy.ShapeConstant, "constant", "Constant"},
	{fuzzy.ShapeLinear, "linear", "Linear"},
}

// parameterOrder gives, for the shapes that a format orders otherwise, the index of each of its
// parameters among those of a fuzzy.Term.
type parameterOrder map[fuzzy.Shape][]int

var (
	fisOrder = parameterOrder{fuzzy.ShapeGaussian: {1, 0}, fuzzy.ShapeTwoGaussians: {1, 0, 3, 2}}
	fllOrder = parameterOrder{
		fuzzy.ShapeBell: {2, 0, 1}, fuzzy.ShapeSigmoid: {1, 0},
		fuzzy.ShapeSigmoidProduct: {1, 0, 2, 3}, fuzzy.ShapeSigmoidDistance: {1, 0, 2, 3},
	}
)

func (o parameterOrder) read(shape fuzzy.Shape, written []float64) []float64 {
	parameters := slices.Clone(written)
	if len(written) == len(o[shape]) {
		for i, index := range o[shape] {
			parameters[index] = written[i]
		}
	}
	return parameters
}

func (o parameterOrder) write(term fuzzy.Term) string {
	written := slices.Clone(term.Parameters)
	for i, index := range o[term.Shape] {
		written[i] = term.Parameters[index]
	}
	return numerals(written...)
}

// numerals writes numbers with all their digits, so that they read back exactly.
func numerals(values ...float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.TrimPrefix(strings.ToLower(fuzzy.FormatNumber(value)), "+")
	}
	return strings.Join(texts, " ")
}

// parseNumbers reads a list. A number may be a product or quotient, with pi among its factors.
func parseNumbers(text string) ([]float64, error) {
	var numbers []float64
	for field := range strings.FieldsSeq(text) {
		number, ok := parseProduct(field)
		if !ok {
			if strings.Contains(field, ",") {
				return nil, fmt.Errorf("%q is not a number: put blanks between numbers, and a point before decimals", field)
			}
			return nil, fmt.Errorf("%q is not a number", field)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func parseProduct(text string) (float64, bool) {
	product, operator := 1.0, byte('*')
	for {
		end := strings.IndexAny(text, "*/")
		if end < 0 {
			end = len(text)
		}
		factor, err := strconv.ParseFloat(strings.Replace(text[:end], "pi", "3.141592653589793", 1), 64)
		if err != nil || strings.Contains(text[:end], "pi") && math.Abs(factor) != math.Pi {
			return 0, false
		}
		if operator == '/' {
			product /= factor
		} else {
			product *= factor
		}
		if end == len(text) {
			return product, true
		}
		operator, text = text[end], text[end+1:]
	}
}

func parseRange(text string, into *fuzzy.Variable) error {
	ends, err := parseNumbers(text)
	if err != nil || len(ends) != 2 {
		return fmt.Errorf("the range %q is not two numbers", text)
	}
	into.Min, into.Max = ends[0], ends[1]
	return nil
}

func parseCount(text string) (int, error) {
	count, err := strconv.ParseFloat(text, 64)
	if err != nil || count < 0 || count > math.MaxInt32 || count != math.Floor(count) {
		return 0, fmt.Errorf("%q is not a count", text)
	}
	return int(count), nil
}

func parseSwitch(text string, into *bool) (err error) {
	if *into, err = strconv.ParseBool(text); err != nil {
		return fmt.Errorf("%q is neither true nor false", text)
	}
	return nil
}

func parseDefault(text string, into *fuzzy.OutputVariable) error {
	value, ok := parseProduct(text)
	if !ok {
		return fmt.Errorf("the default %q is not a number", text)
	}
	if into.HasDefault, into.Default = !math.IsNaN(value), 0; into.HasDefault {
		into.Default = value
	}
	return nil
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// inRule names a rule by its number in the file, as every command does.
func inRule(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("rule %d: %w", number, err)
}

// statements yields each line that has more than a comment, trimmed, with its number.
func statements(data []byte, uncomment func(string) string) iter.Seq2[int, string] {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))) {
			number++
			if line = strings.TrimSpace(uncomment(line)); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

func checkText(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("the text is not UTF-8; save the file in that encoding")
	}
	return nil
}

// excerpt quotes the start of a line for a message.
func excerpt(line string) string { return fmt.Sprintf("%.60q", line) }

// places remembers the lines on which the parts of a rule base were written.
type places struct {
	inputs, outputs, blocks []place
	last                    int
}

// place is the line of a variable or block, and that of each of its terms or rules.
type place struct {
	line  int
	parts []int
}

// check checks the rule base, and puts the line in front of a fault.
func (p *places) check(base *fuzzy.RuleBase) error {
	err := base.Check()
	var fault *fuzzy.RuleBaseError
	if !errors.As(err, &fault) {
		return atLine(max(p.last, 1), err)
	}
	at, index, part := p.blocks, fault.Block, fault.Rule
	if fault.Block < 0 {
		at, index, part = slices.Concat(p.inputs, p.outputs), fault.Variable, fault.Term
	}
	if part >= 0 {
		return atLine(at[index].parts[part], err)
	}
	return atLine(at[index].line, err)
}

// nameSet hands out names that differ from one another.
type nameSet map[string]int

func (taken nameSet) unique(name string) string {
	chosen := name
	for taken[chosen] > 0 {
		taken[name]++
		chosen = name + "_" + strconv.Itoa(taken[name])
	}
	taken[chosen] = 1
	return chosen
}
