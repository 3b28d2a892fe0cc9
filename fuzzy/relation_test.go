package fuzzy

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func gradeSchema(inputs, outputs int) Schema {
	names := make([]string, inputs+outputs)
	for i := range names {
		names[i] = fmt.Sprint("g", i)
	}
	return Schema{GradeColumns(names[:inputs]...), GradeColumns(names[inputs:]...)}
}

func relationOf(rows, cols int, norms Norms, entry func(i, j int) float64) *Model {
	r := &Relation{Rows: rows, Cols: cols, Norms: norms, Matrix: make([]float32, rows*cols)}
	for at := range r.Matrix {
		r.Matrix[at] = float32(entry(at/cols, at%cols))
	}
	return must(New(gradeSchema(rows, cols), r))
}

// correlation encodes one pair with the t-norm of encoding.
func correlation(a, b []float64, encoding, recall Norms) *Model {
	return relationOf(len(a), len(b), recall, func(i, j int) float64 { return encoding.And(a[i], b[j]) })
}

func predicted(m *Model, row ...float64) []float64 {
	prediction := make([]float64, m.Schema().Width())
	must(m.Predict(row, prediction))
	return prediction
}

func wantExactly(t failer, got []float64, want ...float64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func transposed(m *Model) *Model {
	return must(New(Schema{m.Schema().Outputs, m.Schema().Inputs}, must(m.Relation()).Transposed()))
}

// The pair, the matrix in the fixture and both runs are as Rao prints them.
var raoA, raoB = []float64{0.1, 0.3, 0.2, 0, 0.7, 0.5}, []float64{0.4, 0.2, 0.1, 0}

func TestPrintedRun(t *testing.T) {
	m := must(Load("testdata/relation.json"))
	if !slices.Equal(must(m.Relation()).Matrix, must(correlation(raoA, raoB, MinMax, MinMax).Relation()).Matrix) {
		t.Error("the fixture is not the pair's matrix")
	}
	if !bytes.Equal(must(m.Encode()), savedToday("testdata/relation.json")) {
		t.Error("the layout changed")
	}
	ends := must(must(m.Recaller()).RecallBatch(slices.Concat(raoA, []float64{0.6, 0, 0.3, 0.4, 0.1, 0.2}), true))
	for i, want := range []string{
		"[[0.4 0.2 0.1 0] [0.1 0.3 0.2 0 0.4 0.4] [0.4 0.2 0.1 0]]",
		"[[0.2 0.2 0.1 0] [0.1 0.2 0.2 0 0.2 0.2] [0.2 0.2 0.1 0]]",
	} {
		if end := ends[i]; fmt.Sprint(end.Trace) != want || !end.Settled || !slices.Equal(end.Input, end.Trace[1]) {
			t.Errorf("got %v, want the passes %s", end, want)
		}
	}
}

func TestRelationKnownAnswers(t *testing.T) {
	a, b := []float64{0.3, 0.7, 0.4, 0.2}, []float64{0.4, 0.3, 0.9}
	m := correlation(a, b, MinMax, MinMax)
	wantExactly(t, predicted(m, a...), 0.4, 0.3, 0.7)
	wantExactly(t, predicted(transposed(m), b...), a...)
	wantNear(t, "max-min", predicted(correlation(raoA, raoB, Product, MinMax), raoA...), 0.28, 0.14, 0.07, 0)
	wantNear(t, "max-product", predicted(correlation(raoA, raoB, Product, MaxProduct), raoA...), 0.196, 0.098, 0.049, 0)
}

func TestDecompositionalInference(t *testing.T) {
	a, b, c := []float64{0.2, 1, 0.5}, []float64{1, 0.6}, []float64{0.3, 1, 0.7, 0}
	infer := func(norms Norms, givenA, givenB []float64) []float64 {
		set := predicted(correlation(a, c, norms, norms), givenA...)
		for j, grade := range predicted(correlation(b, c, norms, norms), givenB...) {
			set[j] = min(set[j], grade)
		}
		return set
	}
	withCentroid := func(set []float64) []float64 {
		centroid, _ := Centroid([]float64{1, 2, 3, 4}, set)
		return append(set, centroid)
	}
	wantNear(t, "minimum", withCentroid(infer(MinMax, []float64{0, 0, 1}, []float64{0, 1})), 0.3, 0.5, 0.5, 0, 2.153846)
	wantNear(t, "product", withCentroid(infer(MaxProduct, []float64{0, 0, 1}, []float64{0, 1})), 0.15, 0.5, 0.35, 0, 2.2)
	wantNear(t, "minimum", infer(MinMax, []float64{1, 0.4, 0}, []float64{0.3, 0.9}), 0.3, 0.4, 0.4, 0)
	wantNear(t, "product", infer(MaxProduct, []float64{1, 0.4, 0}, []float64{0.3, 0.9}), 0.12, 0.4, 0.28, 0)
}

func drawGrades(t *rapid.T, least, most int) []float64 {
	return rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 20), func(n int) float64 { return float64(n) / 20 }), least, most).Draw(t, "grades")
}

func mapped(grades []float64, f func(float64) float64) []float64 {
	results := make([]float64, len(grades))
	for i, grade := range grades {
		results[i] = f(grade)
	}
	return results
}

func TestRecallTheorems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawGrades(t, 1, 9), drawGrades(t, 1, 9)
		heightA, heightB, m := slices.Max(a), slices.Max(b), correlation(a, b, MinMax, MinMax)
		if slices.Equal(predicted(m, a...), b) != (heightA >= heightB) || slices.Equal(predicted(transposed(m), b...), a) != (heightB >= heightA) {
			t.Error("perfect recall does not follow the heights")
		}
		cue, overlap := drawGrades(t, len(a), len(a)), 0.0
		for i := range a {
			overlap = max(overlap, min(a[i], cue[i]))
		}
		wantExactly(t, predicted(m, cue...), mapped(b, func(grade float64) float64 { return min(overlap, grade) })...)
		if end := must(must(m.Recaller()).Recall(cue, true)); !end.Settled || len(end.Trace) != 3 {
			t.Errorf("one pair does not settle in one round: %v", end)
		}
		wantNear(t, "max-min", predicted(correlation(a, b, Product, MinMax), a...), mapped(b, func(grade float64) float64 { return heightA * grade })...)
		wantNear(t, "max-product", predicted(correlation(a, b, Product, MaxProduct), a...), mapped(b, func(grade float64) float64 { return heightA * heightA * grade })...)
	})
}

func TestAnyMaxMinRelationResonates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cue, cols := drawGrades(t, 1, 8), rapid.IntRange(1, 40).Draw(t, "cols")
		entries := drawGrades(t, len(cue)*cols, len(cue)*cols)
		floor := rapid.SampledFrom([]float64{0, 0.6, 0.9}).Draw(t, "floor") // a sparse matrix falls apart
		m := relationOf(len(cue), cols, MinMax, func(i, j int) float64 { return entries[i*cols+j] * crisp(entries[i*cols+j] >= floor) })
		end := must(must(m.Recaller()).Recall(cue, false))
		traced := must(must(m.Recaller()).Recall(cue, true))
		if !end.Settled || !traced.Settled || len(traced.Trace)/2 > len(cue) {
			t.Errorf("%v", traced)
		}
		wantExactly(t, slices.Concat(end.Input, end.Output), slices.Concat(traced.Input, traced.Output)...)
		wantExactly(t, predicted(m, end.Input...), end.Output...)
		wantExactly(t, predicted(transposed(m), end.Output...), end.Input...)
	})
}

func TestMaxProductCanFade(t *testing.T) {
	for entry, settled := range map[float64]bool{0: true, 0.1: false, 0.99: false, 1: true} {
		m := relationOf(1, 1, MaxProduct, func(int, int) float64 { return entry })
		if end := must(must(m.Recaller()).Recall([]float64{0.5}, true)); end.Settled != settled || !settled && len(end.Trace) != 201 {
			t.Errorf("entry %g: %v", entry, end)
		}
	}
}

func TestSkippingChangesNoBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		rows, cols, norms, power := 1+random.IntN(150), 1+random.IntN(40), Norms(trial%2), float64(1+trial%7*5)
		draw := func(int, int) float64 { return max(0, 1.1*math.Pow(random.Float64(), power)-0.1) }
		m, row := relationOf(rows, cols, norms, draw), make([]float64, rows)
		for i := range row {
			row[i] = draw(0, 0)
		}
		want, unprepared := make([]float32, cols), make([]float64, cols)
		for at, entry := range must(m.Relation()).Matrix {
			link := min(float32(row[at/cols]), entry)
			if norms == MaxProduct {
				link = float32(row[at/cols]) * entry
			}
			want[at%cols] = max(want[at%cols], link)
		}
		m.System().Infer(row, unprepared)
		winners, shortlisted := must(m.Explain(row, 0)).Winners, must(must(m.Recaller()).Recall(row, true)).Trace[0]
		wantExactly(t, shortlisted, predicted(m, row...)...)
		for j, got := range predicted(m, row...) {
			if float32(got) != want[j] || unprepared[j] != float64(want[j]) || math.Abs(norms.And(winners[j].Grade, winners[j].Entry)-got) > 1e-6 {
				t.Fatalf("trial %d, output %d: got %g, %g and %v, want %g", trial, j, got, unprepared[j], winners[j], want[j])
			}
		}
	}
}

func TestWhatIsNotAGradeIsRefused(t *testing.T) {
	m := correlation([]float64{1, 0.5}, []float64{1}, MinMax, MinMax)
	recaller := must(m.Recaller())
	for _, bad := range []float64{-0.01, 1.0000000001, math.NaN(), math.Inf(1)} {
		rows := []float64{0, 1, 0.5, bad}
		_, _, err := m.PredictBatch(rows)
		wantError(t, err, `row 1: input "g1": `)
		_, err = recaller.RecallBatch(rows, false)
		wantError(t, err, `row 1: input "g1": `)
		_, err = m.Explain(rows[2:], 1)
		wantError(t, err, `input "g1": `)
		_, err = m.Score([]float64{0, 1, 1, 0}, []float64{0, bad}, nil)
		wantError(t, err, `row 1: target "g2": `)
		_, err = New(m.Schema(), &Relation{Rows: 2, Cols: 1, Matrix: []float32{0, float32(2 * bad)}})
		wantError(t, err, "row 2, column 1 of the relation")
	}
	_, err := recaller.RecallBatch([]float64{0, 1, 0}, false)
	wantError(t, err, "row 1 has 1")
	_, err = recaller.Recall([]float64{0}, false)
	wantError(t, err, "takes 2 inputs")
}

func TestExactRecallScoresZero(t *testing.T) {
	m := correlation([]float64{1}, []float64{0.3, 1.0 / 3}, MinMax, MinMax)
	wantExactly(t, must(m.Score([]float64{1}, []float64{0.3, 1.0 / 3}, nil)).RMSE, 0, 0)
	wantExactly(t, m.ScoreScaled([]float32{1}, []float32{0.3, 1.0 / 3}, nil).RMSE, 0, 0)
}

func TestLargeRelationsAreStreamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{128, 128}, {129, 128}, {384, 128}, {331, 301}, {332, 301}} {
		m := relationOf(size[0], size[1], MaxProduct, func(int, int) float64 { return random.Float64() })
		m.Schema().Inputs[0].Name = bulkMark
		data, path := string(wantRoundTrip(t, m)), filepath.Join(t.TempDir(), "m.json")
		if must(m.SaveNew(path)); string(must(must(Load(path)).Encode())) != data {
			t.Errorf("%v: the file differs", size)
		}
		if !strings.Contains(data, bulkMark) {
			continue
		}
		reformatted := must(Decode([]byte(strings.Replace(data, bulkMark, `"relation":{"float32":"`, 1))))
		if !slices.Equal(must(reformatted.Relation()).Matrix, must(m.Relation()).Matrix) {
			t.Errorf("%v: other spacing gives another matrix", size)
		}
		for damage, want := range map[string]string{
			data[:len(data)-100]: "ends in the middle",
			strings.Replace(data, bulkMark, bulkMark+"!!!!", 1):             "not the base64",
			strings.Replace(data, bulkMark, bulkMark+"AAAAAAAAAAAAAAAA", 1): "numbers, not",
		} {
			_, err := Decode([]byte(damage))
			wantError(t, err, want)
		}
	}
}

func TestRelationAndLogicDoNotAllocate(t *testing.T) {
	for name, row := range map[string][]float64{"relation": raoA, "logic": {14, 1, 1}, "logic-regression": {14, 1, 1}} {
		m := must(Load("testdata/" + name + ".json"))
		prediction := make([]float64, m.Schema().Width())
		if n := testing.AllocsPerRun(100, func() { must(m.Predict(row, prediction)) }); n > 0 {
			t.Errorf("%s allocates %g times", name, n)
		}
	}
}

func TestGradesKeepTheirShortestDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		grade := float32(math.Pow(random.Float64(), float64(1+random.IntN(12))))
		if got, want := asTyped(float64(grade)), fmt.Sprint(grade); fmt.Sprint(got) != want {
			t.Fatalf("got %v, want %s", got, want)
		}
	}
}
