package trainer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/datasets"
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
