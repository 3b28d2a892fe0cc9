package datasets

import "github.com/fuzzygrad/fuzzygrad/fuzzy"

// Regions is points of the plane, x0 and x1, with their grades in two regions, region1 and region2:
// ten to train on and ten to test, after Ross.
func Regions() (train, test *Table) {
	table := func(name string, x0, x1 []float64) *Table {
		return numericTable(name, []string{"x0", "x1", "region1", "region2"},
			[][]float64{x0, x1, {1, 1, 1, 1, 1, 0, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 1, 1, 1, 1, 1}})
	}
	train = table("regions",
		[]float64{.05, .09, .12, .15, .20, .75, .80, .82, .90, .95},
		[]float64{.02, .11, .20, .22, .25, .75, .83, .80, .89, .89})
	test = table("regions test",
		[]float64{.09, .10, .14, .18, .22, .77, .79, .84, .94, .98},
		[]float64{.04, .10, .21, .24, .28, .78, .81, .82, .93, .99})
	return train, test
}

// BankLoan is two rules on a loan, after Kasabov, with every set stated at 11 points:
//
//	if score is high and ratio is good and credit is good then decision is approve
//	if (score is low and ratio is bad) or credit is bad then decision is disapprove
func BankLoan() *fuzzy.RuleBase {
	variable := func(name string, points []float64, first string, a []float64, second string, b []float64) fuzzy.Variable {
		terms := []fuzzy.Term{{Name: first, Shape: fuzzy.ShapeDiscrete}, {Name: second, Shape: fuzzy.ShapeDiscrete}}
		for i, point := range points {
			terms[0].Parameters, terms[1].Parameters = append(terms[0].Parameters, point, a[i]), append(terms[1].Parameters, point, b[i])
		}
		return fuzzy.Variable{Name: name, Min: points[0], Max: points[len(points)-1], Terms: terms}
	}
	marks := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	falling, rising := []float64{1, 1, 1, .7, .3, 0, 0, 0, 0, 0, 0}, []float64{0, 0, 0, 0, 0, 0, .3, .7, 1, 1, 1}
	base := &fuzzy.RuleBase{
		Name: "bank-loan",
		Inputs: []fuzzy.Variable{
			variable("score", []float64{150, 155, 160, 165, 170, 175, 180, 185, 190, 195, 200},
				"high", []float64{0, 0, 0, 0, 0, 0, .2, .7, 1, 1, 1}, "low", []float64{1, 1, .8, .5, .2, 0, 0, 0, 0, 0, 0}),
			variable("ratio", []float64{.1, .3, .4, .41, .42, .43, .44, .45, .5, .7, 1},
				"good", []float64{1, 1, .7, .3, 0, 0, 0, 0, 0, 0, 0}, "bad", []float64{0, 0, 0, 0, 0, 0, 0, .3, .7, 1, 1}),
			variable("credit", marks, "good", falling, "bad", rising),
		},
		Outputs: []fuzzy.OutputVariable{{
			Variable:    variable("decision", marks, "approve", rising, "disapprove", falling),
			Aggregation: fuzzy.OrMax, Defuzzifier: fuzzy.ByCentroid, Resolution: len(marks),
		}},
		Blocks: []fuzzy.RuleBlock{{And: fuzzy.AndMin, Or: fuzzy.OrMax, Implication: fuzzy.AndMin}},
	}
	const score, ratio, credit, decision = 0, 1, 2, 3
	are := func(term int, variables ...int) (clauses []fuzzy.Clause) {
		for _, v := range variables {
			clauses = append(clauses, fuzzy.Clause{Variable: v, Term: term})
		}
		return clauses
	}
	base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: are(0, score, ratio, credit)}, Then: are(0, decision), Weight: 1})
	base.Blocks[0].Add(fuzzy.IfThen{
		If:   fuzzy.Premise{Clauses: are(1, credit), Groups: []fuzzy.Premise{{Clauses: are(1, score, ratio)}}, Or: true},
		Then: are(1, decision), Weight: 1,
	})
	return base
}
