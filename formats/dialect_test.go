package formats_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// everyShape has a term of each of fuzzylite's shapes on the range from 0 to 10.
var everyShape = []string{
	"Triangle 0 2 5", "Triangle 0 0 3 0.7", "Trapezoid 3 4 6 9", "Trapezoid -inf -inf 1 4", "Triangle 6 8 inf", "Gaussian 5 -1.5",
	"GaussianProduct 6 1 4 2", "Bell 7 1.5 2.5", "Sigmoid 8 2", "SigmoidProduct 2 3 -2 6", "SigmoidDifference 3 4 2 7", "SShape 5 9",
	"ZShape 1 4", "PiShape 2 4 5 8", "Ramp 7 3", "Rectangle 2.01 4.01 0.5", "Binary 8.51 inf", "Concave 3 1", "Concave 7 9", "Cosine 5 4", "Spike 3 6",
	"Discrete 1 0.2 4 1 6 0.3 8 0",
}

// fllSystem has every shape on both sides of its rules, and every hedge.
func fllSystem(and, or, implication, aggregation, defuzzifier, activation string) string {
	var terms, rules strings.Builder
	hedges := []string{"", "not", "very", "somewhat", "extremely", "seldom", "not very", "very not"}
	for i, shape := range everyShape {
		fmt.Fprintf(&terms, "term: t%d %s\n", i, shape)
		n := len(everyShape)
		fmt.Fprintf(&rules, "rule: if a is t%d and (b is %s t%d or a is t%d) then y is %s t%d and z is t%d with 0.%d\n",
			i, hedges[i%8], (i+3)%n, (i+7)%n, []string{"", "very", ""}[i%3], (i+5)%n, i, 30+3*i)
	}
	output := fmt.Sprintf("range: 0 10\naggregation: %s\ndefuzzifier: %s\n%s", aggregation, defuzzifier, &terms)
	return fmt.Sprintf("Engine: all\nInputVariable: a\nrange: 0 10\n%[1]sInputVariable: b\nrange: 0 10\n%[1]sOutputVariable: y\n%[2]sOutputVariable: z\n%[2]s"+
		"RuleBlock:\nconjunction: %s\ndisjunction: %s\nimplication: %s\nactivation: %s\n%s", &terms, output, and, or, implication, activation, &rules)
}

// fllSystems between them use every operator in every role, every defuzzifier and every activation.
func fllSystems() map[string]string {
	ands := strings.Fields("Minimum AlgebraicProduct BoundedDifference DrasticProduct EinsteinProduct HamacherProduct NilpotentMinimum")
	ors := strings.Fields("Maximum AlgebraicSum BoundedSum NormalizedSum DrasticSum EinsteinSum HamacherSum NilpotentMaximum UnboundedSum")
	systems := map[string]string{}
	for _, and := range ands {
		systems[and] = fllSystem(and, "Maximum", and, "Maximum", "Centroid 64", "General")
	}
	for _, or := range ors {
		systems[or] = fllSystem("Minimum", strings.Replace(or, "Unb", "B", 1), "AlgebraicProduct", or, "Centroid 64", "General")
	}
	for method := range strings.FieldsSeq("Bisector SmallestOfMaximum LargestOfMaximum MeanOfMaximum") {
		systems[method] = fllSystem("Minimum", "Maximum", "Minimum", "Maximum", method+" 64", "General")
	}
	for _, activation := range []string{"First 2 0.1", "Last 3 0", "Highest 2", "Lowest 2", "Proportional", "Threshold >= 0.2", "Threshold < 0.3"} {
		systems[activation] = fllSystem("AlgebraicProduct", "Maximum", "Minimum", "UnboundedSum", "Centroid 64", activation)
	}
	return systems
}

func TestEveryPartOfFLLAgainstFuzzylite(t *testing.T) {
	systems := fllSystems()
	systems["greenhouse"] = textOf(t, "testdata/greenhouse.fll")
	systems["disabled input"] = strings.Replace(systems["greenhouse"], "range: 0 100", "range: 0 100\nenabled: false", 1)
	systems["lines before version 6"] = strings.NewReplacer("aggregation:", "accumulation:", "implication: Minimum\n  activation: General", "activation: Minimum").Replace(systems["greenhouse"])
	systems["held"] = strings.NewReplacer("default: 0.1", "default: 0.1\nlock-previous: true", "or damp is somewhat wet", "").Replace(systems["greenhouse"])
	for name, text := range systems {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, "system.fll", text)
			model := asInVersion6(t, loadModel(t, path))
			wantFuzzyliteAgrees(t, path, model, 1e-6)
			wantFuzzyliteAgrees(t, exportAs(t, model, ".fll"), model, 1e-6)
		})
	}
}

func TestMalformedFilesNameTheLine(t *testing.T) {
	fis, fll := textOf(t, "testdata/heater.fis"), textOf(t, "testdata/greenhouse.fll")
	for _, c := range []struct{ text, old, changed, want string }{
		{fis, "NumMFs=2", "NumMFs=3", "line 26: NumMFs is 3"},
		{fis, "'max'", "'most'", `line 10: "most" is not a supported OrMethod`},
		{fis, "'centroid'", "'wtaver'", "line 2: a mamdani system cannot"},
		{fis, "[14 20 26]", "[14 20]", `line 20: variable "room (°C)": term "mild": the shape triangle takes 3`},
		{fis, "[14 20 26]", "[20 14 26]", "line 20: "},
		{fis, "[12 50]", "[0 50]", "line 35: "},
		{fis, "[14 20 26]", "[14 20 26 30]", "line 20: "},
		{fis, "[0 10]", "[10 0]", "line 23: "},
		{fis, "'zmf'", "'mine'", `line 27: "mine" is not a supported kind of term`},
		{fis, "MF2='strong'", "MF3='strong'", "line 28: MF2 must come next"},
		{fis, "°", "\xb0", "line 16: the text is not UTF-8"},
		{fis, "2 0, 2", "4 0, 2", `line 40: rule 2: the input "room (°C)" has 3 terms`},
		{fis, "2 0, 2", "2, 2", "line 40: rule 2: it has 1 term numbers for 2 inputs"},
		{fis, "(0.5)", "(-0.5)", "line 41: rule 3: the weight"},
		{fis, "(0.5) : 1", "(0.5) : 3", "line 41: rule 3: a rule ends in 1"},
		{fis, "[Rules]\n", "", "line 38: "},
		{fll, "very cold", "very chilly", `line 31: rule 1: it has "chilly" where it needs a term of "heat": cold, `},
		{fll, "very cold", "very Cold", `line 31: rule 1: it has "Cold" where it needs a term of "heat": cold, in that case`},
		{fll, "rule: if damp", "rule: if wet", `line 38: rule 4: it has "wet" where it needs the name of a variable: heat, damp, `},
		{fll, "rule: if damp", "rule: IF damp", `line 38: rule 4: it has "IF", and the words of rules are in lower case`},
		{fll, "InputVariable: damp", "InputVariable: damp air", `line 31: rule 1: the name "damp air" has a blank`},
		{fll, "little Constant 1", "a little Constant 1", `line 24: the name "a little" has a blank`},
		{fll, "Constant 1", "constant 1", `line 24: "constant" is not a supported kind of term; use Constant, in that case`},
		{fll, "Constant 1", "Constant 1,5", `line 24: "1,5" is not a number: put blanks`},
		{fll, "Constant 1", "Triangle 1 2 3 4", `line 24: term "little": a Triangle has 3 corners`},
		{fis, "'trimf',[14 20 26]", "'linsmf',[14 20 26]", `line 20: term "mild": linsmf takes 2 parameters, not 3`},
		{fll, "somewhat wet)", "somewhat wet", `line 32: rule 2: it has "then" where it needs ")"`},
		{fll, "then vent is shut", "then heat is hot", `line 31: rule 1: "heat" is an input`},
		{fll, "with 0.25", "with", "line 38: rule 4: it ends where it needs a weight"},
		{fll, "rule: if damp", "rul: if damp", `line 38: "rul" is not a key of RuleBlock`},
		{fll, "conjunction: Minimum", "conjunction: none", "line 37: rule 3: it uses AND"},
		{fll, "InputVariable: damp", "InputVariable: heat", "line 9: "},
		{fll, "Constant 1", "Function heat*2", `line 24: term "little": Function terms are not supported`},
		{fll, "Constant 1", "Ramp 0 1", "line 24: "},
		{fll, "Centroid 150", "Centroid 2000000000", "line 13: "},
	} {
		parse := map[string]func([]byte) (*fuzzy.RuleBase, error){fis: formats.ParseFIS, fll: formats.ParseFLL}[c.text]
		if _, err := parse([]byte(strings.Replace(c.text, c.old, c.changed, 1))); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("with %q the error is %v, want %q", c.changed, err, c.want)
		}
	}
}

func TestNamesThatLookLikeSyntax(t *testing.T) {
	fis := strings.Replace(textOf(t, "testdata/heater.fis"), "'mild':'trimf',[14 20 26]", "'it's 5% up':'trimf',[14 20 26] % Ann's", 1)
	if base, err := formats.ParseFIS([]byte(fis)); err != nil || base.Inputs[0].Terms[1].Name != "it's 5% up" {
		t.Errorf("an apostrophe in a name is misread: %v", err)
	}
	const fll = "InputVariable: use\nrange: 0 1\nterm: seldom Ramp 1 0\nterm: often Ramp 0 1\nOutputVariable: y\ndefuzzifier: WeightedSum\nterm: one Constant 1\n" +
		"RuleBlock:\nrule: if use is very seldom then y is one\nrule: if use is seldom often then y is one\n"
	model := loadModel(t, fileWith(t, "seldom.fll", fll))
	wantSame(t, "a term named like a hedge", predictAll(t, model, []float64{0.5}), []float64{0.25 + 0.5}, 1e-12)
}

func TestRulesWithOneConclusionBothCountInAnyOrder(t *testing.T) {
	const system = "InputVariable: x\nterm: a Constant 0.2\nterm: b Constant 0.6\nOutputVariable: y\nrange: 0 2\naggregation: %s\ndefuzzifier: %s\n%s\n" +
		"RuleBlock:\nimplication: %s\nrule: if x is %s then y is low\nrule: if x is a then y is high\nrule: if x is %s then y is low\n"
	const sets, constants = "term: low Rectangle 0 1\nterm: high Rectangle 1 2", "term: low Constant 0.5\nterm: high Constant 1.5"
	for _, c := range []struct {
		aggregation, defuzzifier, terms, implication string
		low                                          float64 // its strength; high has 0.2
	}{
		{"Maximum", "Centroid 2", sets, "Minimum", 0.6},
		{"UnboundedSum", "Centroid 2", sets, "Minimum", 0.8},
		{"UnboundedSum", "Centroid 2", sets, "AlgebraicProduct", 0.8},
		{"AlgebraicSum", "Centroid 2", sets, "AlgebraicProduct", 0.68},
		{"Maximum", "WeightedAverage", constants, "none", 0.6},
		{"none", "WeightedAverage", constants, "none", 0.8},
	} {
		for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
			model := loadModel(t, fileWith(t, "two.fll", fmt.Sprintf(system, c.aggregation, c.defuzzifier, c.terms, c.implication, order[0], order[1])))
			wantSame(t, fmt.Sprint(c, order), predictAll(t, model, []float64{0}), []float64{(0.5*c.low + 1.5*0.2) / (c.low + 0.2)}, 1e-12)
		}
	}
}

// Octave's toolkit is a second opinion on MATLAB's arithmetic, and on the files that we write.
func TestOctaveEvaluatesExportedFIS(t *testing.T) {
	if out := runOracle(t, "octave", "-q", "--eval", `disp(numel(pkg("list", "fuzzy-logic-toolkit")))`); !strings.HasPrefix(out, "1") {
		t.Skip("Octave's fuzzy-logic-toolkit is not installed")
	}
	heater := strings.NewReplacer("room (°C)", "room", "[5 5 12", "[4 5 12", "[0 0 40]", "[-1 0 40]", "100 100]", "100 101]").Replace(textOf(t, "testdata/heater.fis"))
	models := []*fuzzy.Model{trainedSugeno(t, 3, 4, false, true), trainedSugeno(t, 2, 3, true, false)}
	for _, changes := range [][]string{
		{},
		{"2 0, 2", "2.3 0, -2.05", "2 -1, 3", "2.2 -1.4, 3.2"},
		{"'centroid'", "'centroid_integral'", "'min'", "'einstein_product'", "'max'", "'einstein_sum'"},
		{"'centroid'", "'mom'"},
		{"'mamdani'", "'sugeno'", "'centroid'", "'wtaver'", "AggMethod='max'", "AggMethod='sum'", "'trimf',[-1 0 40]", "'constant',[5]",
			"'gaussmf',[12 50]", "'linear',[1 2 3]", "'trimf',[60 100 101]", "'constant',[90]", "2 0, 2", "2 0, 2.3"},
	} {
		models = append(models, loadModel(t, fileWith(t, "heater.fis", strings.NewReplacer(changes...).Replace(heater))))
	}
	// The toolkit's versions differ in which of the two centroids they call "centroid".
	script, want := `pkg load fuzzy-logic-toolkit;
		function c = centroid_plain(x, y) c = sum(x .* y) / sum(y); end
		function c = centroid_plain_integral(x, y) c = trapz(x, x .* y) / trapz(x, y); end
		function fis = named(fis) fis.defuzzMethod = strrep(fis.defuzzMethod, "centroid", "centroid_plain"); end
	`, []float64{}
	for _, model := range models {
		rows, inputs := randomRows(model, 3), len(model.Schema().Inputs)
		script += fmt.Sprintf(`printf("%%.12g\n", evalfis(load("-ascii", %q), named(readfis(%q)))');`, tableFile(t, rows, inputs), exportAs(t, model, ".fis"))
		want = append(want, predictAll(t, model, rows)...)
	}
	_, got := splitTable(runOracle(t, "octave", "-q", "--eval", script), 0)
	wantSame(t, "Octave", got, want, 1e-7)
}

var namesLine = regexp.MustCompile(`^line [1-9]\d*: `)

// fuzzParser demands an error with a line, or a system that runs, and reads back as it is written.
func fuzzParser(f *testing.F, parse func([]byte) (*fuzzy.RuleBase, error), encode func(*fuzzy.RuleBase) ([]byte, []string, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		base, err := parse(data)
		if err != nil {
			if !namesLine.MatchString(err.Error()) {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		for _, output := range base.Outputs {
			if output.Resolution > 1000 {
				return
			}
		}
		model := modelOf(t, base)
		if e, err := model.Explain(randomRows(model, 1), 3); err == nil && (e.String() == "" || e.Status == fuzzy.InRange && math.IsNaN(e.Prediction[0])) {
			t.Fatalf("the explanation is %q", e)
		}
		stored, err := model.Encode()
		if _, again := fuzzy.Decode(stored); err != nil || again != nil {
			t.Fatalf("storing: %v, %v", err, again)
		}
		if written, _, err := encode(base); err == nil {
			if again, err := parse(written); err != nil || again.Len() != base.Len() {
				t.Fatalf("%v, or rules are lost, in\n%s", err, written)
			}
		}
	})
}

func FuzzParseFIS(f *testing.F) {
	fuzzParser(f, formats.ParseFIS, formats.EncodeFIS, textOf(f, "testdata/heater.fis"), "", "[System]", "[Rules]\n1, 1 (1) : 1")
}

func FuzzParseFLL(f *testing.F) {
	fuzzParser(f, formats.ParseFLL, formats.EncodeFLL, textOf(f, "testdata/greenhouse.fll"), fllSystems()["Highest 2"], "", "RuleBlock:\nrule: if (")
}
