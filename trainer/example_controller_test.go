package trainer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

func learnFrom(table *datasets.Table, options trainer.Options) *trainer.Result {
	data, err := trainer.Prepare(table, datasets.Spec{}, options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, options)
	if err != nil {
		log.Fatal(err)
	}
	return result
}

// A system that is too mean with its green is tuned on a better one's log. One from a file comes
// from formats.Load.
func ExampleTrain_tuning() {
	light := datasets.TrafficLight()
	system := light.Teacher.Clone()
	system.Outputs[0].Terms[2].Parameters = []float64{26, 35, 44}
	from, err := fuzzy.New(system.Schema(), system)
	if err != nil {
		log.Fatal(err)
	}
	result := learnFrom(light.Log(1), trainer.Options{From: from, Freeze: []string{"inputs", "weights"}})
	green := make([]float64, 1)
	if _, err := result.Model.Predict([]float64{200}, green); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.0f s of green for a full road\n", result.Summary, green[0])
	// Output: the given system of 3 rules, by tuning: 40 s of green for a full road
}

func ExampleOnline() {
	ctx, truck := context.Background(), datasets.Truck()
	first := learnFrom(truck.Log(1), trainer.Options{Kind: "nnflc"})
	online, err := trainer.NewOnline(trainer.Options{Epochs: 2, From: first.Model})
	if err != nil {
		log.Fatal(err)
	}
	for day := range uint64(3) {
		score, err := online.Learn(ctx, truck.Log(2+day))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("within 2°:", score.RMSE[0] < 2)
	}
	// Output:
	// within 2°: true
	// within 2°: true
	// within 2°: true
}
