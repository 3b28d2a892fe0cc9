package fuzzy

// Membership is a perceptron that gives a point its grade in each class, or in each fuzzy set: it
// is their membership function. The grades of a point need not sum to 1.
type Membership struct {
	Layers Perceptron `json:"layers"`
}

// Infer writes the grades, without allocating.
func (m *Membership) Infer(features, outputs []float64) Status {
	m.Layers.Apply(features, outputs)
	return InRange
}
