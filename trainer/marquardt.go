package trainer

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// marquardt moves a hybrid's fuzzy sets by Levenberg-Marquardt. Its model of the cost allows for
// the conclusions being solved again after the move (variable projection).
type marquardt struct {
	*hybrid
	// The cost gains hold times the squared distance of the sets from their start.
	hold  float64
	start tables
}

// Past mostDamping no step helps, and the run is over.
const mostDamping = 1e6

func (r *sugenoRecipe) startMarquardt(rows, valid datasets.Rows) (learner, error) {
	h, err := r.newHybrid(rows, valid)
	if err != nil {
		return nil, err
	}
	m := marquardt{hybrid: h, start: h.now}
	if r.held {
		m.hold = r.ridge
	}
	h.move, h.damping = m.step, 10
	return h, nil
}

func (m marquardt) step() error {
	if m.damping > mostDamping {
		return nil
	}
	curvature, slope, err := m.linearise()
	if err != nil {
		return err
	}
	mean := mat.Trace(curvature)/float64(slope.Len()) + 1e-12
	slope.AddScaledVec(slope, -m.hold, m.travel(m.now))
	for ; m.damping <= mostDamping; m.damping *= 4 {
		factor, err := factorise(curvature, m.damping*mean+m.hold)
		if err != nil {
			continue // more damping makes it definite
		}
		trial, solved, err := m.fit(m.now.moved(solveWith(factor, slope).RawMatrix().Data))
		if err != nil {
			return err
		}
		if solved.cost+m.penalty(trial) < m.solved.cost+m.penalty(m.now) {
			m.now, m.solved, m.damping = trial, solved, max(m.damping/3, 1e-9)
			return nil
		}
	}
	return nil
}

// travel is how far the centres, and then the log widths, are from their start.
func (m marquardt) travel(t tables) *mat.VecDense {
	travel, start := mat.NewVecDense(2*len(t.centres), nil), slices.Concat(m.start.centres, m.start.logWidths)
	for i, value := range slices.Concat(t.centres, t.logWidths) {
		travel.SetVec(i, float64(value-start[i]))
	}
	return travel
}

func (m marquardt) penalty(t tables) float64 {
	travel := m.travel(t)
	return m.hold * mat.Dot(travel, travel)
}

// linearise returns the Gauss-Newton curvature and the downhill slope, by the centres and then
// the log widths.
func (m marquardt) linearise() (*mat.SymDense, *mat.VecDense, error) {
	t := m.now
	unknowns, table, sets := t.unknowns(), t.inputs*t.rules, len(t.centres)
	// The rules of a grid share terms, so their columns are added together.
	places := make([]int, 2*table)
	for i := range table {
		places[i], places[table+i] = t.place(i), sets+t.place(i)
	}
	curvature, slope := mat.NewDense(2*sets, 2*sets, nil), mat.NewVecDense(2*sets, nil)
	upper := mat.NewSymDense(2*sets, curvature.RawMatrix().Data)
	for k := range t.outputs {
		gram, err := m.equations.gram(t, k)
		if err != nil {
			return nil, nil, err
		}
		cross := mat.NewDense(2*sets, unknowns, nil) // JᵀΦ
		for i, place := range places {
			row := block(gram, unknowns+i, unknowns+i+1, 0, gram.SymmetricDim()).RawRowView(0)
			crossRow, curvatureRow := cross.RawRowView(place), curvature.RawRowView(place)
			for j, sum := range row[:unknowns] {
				crossRow[j] += sum
			}
			for j, other := range places {
				curvatureRow[other] += row[unknowns+j]
			}
			slope.SetVec(place, slope.AtVec(place)+row[unknowns+len(places)+k])
		}
		var explained mat.VecDense
		explained.MulVec(cross, m.solved.coefficients.ColView(k))
		slope.SubVec(slope, &explained)
		// The conclusions absorb JᵀΦ (UᵀU)⁻¹ ΦᵀJ of the curvature.
		absorbed := mat.DenseCopyOf(cross.T()).RawMatrix()
		blas64.Trsm(blas.Left, blas.Trans, 1, m.solved.factor, absorbed)
		blas64.Syrk(blas.Trans, -1, absorbed, 1, upper.RawSymmetric())
	}
	return upper, slope, nil
}

// moved returns t with a change added to its centres and then its log widths.
func (t tables) moved(change []float64) tables {
	t.centres, t.logWidths = slices.Clone(t.centres), slices.Clone(t.logWidths)
	for i := range t.centres {
		t.centres[i] += float32(change[i])
		t.logWidths[i] = float32(min(max(float64(t.logWidths[i])+change[len(t.centres)+i], leastLogWidth), mostLogWidth))
	}
	return t
}
