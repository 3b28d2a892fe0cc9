package datasets

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// BooleanFormula draws inputs x1, x2, ... that are 0 or 1 at even odds, and a target y that is a
// hidden formula of them, such as "(x3 AND NOT x7) OR (x1 AND x4 AND x9)". Its terms have 2, 3, 3 and
// 4 literals, as far as the inputs allow, and share none, so that it has no shorter form. The
// formula depends on the seed and the inputs, not on the rows. It panics with fewer than two inputs.
func BooleanFormula(rows, inputs int, seed uint64) (table *Table, formula string) {
	if inputs < 2 {
		panic("datasets: BooleanFormula needs at least 2 inputs")
	}
	random := rand.New(rand.NewPCG(seed, 0))
	unused, holdsAt := random.Perm(inputs), make([]float64, inputs)
	names := append(numbered("x", inputs), "y")
	var terms [][]int
	var texts []string
	for _, size := range []int{2, 3, 3, 4} {
		if size > len(unused) {
			break
		}
		term := slices.Sorted(slices.Values(unused[:size]))
		var literals []string
		for _, d := range term {
			holdsAt[d] = float64(random.IntN(2))
			literals = append(literals, strings.Repeat("NOT ", 1-int(holdsAt[d]))+names[d])
		}
		terms, texts, unused = append(terms, term), append(texts, "("+strings.Join(literals, " AND ")+")"), unused[size:]
	}
	columns := emptyColumns(inputs+1, rows)
	for r := range rows {
		for d := range inputs {
			columns[d][r] = float64(random.IntN(2))
		}
		for _, term := range terms {
			if !slices.ContainsFunc(term, func(d int) bool { return columns[d][r] != holdsAt[d] }) {
				columns[inputs][r] = 1
			}
		}
	}
	return numericTable("formula", names, columns), strings.Join(texts, " OR ")
}

// RelationPairs draws pairs of fuzzy sets, a1 to an and b1 to bp, with grades in hundredths. Each a
// has a few grades above 0, and each b is its max-min image under one hidden matrix, so a relation
// can recall every pair exactly. The matrix depends on the seed and its size, not on the pairs.
func RelationPairs(pairs, n, p int, seed uint64) *Table {
	const grades, support = 100, 4
	columns := emptyColumns(n+p, pairs)
	parallel.For(pairs, func(r int) {
		random := rand.New(rand.NewPCG(seed, uint64(2*r+1)*0x9e3779b97f4a7c15))
		for range support {
			i := random.IntN(n)
			columns[i][r] = max(columns[i][r], float64(1+random.IntN(grades))/grades)

			row := rand.New(rand.NewPCG(seed, uint64(2*i+2)*0x9e3779b97f4a7c15))
			for _, b := range columns[n:] {
				b[r] = max(b[r], fuzzy.MinMax.And(columns[i][r], float64(row.IntN(grades+1))/grades))
			}
		}
	})

	return numericTable("pairs", slices.Concat(numbered("a", n), numbered("b", p)), columns)
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

func emptyColumns(count, rows int) [][]float64 {
	columns := make([][]float64, count)
	for i := range columns {
		columns[i] = make([]float64, rows)
	}
	return columns
}
