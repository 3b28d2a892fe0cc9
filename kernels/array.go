package kernels

// ArrayKernels move and add values.
type ArrayKernels interface {
	// Add sets dst = a + b.
	Add(dst, a, b Buffer)
	// Copy sets dst = src.
	Copy(dst, src Buffer)
	// Gather fills dst with the step's batch of src's rows, as [Shuffle] picks them.
	Gather(dst, src Matrix)
	// Spread lays shared values out as a rule table: dst[d][r] = base[d][r] + shared[grid.Index(d, r)].
	// A nil base stands for zeros.
	Spread(dst Matrix, base, shared Buffer, grid Grid)
	// Collect is the adjoint of Spread: each shared value is the sum of its places in src.
	Collect(shared Buffer, src Matrix, grid Grid)
}

// Grid gives the number of terms of each input. All the terms lie in one list, input after
// input. Rules are their combinations, the last input counting fastest; a table with more
// columns than combinations repeats them.
type Grid []int

// Terms is the length of the list of terms.
func (g Grid) Terms() int {
	total := 0
	for _, count := range g {
		total += count
	}
	return total
}

// Rules is the number of combinations.
func (g Grid) Rules() int {
	product := 1
	for _, count := range g {
		product *= count
	}
	return product
}

// Index is the place in the list of the term that a rule uses for an input.
func (g Grid) Index(input, rule int) int {
	return g[:input].Terms() + rule/g[input+1:].Rules()%g[input]
}
