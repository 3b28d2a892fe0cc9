package main

import (
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type ruleBaseFlags struct {
	From    string         `placeholder:"MODEL" help:"Tune a .fis or .fll system, or carry on from a trained model. With --model nnflc or fam the system is an expert's labels and rules; with sugeno or logic its rules are training rows."`
	Freeze  []string       `placeholder:"NAME" help:"What tuning leaves alone: variables by name, inputs, outputs or weights."`
	TermsOf map[string]int `placeholder:"COL=N" mapsep:"," help:"nnflc, fam: the number of labels of some inputs or outputs."`

	SamplePoints int `placeholder:"N" help:"Sample the Mamdani outputs of --from at N points, not at their own."`

	And        string   `placeholder:"NAME" help:"nnflc: join conditions by min (the default) or product."`
	Overlap    *float64 `placeholder:"X" help:"nnflc: a smaller number makes wider labels (2)."`
	LeastLink  *float64 `placeholder:"X" help:"nnflc: delete rules whose largest link is smaller, not those that hardly fire."`
	NoMerge    []string `placeholder:"COL" help:"nnflc: inputs that combining rules may not drop, or inputs for all."`
	Sequential bool     `help:"nnflc: learn centres and links one row at a time."`
	Relearn    bool     `help:"nnflc: when carrying on, also learn anew the rules that the new rows reach."`

	Prototypes   *int `placeholder:"N" help:"fam: how many to cluster. By default one for each cell, and at most 32,768 or half the rows."`
	DCL          bool `name:"dcl" help:"fam: cluster by differential competitive learning, not AVQ."`
	CountWeights bool `help:"fam: weigh each rule by its share of the prototypes."`

	// notes are those of loading From.
	notes []string
}

func (f *ruleBaseFlags) apply(o *trainer.Options) (err error) {
	o.RuleBaseOptions = trainer.RuleBaseOptions{
		Freeze: f.Freeze, TermsOf: f.TermsOf, And: fuzzy.Operator(f.And), Overlap: positive("--overlap", f.Overlap, &err),
		LeastLink: positive("--least-link", f.LeastLink, &err), NoMerge: f.NoMerge, Sequential: f.Sequential, Relearn: f.Relearn,
		Prototypes: positive("--prototypes", f.Prototypes, &err), DCL: f.DCL, CountWeights: f.CountWeights,
	}
	if f.SamplePoints != 0 && f.From == "" {
		return cli.Usagef("--sample-points is for the system of --from")
	}
	if err == nil && f.From != "" {
		o.From, f.notes, err = formats.LoadWithNotes(f.From, f.SamplePoints)
	}
	return err
}

// needsData says whether the call is incomplete without a data file or an example.
func (f *ruleBaseFlags) needsData() bool { return f.From == "" }

func init() {
	examples["pendulum"] = plantExample(datasets.Pendulum, "fam")
	examples["cart-pole"] = plantExample(datasets.CartPole, "sugeno")
	examples["truck"] = plantExample(datasets.Truck, "nnflc")
	examples["traffic-light"] = plantExample(datasets.TrafficLight, "nnflc")
}

// plantExample learns from a teacher's log, by default as the given kind, and then takes its place.
func plantExample(plant func() *datasets.Plant, kind string) example {
	return example{
		tables: func(exampleFlags) (train, test *datasets.Table) { return plant().Log(1), plant().Log(2) },
		configure: func(o *trainer.Options, _ *datasets.Spec) (err error) {
			if o.Kind == "" && o.From == nil {
				o.Kind = kind
			}
			if o.Kind == "fam" && o.From == nil && o.Terms == 0 && o.TermsOf == nil { // a bank takes labels as given
				labels := plant().Teacher
				labels.Blocks, labels.Outputs[0].Resolution = nil, 101 // the only one that a .fis can hold
				o.From, err = fuzzy.New(labels.Schema(), labels)
			}
			return err
		},
		remark: func(r *trainer.Result) string { return closedLoop(plant(), r.Model) },
	}
}

// closedLoop tells how a model controls a plant, and how its teacher does.
func closedLoop(plant *datasets.Plant, model *fuzzy.Model) string {
	teacher, err := fuzzy.New(plant.Teacher.Schema(), plant.Teacher)
	var lines []string
	for i, controller := range []*fuzzy.Model{model, teacher} {
		var trials []datasets.Trial
		if err == nil {
			trials, err = plant.Run(controller)
		}
		lines = append(lines, [...]string{"In closed loop, under the learnt model:", "Under its teacher:"}[i])
		for _, trial := range trials {
			lines = append(lines, "  "+trial.Story)
		}
	}
	if err != nil {
		return fmt.Sprintf("There was no run in closed loop: %v.", err)
	}
	return strings.Join(lines, "\n")
}
