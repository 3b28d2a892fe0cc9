package kernels

// GaussianKernels turn inputs into membership grades.
type GaussianKernels interface {
	// Gaussian writes the grades, rows × terms.
	Gaussian(grades Buffer, sets GaussianSets)
	// GaussianGradient takes the gradient by the grades back to the inputs and the sets.
	GaussianGradient(out GaussianGradients, byGrades Buffer, sets GaussianSets)
}

// GaussianSets gives row n the grade exp(−(X[n][d] − c)² / 2σ²) in each term of each input d.
type GaussianSets struct {
	X                  Matrix // rows × inputs
	Centres, LogWidths Buffer // c and ln σ of each term
	Grid               Grid
}

// GaussianGradients has the shapes of the fields of [GaussianSets].
type GaussianGradients struct {
	X, Centres, LogWidths Buffer
}
