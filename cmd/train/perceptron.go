package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type perceptronFlags struct {
	Loss       string   `placeholder:"NAME" help:"squared or cross-entropy, for a membership network."`
	Plain      bool     `help:"Train a membership network by plain gradient descent, in place of Adam."`
	Rate       *float64 `placeholder:"X" help:"The learning rate: 0.3 with --plain."`
	ErrorLimit *float64 `placeholder:"X" help:"Stop once half the squared error, as a mean over the training rows, is within this."`

	Points      *int     `placeholder:"N" help:"The points at which a rulenet samples each variable: 21, or more for narrow terms."`
	NoHedges    bool     `help:"Do not add copies of the rules with 'very' and 'more or less'."`
	DataShare   *float64 `placeholder:"X" help:"The part of a rulenet's loss that the data carry, beside the rules (0.5)."`
	LeastFiring *float64 `placeholder:"X" help:"An output is not known unless a rule fires this far: 0.5 without data."`
	Decompose   mapsFlag `help:"One map for each condition, in place of one network: --decompose for perceptrons, or --decompose=relation."`
	Separately  bool     `help:"With --decompose, do not train the maps together after each on its own."`
}

// mapsFlag is a flag whose value is optional.
type mapsFlag trainer.Maps

func (*mapsFlag) IsBool() bool { return true }

// Decode takes the next argument as the value only if it is a kind of map, and not the data file.
func (m *mapsFlag) Decode(ctx *kong.DecodeContext) error {
	*m = mapsFlag(trainer.PerceptronMaps)
	next := ctx.Scan.Peek()
	if value := trainer.Maps(next.String()); next.Type == kong.FlagValueToken || value == trainer.RelationMaps || value == trainer.PerceptronMaps {
		*m = mapsFlag(ctx.Scan.Pop().String())
	}
	if *m == "" {
		return errors.New("choose from relation and perceptron")
	}
	return nil
}

func (f perceptronFlags) apply(o *trainer.Options) (err error) {
	o.PerceptronOptions = trainer.PerceptronOptions{
		Loss: trainer.Loss(f.Loss), Plain: f.Plain, Rate: positive("--rate", f.Rate, &err), ErrorLimit: positive("--error-limit", f.ErrorLimit, &err),
		Points: positive("--points", f.Points, &err), NoHedges: f.NoHedges, DataShare: positive("--data-share", f.DataShare, &err),
		LeastFiring: positive("--least-firing", f.LeastFiring, &err), Decompose: trainer.Maps(f.Decompose), Separately: f.Separately,
	}
	return err
}

func init() {
	examples["regions"] = example{
		tables: func(exampleFlags) (train, test *datasets.Table) { return datasets.Regions() },
		configure: func(o *trainer.Options, spec *datasets.Spec) error {
			if spec.Targets == nil {
				spec.Targets = []string{"region*"}
			}
			if o.Kind = cmp.Or(o.Kind, "membership"); o.Kind == "membership" && o.Hidden == nil {
				o.Hidden = []int{3, 3}
			}
			return nil
		},
	}
	examples["bank-loan"] = example{
		tables: func(exampleFlags) (train, test *datasets.Table) { return nil, nil },
		configure: func(o *trainer.Options, _ *datasets.Spec) (err error) {
			if o.From != nil {
				return cli.Usagef("--example bank-loan brings its own rules: leave out --from")
			}
			if o.Kind = cmp.Or(o.Kind, "rulenet"); o.Kind == "rulenet" && o.Hidden == nil && o.Decompose == "" {
				o.Hidden = []int{11}
			}
			rules := datasets.BankLoan()
			o.From, err = fuzzy.New(rules.Schema(), rules)
			return err
		},
		remark: func(r *trainer.Result) string { return decideLoans(r.Model) },
	}
}

// decideLoans puts three applicants to a network, or returns "" for another kind of model.
func decideLoans(model *fuzzy.Model) string {
	var lines []string
	for i, applicant := range [][3]string{{"high", "good", "good"}, {"low", "bad", "bad"}, {"high", "bad", "good"}} {
		given, row, err := model.Read(map[string]any{"score": applicant[0], "ratio": applicant[1], "credit": applicant[2]})
		if err != nil {
			return ""
		}
		answers, _, err := given.Answers(row)
		if err != nil {
			return ""
		}
		line := fmt.Sprintf("Applicant %d (score=%s ratio=%s credit=%s): %s", i+1, applicant[0], applicant[1], applicant[2], answers[0].Label)
		if answers[0].Doubt == 0 {
			line += fmt.Sprintf(", with the centroid %.2f", answers[0].Centroid)
		}
		lines = append(lines, line+".")
	}
	return strings.Join(lines, "\n")
}
