package trainer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// mostUnknowns is the largest system that is factored at every step.
const mostUnknowns = 4000

func (r *sugenoRecipe) checkLeastSquares() error {
	unknowns := r.shape.unknowns()
	if r.method == LevenbergMarquardt {
		unknowns = r.shape.allUnknowns()
	}
	switch {
	case r.data.Schema.Classifies():
		return fmt.Errorf("--method %s is for regression: use --method adam for classes", r.method)
	case unknowns > mostUnknowns:
		return fmt.Errorf("--method %s would solve for %d unknowns at each step, and its limit is %d: use fewer rules, or --method adam", r.method, unknowns, mostUnknowns)
	}
	return r.checkMemory(fmt.Sprintf("solving for %d unknowns", unknowns), solvingBytes(float64(unknowns)), "use fewer rules, or --method adam")
}

// solvingBytes is for the sums, their copy on the host, and two copies to factor, in float64.
func solvingBytes(unknowns float64) float64 { return 4 * 8 * unknowns * unknowns }

// defaultMethod is Levenberg-Marquardt for a grid small enough that it takes seconds.
func (r *sugenoRecipe) defaultMethod() Method {
	t := r.shape
	columns := float64(t.allUnknowns())
	work := columns * columns * float64(t.outputs) * (float64(r.data.Rows.N) + columns)
	if t.grid != nil && work < 2e9 && !r.data.Schema.Classifies() && r.Batch == 0 && r.EvenUse == 0 && r.data.Spool == nil &&
		solvingBytes(columns) <= float64(r.memory()) {
		return LevenbergMarquardt
	}
	return Adam
}

// hybrid is the learner whose conclusions are always the least-squares ones for its fuzzy sets.
type hybrid struct {
	*job
	equations *normalEquations
	ridge     float64
	// now is fitted to rows, whose targets are what the shared line misses.
	now         tables
	line        []float32
	solved      solution
	rows, valid datasets.Rows
	// move changes the fuzzy sets, and solves for them.
	move    func() error
	descent *descent // Hybrid's
	// damping is LevenbergMarquardt's, as a share of the mean curvature.
	damping float64
}

func (r *sugenoRecipe) newHybrid(rows, valid datasets.Rows) (h *hybrid, err error) {
	h = &hybrid{job: r.job, valid: valid}
	if h.now, err = r.premises(rows); err != nil {
		return nil, err
	}
	if h.line, h.rows, err = r.fitLine(h.now, rows, 0); err != nil {
		return nil, err
	}
	if h.equations, err = newNormalEquations(r.device, h.rows); err != nil {
		return nil, err
	}
	// Data without noise needs a far smaller ridge than data with it.
	var ridges []float64
	for ridge := 1e-2; ridge > 5e-10; ridge /= 10 {
		ridges = append(ridges, ridge*float64(rows.N))
	}
	gram, err := h.equations.gram(h.now, conclusionsOnly)
	if err == nil {
		_, err = r.chooseRidge(h.whole(), func(ridge float64) ([]float32, error) {
			s, err := h.now.solve(gram, ridge)
			if err != nil {
				return nil, err
			}
			return h.now.table(s), nil
		}, valid, rows.N, ridges)
	}
	if h.ridge = r.ridge; err == nil {
		h.now, h.solved, err = h.fit(h.now)
	}
	if err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// fit returns t with its best conclusions.
func (h *hybrid) fit(t tables) (tables, solution, error) {
	t.conclusions = nil
	gram, err := h.equations.gram(t, conclusionsOnly)
	if err != nil {
		return t, solution{}, err
	}
	s, err := t.solve(gram, h.ridge)
	if err == nil {
		t.conclusions = t.table(s)
	}
	return t, s, err
}

func (r *sugenoRecipe) startHybrid(rows, valid datasets.Rows) (learner, error) {
	h, err := r.newHybrid(rows, valid)
	if err != nil {
		return nil, err
	}
	if err := h.moveByAdam(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// moveByAdam makes each step one of Adam on all the rows, with the conclusions held still.
func (h *hybrid) moveByAdam() (err error) {
	start := h.now
	start.conclusions = slices.Clone(start.conclusions) // Set overwrites them
	n := start.network(graph.SquaredError, training{})
	conclusions := n.parameters[2].Node
	n.parameters, n.encode = n.parameters[:2], nil
	h.descent, err = h.newDescent(n, h.rows, datasets.Rows{}, budget{batch: h.rows.N}, graph.Adam{Rate: constantRate(0.01)})
	h.move = func() error {
		if err := h.descent.step.Set(conclusions, h.now.conclusions); err != nil {
			return err
		}
		if _, err := h.descent.advance(1); err != nil {
			return err
		}
		moved, err := h.descent.snapshot()
		if err == nil {
			h.now, h.solved, err = h.fit(moved.(tables))
		}
		return err
	}
	return err
}

func (h *hybrid) advance(steps int) (float64, error) {
	for range steps {
		if err := h.move(); err != nil {
			return 0, err
		}
	}
	return h.solved.cost / 2 / float64(h.rows.N), nil
}

// whole is the rule base with its line.
func (h *hybrid) whole() tables {
	t := h.now
	t.shared = h.line
	return t
}

func (h *hybrid) validate() (float64, error) {
	return h.measure(h.whole().network(graph.SquaredError, training{}), h.valid)
}

func (h *hybrid) values() ([][]float32, error) {
	return [][]float32{h.now.centres, h.now.logWidths, h.now.conclusions}, nil
}

func (h *hybrid) restored(values [][]float32) snapshot {
	t := h.whole()
	t.centres, t.logWidths, t.conclusions = values[0], values[1], values[2]
	return t
}

func (h *hybrid) writeState(w io.Writer) error {
	err := cmp.Or(binary.Write(w, binary.LittleEndian, slices.Concat(h.now.centres, h.now.logWidths)), binary.Write(w, binary.LittleEndian, h.damping))
	if err != nil || h.descent == nil {
		return err
	}
	return h.descent.writeState(w)
}

func (h *hybrid) readState(r io.Reader) error {
	sets := make([]float32, 2*len(h.now.centres))
	err := cmp.Or(binary.Read(r, binary.LittleEndian, sets), binary.Read(r, binary.LittleEndian, &h.damping))
	if err == nil && h.descent != nil {
		err = h.descent.readState(r)
	}
	if h.now.centres, h.now.logWidths = sets[:len(sets)/2], sets[len(sets)/2:]; err == nil {
		h.now, h.solved, err = h.fit(h.now)
	}
	return err
}

func (*hybrid) stepsPerPause() int { return 1 }

func (h *hybrid) close() {
	if h.descent != nil {
		h.descent.close()
	}
	h.equations.close()
}
