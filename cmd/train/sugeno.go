package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type sugenoFlags struct {
	Order   int      `default:"1" enum:"0,1" help:"0 for constant conclusions, 1 for linear ones."`
	Method  string   `placeholder:"NAME" help:"adam, hybrid (ANFIS), lm (Levenberg-Marquardt) or mbgd-rda. By default adam or lm, as suits the data."`
	Ridge   *float64 `placeholder:"X" help:"The penalty on the conclusions, for each row. By default the validation rows choose it."`
	EvenUse float64  `placeholder:"X" help:"The weight of a penalty on uneven use of the rules."`
}

func (f sugenoFlags) apply(o *trainer.Options) (err error) {
	o.SugenoOptions = trainer.SugenoOptions{Constant: f.Order == 0, Method: trainer.Method(f.Method), Ridge: positive("--ridge", f.Ridge, &err), EvenUse: f.EvenUse}
	return err
}

func init() {
	examples["mackey-glass"] = example{
		tables: func(exampleFlags) (train, test *datasets.Table) { return datasets.MackeyGlass() },
		remark: func(r *trainer.Result) string {
			if r.Test.Model.R2 == nil {
				return ""
			}
			return fmt.Sprintf("The test RMSE is %.4f of the series' standard deviation; the figure quoted for ANFIS is 0.007.", math.Sqrt(1-r.Test.Model.R2[0]))
		},
	}
	examples["friedman"] = example{
		leastInputs: 5,
		tables: func(f exampleFlags) (train, test *datasets.Table) {
			const testRows = 10_000
			inputs := cmp.Or(f.Inputs, 10)
			return datasets.Friedman(cmp.Or(f.Rows, 10_000), inputs, 1), datasets.Friedman(testRows, inputs, 2)
		},
		remark: func(*trainer.Result) string { return "The noise in y makes an RMSE of about 1 the best possible." },
	}
}
