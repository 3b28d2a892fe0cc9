package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// timeRecall takes uniform rows through a uniform matrix, with package fuzzy and with package trainer,
// which uses the device's kernels. Two-way times include preparing the matrix, except for "prepared".
func timeRecall(device kernels.Device) error {
	const side, many, few = 8192, 256, 16
	schema, system := relationSpecimen("", side).make(rand.New(rand.NewPCG(1, 2)))
	rows := evenRows(schema.Inputs, many)
	grades := make([]float32, len(rows))
	for i, grade := range rows {
		grades[i] = float32(grade)
	}
	var watch stopwatch
	fmt.Printf("\nrecall through %d x %[1]d\trows\trows/s: fuzzy\ttrainer\tfuzzy, prepared\n", side)
	for _, norms := range []fuzzy.Norms{fuzzy.MinMax, fuzzy.MaxProduct} {
		model, err := fuzzy.New(schema, &fuzzy.Relation{Rows: side, Cols: side, Matrix: system.(*fuzzy.Relation).Matrix, Norms: norms})
		if err != nil {
			return err
		}
		count := many
		rate := func(call func() error) float64 { return float64(count) / watch.seconds(call) }
		fmt.Printf("%s, forwards\t%d\t%.0f\t%.0f\n", norms, count,
			rate(func() error { _, _, err := model.PredictBatch(rows); return err }),
			rate(func() error { _, err := trainer.Recall(device, model, grades); return err }))
		if norms == fuzzy.MaxProduct {
			count = few
		}
		var recaller *fuzzy.Recaller
		recall := func() error { _, err := recaller.RecallBatch(rows[:count*side], false); return err }
		fmt.Printf("%s, two-way\t%d\t%.1f\t%.1f\t%.1f\n", norms, count,
			rate(func() error {
				if recaller, err = model.Recaller(); err != nil {
					return err
				}
				return recall()
			}),
			rate(func() error { _, err := trainer.Resonate(device, model, grades[:count*side]); return err }), rate(recall))
	}
	return watch.err
}
