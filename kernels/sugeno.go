package kernels

// SugenoKernels run a Takagi-Sugeno rule base. They never store rows × rules values.
type SugenoKernels interface {
	// Sugeno writes the outputs, rows × outputs.
	Sugeno(y Buffer, x Matrix, rules SugenoRules)
	// SugenoGradient runs the rules, the loss and the backward pass together.
	SugenoGradient(out SugenoGradients, job SugenoJob)
}

// SugenoRules is a rule base whose tables have a column for each rule. For a row x:
//
//	f[r] = softmax over r of −Sharpness · Σ_d (x[d] − c[d][r])² / 2σ[d][r]²
//	y[k] = Σ_r f[r] · Σ_j φ[j] · Conclusions[j][k][r]
//
// where φ is (x, 1) for order 1, and (1) for order 0.
type SugenoRules struct {
	Inputs, Rules, Outputs, Order int
	Sharpness                     float32

	Centres, LogWidths Buffer // c and ln σ, Inputs × Rules
	Conclusions        Buffer // Coefficients() × Outputs × Rules
}

// Coefficients is the length of φ.
func (s SugenoRules) Coefficients() int { return s.Order*s.Inputs + 1 }

// SugenoJob is a rule base with the rows and the loss to train it on.
type SugenoJob struct {
	X         Matrix
	Rules     SugenoRules
	Objective Objective
	// Batch, if not 0, is the number of rows that [Shuffle] picks for each step from X and from
	// the objective's targets and weights. With 0 all the rows are taken in order.
	Batch int
	// DropRule leaves out the rules that [Step.KeepsRule] does not keep, unless that is all of them.
	DropRule bool
}

// Rows is the number of rows in one step.
func (j SugenoJob) Rows() int {
	if j.Batch > 0 {
		return j.Batch
	}
	return j.X.Rows
}

// SugenoGradients receives a job's loss (one value) and its gradients. X has a row for each row
// of the step.
type SugenoGradients struct {
	X, Centres, LogWidths, Conclusions, Loss Buffer
}
