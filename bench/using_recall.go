package main

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// timeRecall takes uniform rows through a uniform matrix, in plain Go and on the device's kernels.
// The kernels' calls prepare the matrix each time; Model.Recaller, which does so once, is timed apart.
func timeRecall(device kernels.Device) error {
	const side, count = 8192, 256
	model, err := relationSpecimen("", side).model()
	if err != nil {
		return err
	}
	rows := evenRows(model.Schema().Inputs, count)
	grades := make([]float32, len(rows))
	for i, grade := range rows {
		grades[i] = float32(grade)
	}
	var watch stopwatch
	var recaller *fuzzy.Recaller
	rate := func(call func() error) float64 { return count / watch.seconds(call) }
	fmt.Printf("\nmax-min recall of %d rows, %d x %[2]d\tplain Go, rows/s\tkernels, rows/s\tModel.Recaller, seconds\n", count, side)
	fmt.Printf("forwards\t%.0f\t%.0f\n",
		rate(func() error { _, _, err := model.PredictBatch(rows); return err }),
		rate(func() error { _, err := trainer.Recall(device, model, grades); return err }))
	preparing := watch.seconds(func() (err error) { recaller, err = model.Recaller(); return err })
	fmt.Printf("to resonance\t%.0f\t%.0f\t%.2f\n",
		rate(func() error { _, err := recaller.RecallBatch(rows, false); return err }),
		rate(func() error { _, err := trainer.Resonate(device, model, grades); return err }), preparing)
	return watch.err
}
