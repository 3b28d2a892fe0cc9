package datasets

import (
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestGradesAreTakenAsTheyAre(t *testing.T) {
	data := must(Prepare(parse("a,same,b\n"+strings.Repeat("0.3,0.5,1\n0,0.5,0\n", 20)), Spec{Grades: true}))
	wantEqual(t, data.Rows.X[:4], []float32{0.3, 0.5, 0, 0.5})
	wantEqual(t, data.Rows.Y[:2], []float32{1, 0})
	wantEqual(t, []int{data.Train, data.Valid.N}, []int{40, 0})
	wantEqual(t, data.Notes, []string{"grades of 1 output (b) from 2 inputs (a, same) in 40 rows"})
	for row, want := range map[string]string{
		"1.5,0": `line 3, column "a": 1.5 is not a grade`, "0,-1": `line 3, column "b": -1 is not a grade`,
		"0,": `line 3, column "b": the grade is missing`, "NaN,0": `line 3, column "a": the grade is missing`,
		"high,0": `line 3, column "a": "high" is not a grade`,
	} {
		_, err := Prepare(parse("a,b\n0,1\n"+row+"\n"), Spec{Grades: true})
		wantError(t, err, want)
	}
	_, err := Prepare(parse("a,b\n0,1\n"), Spec{Grades: true, Task: Classify})
	wantError(t, err, "do not apply")
}

// If any matrix recalls the pairs, the greatest one that never overshoots does.
func TestRelationPairsCanBeRecalled(t *testing.T) {
	const pairs, n, p = 60, 7, 5
	table := RelationPairs(pairs, n, p, 1)
	data := must(Prepare(table, Spec{Grades: true, Targets: []string{"b*"}}))
	relation := &fuzzy.Relation{Rows: n, Cols: p, Matrix: slices.Repeat([]float32{1}, n*p)}
	for r := range pairs {
		for at := range relation.Matrix {
			if b := data.Rows.Y[r*p+at%p]; data.Rows.X[r*n+at/p] > b {
				relation.Matrix[at] = min(relation.Matrix[at], b)
			}
		}
	}
	score, _, err := Score(must(fuzzy.New(data.Schema, relation)), table, "")
	if err != nil || slices.Max(score.RMSE) != 0 || slices.Min(score.Baseline.RMSE) == 0 {
		t.Errorf("%+v, %v", score, err)
	}
}

func TestBooleanFormulaIsItsText(t *testing.T) {
	table, formula := BooleanFormula(500, 20, 3)
	terms := strings.Split(formula, " OR ")
	wantEqual(t, []int{len(terms), strings.Count(formula, "x")}, []int{4, 12})
	for r, y := range must(table.Numbers("y")) {
		fails := func(literal string) bool {
			name, negated := strings.CutPrefix(literal, "NOT ")
			return (must(table.Numbers(name))[r] == 1) == negated
		}
		holds := func(term string) bool {
			return !slices.ContainsFunc(strings.Split(strings.Trim(term, "()"), " AND "), fails)
		}
		if slices.ContainsFunc(terms, holds) != (y == 1) {
			t.Fatalf("row %d does not follow %s", r, formula)
		}
	}
}
