package formats_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// gradeFIS is a system whose output is the grade of one term.
func gradeFIS(term string) string {
	return "[System]\nType='sugeno'\nNumInputs=1\nNumOutputs=1\nNumRules=1\nDefuzzMethod='wtsum'\n" +
		"[Input1]\nName='x'\nRange=[0 10]\nNumMFs=1\nMF1='t':" + term + "\n" +
		"[Output1]\nName='y'\nRange=[0 1]\nNumMFs=1\nMF1='one':'constant',[1]\n[Rules]\n1, 1 (1) : 1\n"
}

func TestAWrongCountOfRulesIsNoted(t *testing.T) {
	heater := textOf(t, "testdata/heater.fis")
	want := ruleTexts(loadModel(t, "testdata/heater.fis"))
	for _, count := range []string{"0", "3", "5"} {
		path := fileWith(t, "stale.fis", strings.Replace(heater, "NumRules=4", "NumRules="+count, 1))
		model, notes, err := formats.LoadWithNotes(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		noted := len(notes) == 1 && strings.Contains(notes[0], "line 8: NumRules is "+count+", but the file has 4")
		if !noted || !slices.Equal(ruleTexts(model), want) {
			t.Errorf("the notes are %q, and the rules %q", notes, ruleTexts(model))
		}
	}
}

func TestAFileCutInsideARuleOrBeforeThemIsRefused(t *testing.T) {
	text := gradeFIS("'trimf',[0 5 10]")
	for end := strings.Index(text, "[Rules]"); end < len(text)-1; end++ {
		between := strings.HasSuffix(strings.TrimSpace(text[:end]), "[Rules]")
		if _, err := formats.ParseFIS([]byte(text[:end])); (err == nil) != between {
			t.Errorf("after %q the error is %v", text[end-10:end], err)
		}
	}
}

func TestMATLABShapesInEveryFormat(t *testing.T) {
	for _, c := range []struct {
		term    string
		x, want float64
	}{
		{"'dsigmf',[5 7 5 2]", 4.5, 0.9999925467214317}, // tanh(6.25)
		{"'trapmf',[0 6 4 10]", 5, 5.0 / 6},
		{"'trapmf',[5 6 4 6]", 5.5, 0.25},
		{"'trapmf',[3 3 1 9]", 3, 0.75},
		{"'trapmf',[6 7 2 3]", 5, math.NaN()},
		{"'smf',[7 2]", 5, 1},
	} {
		model := loadModel(t, fileWith(t, "grade.fis", gradeFIS(c.term)))
		for _, extension := range []string{".json", ".fis", ".fll"} {
			again := loadModel(t, exportAs(t, model, extension))
			wantSame(t, c.term+extension, predictAll(t, again, []float64{c.x}), []float64{c.want}, 1e-12)
		}
	}
	crossed := loadModel(t, fileWith(t, "grade.fis", gradeFIS("'trapmf',[0.1 6.3 4.7 10]")))
	if text := textOf(t, exportAs(t, crossed, ".fis")); !strings.Contains(text, "'trapmf',[0.1 6.3 4.7 10]") {
		t.Errorf("the corners have changed in\n%s", text)
	}
	wantFuzzyliteAgrees(t, exportAs(t, crossed, ".fll"), crossed, 1e-9)
}

func TestAnyTrapezoidIsTheLesserOfItsFlanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := rapid.SliceOfN(rapid.IntRange(0, 10), 4, 4).Draw(t, "corners")
		slices.Sort(p[:2])
		slices.Sort(p[2:])
		base, err := formats.ParseFIS([]byte(gradeFIS(fmt.Sprint("'trapmf',", p))))
		if err != nil {
			t.Fatal(err)
		}
		flank := func(foot, top, x float64) float64 {
			if x >= top {
				return 1
			}
			return max(0, (x-foot)/(top-foot))
		}
		for x := -1.0; x <= 11; x += 0.25 {
			want := min(flank(float64(p[0]), float64(p[1]), x), flank(-float64(p[3]), -float64(p[2]), -x))
			if got := base.Inputs[0].Terms[0].Grade(x); !(math.Abs(got-want) <= 1e-14) {
				t.Fatalf("the grade at %g is %g, want %g", x, got, want)
			}
		}
	})
}

// A model file may hold a difference of sigmoids that stops at 0, which neither format has.
func TestAClippedDifferenceOfSigmoidsIsExportedOnlyIfNothingIsClipped(t *testing.T) {
	clipped := func(parameters string) *fuzzy.Model {
		base := loadModel(t, fileWith(t, "grade.fis", gradeFIS("'dsigmf',"+parameters))).System().(*fuzzy.RuleBase)
		base.Inputs[0].Terms[0].Shape = fuzzy.ShapeSigmoidDifference
		return modelOf(t, base)
	}
	for _, extension := range []string{".fis", ".fll"} {
		wantRefusal(t, clipped("[5 7 5 2]"), extension, "the second sigmoid is above the first")
		again := loadModel(t, exportAs(t, clipped("[5 2 5 7]"), extension))
		wantSame(t, extension, predictAll(t, again, []float64{4.5}), []float64{math.Tanh(6.25)}, 1e-12)
	}
}

const gaussianSugeno = `[System]
Type='sugeno'
NumInputs=2
NumOutputs=1
NumRules=3
[Input1]
Name='a'
Range=[0 100]
NumMFs=2
MF1='low':'gaussmf',[1 2]
MF2='high':'gaussmf',[1 98]
[Input2]
Name='b'
Range=[0 100]
NumMFs=2
MF1='low':'gauss2mf',[1 0 1 5]
MF2='high':'gaussmf',[1 95]
[Output1]
Name='y'
Range=[0 1]
NumMFs=3
MF1='p':'constant',[10]
MF2='q':'linear',[0.1 0 20]
MF3='r':'constant',[70]
[Rules]
1 1, 1 (1) : 1
2 1, 2 (0.5) : 1
2 2, 3 (1) : 1
`

func TestFarRowsOfAGaussianSugenoSystemTakeTheNearestRule(t *testing.T) {
	model := loadModel(t, fileWith(t, "far.fis", gaussianSugeno))
	for _, extension := range []string{".json", ".fis", ".fll"} {
		again := loadModel(t, exportAs(t, model, extension))
		for _, c := range []struct {
			a, b, want float64
			status     fuzzy.Status
		}{
			{2, 3, 10, fuzzy.InRange},
			{20, 3, 10, fuzzy.OutOfRange},
			{45, 3, 10, fuzzy.OutOfRange},
			{50, 3, (10 + 0.5*25) / 1.5, fuzzy.OutOfRange}, // midway between two rules
			{1e4, -50, 1020, fuzzy.OutOfRange},
			{500, 500, 70, fuzzy.OutOfRange},
		} {
			e, err := again.Explain([]float64{c.a, c.b}, 3)
			if err != nil || e.Status != c.status {
				t.Fatalf("%s, %v: %v, %v", extension, c, e, err)
			}
			var share, sum float64
			for _, step := range e.Steps {
				share, sum = share+step.Share, sum+step.Contribution[0]
			}
			wantSame(t, fmt.Sprint(extension, c), []float64{e.Prediction[0], sum, share}, []float64{c.want, c.want, 1}, 1e-9)
		}
	}
}

func TestUnderflowChangesNoAverageWhateverTheOperators(t *testing.T) {
	// At a = 50 the first two rules have like grades, so their average does not depend on the width.
	for _, changes := range [][]string{
		{"Type='sugeno'", "Type='sugeno'\nAndMethod='min'"},
		{"1 1, 1 (1) : 1", "1 2, 1 (1) : 2"},
		{"1 1, 1 (1) : 1", "1.2 1, 1 (1) : 1", "2 1, 2", "2.2 -2, 2"},
	} {
		model := loadModel(t, fileWith(t, "far.fis", strings.NewReplacer(changes...).Replace(gaussianSugeno)))
		wantSame(t, fmt.Sprint(changes), predictAll(t, model, []float64{50, 3}), []float64{15}, 1e-9)
	}
}

func TestAStatedDefaultAnswersFarRows(t *testing.T) {
	text := strings.Replace(gaussianSugeno, "Range=[0 1]", "Range=[0 1]\nDefault=7", 1)
	model := loadModel(t, fileWith(t, "far.fis", text))
	wantSame(t, "default", predictAll(t, model, []float64{500, 500}), []float64{7}, 0)
}

func TestTermsBetweenSamplePointsAreNamed(t *testing.T) {
	heater := textOf(t, "testdata/heater.fis")
	for term, vanishes := range map[string]bool{
		"'gaussmf',[12 50]": false, "'trimf',[50 50 50]": false, "'trimf',[49.5 50.5 51.5]": false,
		"'trimf',[150 160 170]": false, "'trimf',[50.2 50.5 50.8]": true, "'trimf',[50.5 50.5 50.5]": true,
		"'gaussmf',[0.1 50.5]": true, "'dsigmf',[90 50.4 90 50.6]": true, "'trapmf',[50.1 50.9 50.2 50.8]": true,
	} {
		path := fileWith(t, "narrow.fis", strings.Replace(heater, "'gaussmf',[12 50]", term, 1))
		_, notes, err := formats.LoadWithNotes(path, 0)
		if named := strings.Contains(fmt.Sprint(notes), `term "medium"`); err != nil || named != vanishes {
			t.Errorf("%s: the notes are %q, and the error %v", term, notes, err)
		}
		if _, notes, err = formats.LoadWithNotes(path, 2001); err != nil || notes != nil {
			t.Errorf("%s, sampled finely: the notes are %q, and the error %v", term, notes, err)
		}
	}
}
