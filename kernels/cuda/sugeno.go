//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

const (
	rowGroup     = C.ROW_GROUP
	premiseGroup = C.PREMISE_GROUP
	slopeGroup   = C.SLOPE_GROUP
)

// sugenoCall is one use of the layer: a job, and the results that are wanted.
type sugenoCall struct {
	kernels.SugenoRules
	rows int
	by   kernels.SugenoGradients
	args C.SugenoArgs
}

func newSugenoCall(job kernels.SugenoJob, y kernels.Buffer, by kernels.SugenoGradients) sugenoCall {
	s := job.Rules
	c := sugenoCall{SugenoRules: s, rows: job.Rows(), by: by}
	c.args = C.SugenoArgs{
		x: in(job.X.Data), centres: in(s.Centres), logWidths: in(s.LogWidths), conclusions: in(s.Conclusions),
		inputs: C.int32_t(s.Inputs), rules: C.int32_t(s.Rules), outputs: C.int32_t(s.Outputs), order: C.int32_t(s.Order),
		dropRule: truth(job.DropRule), sharpness: C.float(s.Sharpness), objective: objectiveOf(job.Objective), y: out(y), byX: out(by.X), rows: C.int64_t(c.rows),
		inputPitch:  C.int32_t(roundUp(s.Inputs, slopeGroup)),
		notePitch:   C.int32_t(2*s.Outputs + 3), // odd, against bank conflicts
		secondTable: C.int32_t(roundUp(s.Rules, 8)),
	}
	c.args.workPitch = C.int64_t(int(c.args.secondTable) + roundUp(max(s.Order*c.columns(), s.Rules), 8))
	if job.Batch > 0 {
		c.args.shuffle = shuffleOf(job.X.Rows)
	}
	return c
}

// columns is the width of the table of conclusions.
func (c sugenoCall) columns() int { return c.Outputs * c.Rules }

func (c sugenoCall) parameters() int { return 2*c.Inputs*c.Rules + c.Coefficients()*c.columns() }

// wanted adds the work for the premises' gradients and for the conclusions', if they are wanted.
func (c sugenoCall) wanted(premises, conclusions int) (work int) {
	if c.by.Centres != nil || c.by.LogWidths != nil {
		work += premises
	}
	if c.by.Conclusions != nil {
		work += conclusions
	}
	return work
}

// rowFloats is the size of one row of a tile.
func (c sugenoCall) rowFloats() int {
	return int(c.args.inputPitch) + int(c.args.notePitch) + int(c.args.workPitch)
}

// split points the kernels at the parts of the gradients and of the loss.
func (c *sugenoCall) split(r *recorder, parts, lossParts int) partSums {
	var sums partSums
	c.args.byCentres = sums.split(r, c.by.Centres, parts)
	c.args.byLogWidths = sums.split(r, c.by.LogWidths, parts)
	c.args.byConclusions = sums.split(r, c.by.Conclusions, parts)
	c.args.loss = sums.split(r, c.by.Loss, lossParts)
	return sums
}

func (r *recorder) Sugeno(y kernels.Buffer, x kernels.Matrix, rules kernels.SugenoRules) {
	r.sugeno(newSugenoCall(kernels.SugenoJob{X: x, Rules: rules}, y, kernels.SugenoGradients{}))
}

func (r *recorder) SugenoGradient(by kernels.SugenoGradients, job kernels.SugenoJob) {
	r.sugeno(newSugenoCall(job, nil, by))
}

// sugeno takes the first path that suits the call.
func (r *recorder) sugeno(c sugenoCall) {
	if form, ok := r.tuning.expandedForm(c); ok {
		r.sugenoExpanded(c, form)
	} else if r.tuning.suitsFused(c) && !r.tuning.suitsProducts(c) {
		r.sugenoFused(c)
	} else {
		r.sugenoStaged(c)
	}
}
