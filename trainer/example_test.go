package trainer_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

func ExampleTrain() {
	data, err := datasets.Prepare(datasets.Friedman(3000, 5, 1), datasets.Spec{Test: datasets.Friedman(1000, 5, 2)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, trainer.Options{Rules: 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Summary)
	fmt.Printf("RMSE %.0f, and %.0f for a straight line\n", result.Test.Model.RMSE[0], result.Test.Line.RMSE[0])
	// Output:
	// 8 clustered Sugeno rules with linear conclusions, by Adam
	// RMSE 1, and 3 for a straight line
}

func ExampleTrain_logic() {
	table, formula := datasets.BooleanFormula(500, 5, 1)
	options := trainer.Options{Kind: "logic"}
	data, err := trainer.Prepare(table, datasets.Spec{}, options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(formula)
	var rules []string
	for rule := range result.Model.Rules() {
		rules = append(rules, rule.String())
	}
	slices.Sort(rules)
	fmt.Println(strings.Join(rules, "\n"))
	// Output:
	// (NOT x1 AND NOT x2) OR (NOT x3 AND NOT x4 AND x5)
	// IF NOT x1 AND NOT x2 THEN y is 1
	// IF NOT x3 AND NOT x4 AND x5 THEN y is 1
	// OTHERWISE y is 0
}

func ExampleRecall() {
	table, err := datasets.Read(strings.NewReader("a1,a2,a3,b1,b2\n1,0.4,0,0.9,0.4\n0.2,1,0.5,0.3,0.8\n"), "pairs")
	if err != nil {
		log.Fatal(err)
	}
	options := trainer.Options{Kind: "relation"}
	data, err := trainer.Prepare(table, datasets.Spec{Targets: []string{"b*"}}, options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Findings[0])
	fmt.Println(trainer.Recall(cpu.New(), result.Model, []float32{0.2, 1, 0.5, 0.6, 0, 0}))
	// Output:
	// Every pair is recalled exactly (2 of 2).
	// [0.3 0.8 0.6 0.4] <nil>
}
