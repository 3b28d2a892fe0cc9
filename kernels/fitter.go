package kernels

// Fitter holds the kernels behind clustering and least squares. The host decides what to do
// after each, so they run at once and return their results to it.
type Fitter interface {
	// Nearest finds each row's nearest centre (the lowest on a tie) and its squared distance.
	// The centres are x.Cols × any number: a column for each.
	Nearest(index []int32, distance []float32, x Matrix, centres []float32) error
	// Gram returns AᵀA, whole and by rows, for the design matrix A. The entries of A are float32,
	// and their products are summed in float64. A is never stored whole.
	Gram(design Design) ([]float64, error)
}

// Design describes a least-squares problem on a rule base. Its matrix A has a row for each row of
// X, multiplied by the square root of the row's weight. In the terms of [SugenoRules], its
// columns are:
//
//	φ[j]·f[r]                    for each j, for each r
//	∂y[Output]/∂c[d][r]          for each d, for each r; only with Premises
//	∂y[Output]/∂(ln σ[d][r])     for each d, for each r; only with Premises
//	Targets[k]                   for each k
type Design struct {
	X       Matrix
	Rules   SugenoRules // Conclusions is read only with Premises
	Targets Buffer      // rows × Rules.Outputs
	Weights Buffer      // one for each row; nil means 1

	Premises bool
	Output   int
}

// Columns is the width of A.
func (d Design) Columns() int {
	columns := d.Rules.Coefficients()*d.Rules.Rules + d.Rules.Outputs
	if d.Premises {
		columns += 2 * d.Rules.Inputs * d.Rules.Rules
	}
	return columns
}
